// Holds a tree against a known structure. An object's entries are matched by key, never by position.
import { describe, isArray, isPlainObject } from '../check.js';
import { GyreError } from '../error.js';
import { childPath, countLeaves, isLeaf, mixUpNote, type Structure } from './structure.js';
import type { Leaf } from './types.js';

/** Whether the object's own keys are exactly these. It allocates nothing. */
export function hasKeys(object: object, keys: readonly string[]): boolean {
  let count = 0;
  for (const key in object) if (Object.hasOwn(object, key)) count++;
  if (count !== keys.length) return false;
  for (let index = 0; index < count; index++) if (!Object.hasOwn(object, keys[index])) return false;
  return true;
}

function hasKeysInOrder(object: object, keys: readonly string[]): boolean {
  let count = 0;
  for (const key in object) if (Object.hasOwn(object, key) && key !== keys[count++]) return false;
  return count === keys.length;
}

/** How a tree may differ from a structure. `loose` allows any key order, and `null` and `undefined` for each other. */
type Likeness = 'exact' | 'any key order' | 'loose';

/** Whether the tree is like the structure at its root. */
function fits(structure: Structure, tree: unknown, likeness: Likeness): boolean {
  switch (structure.kind) {
    case 'leaf':
      return isLeaf(tree);
    case 'empty':
      return likeness === 'loose' ? tree === null || tree === undefined : tree === structure.value;
    case 'array':
      return isArray(tree) && tree.length === structure.children.length;
    case 'object':
      return isPlainObject(tree) && (likeness === 'exact' ? hasKeysInOrder : hasKeys)(tree, structure.keys);
  }
}

type Branch = Extract<Structure, { children: unknown }>;

function keyOf(branch: Branch, index: number): string | number {
  return branch.kind === 'array' ? index : branch.keys[index];
}

function childOf(tree: unknown, key: string | number): unknown {
  return (tree as Record<string | number, unknown>)[key];
}

/**
 * Puts the tree's leaves in `leaves` from `start` on, and gives the index after them, or undefined if it has
 * another structure. It allocates nothing.
 */
export function gather(
  structure: Structure,
  tree: unknown,
  leaves: Leaf[],
  likeness: Likeness,
  start = 0,
): number | undefined {
  if (!fits(structure, tree, likeness)) return undefined;
  if (structure.kind === 'empty') return start;
  if (structure.kind === 'leaf') {
    leaves[start] = tree as Leaf;
    return start + 1;
  }
  let next: number | undefined = start;
  for (let index = 0; index < structure.children.length && next !== undefined; index++) {
    next = gather(structure.children[index], childOf(tree, keyOf(structure, index)), leaves, likeness, next);
  }
  return next;
}

function describeRoot(structure: Structure): string {
  switch (structure.kind) {
    case 'leaf':
      return 'a tensor';
    case 'empty':
      return String(structure.value);
    case 'array':
      return `an array of ${structure.children.length}`;
    case 'object':
      return `an object with the keys {${structure.keys.join(', ')}}`;
  }
}

/** How a message speaks of two trees: `whileLoop: state.u is ... in init, but ... in the body's result`. */
export interface Comparison {
  op: string;
  path: string;
  expected: string;
  found: string;
}

function mismatch(structure: Structure, tree: unknown, words: Comparison): GyreError {
  const { op, path, expected, found } = words;
  const note = structure.kind === 'leaf' ? mixUpNote(tree, path) : undefined;
  const message = `${op}: ${path} is ${describeRoot(structure)} in ${expected}, but ${describe(tree)} in ${found}`;
  return new GyreError('type', note === undefined ? message : `${message}. Note that ${note}`);
}

/**
 * Walks down to each node of `tree` for which `isWhole` holds, or else to each leaf, and calls `take` with
 * that node, its part of the structure and its path.
 */
function walk(
  structure: Structure,
  tree: unknown,
  words: Comparison,
  isWhole: (tree: unknown) => boolean,
  take: (tree: unknown, structure: Structure, path: string) => void,
): void {
  if (isWhole(tree) || (structure.kind === 'leaf' && isLeaf(tree))) {
    take(tree, structure, words.path);
    return;
  }
  if (!fits(structure, tree, 'loose')) throw mismatch(structure, tree, words);
  if (structure.kind === 'leaf' || structure.kind === 'empty') return;
  structure.children.forEach((child, index) => {
    const key = keyOf(structure, index);
    walk(child, childOf(tree, key), { ...words, path: childPath(words.path, key) }, isWhole, take);
  });
}

/** The leaves of a tree that must have this structure, in the structure's order. */
export function leavesLike(structure: Structure, tree: unknown, words: Comparison): Leaf[] {
  const leaves: Leaf[] = [];
  walk(
    structure,
    tree,
    words,
    () => false,
    (leaf) => leaves.push(leaf as Leaf),
  );
  return leaves;
}

/** As {@link leavesLike}, but `null` or `undefined` in the place of a leaf or a branch gives nothing for its leaves. */
export function optionalLeavesLike(structure: Structure, tree: unknown, words: Comparison): (Leaf | undefined)[] {
  const leaves: (Leaf | undefined)[] = [];
  const isMissing = (part: unknown) => part === null || part === undefined;
  walk(structure, tree, words, isMissing, (leaf, part) => {
    for (let count = countLeaves(part); count > 0; count--) leaves.push((leaf ?? undefined) as Leaf | undefined);
  });
  return leaves;
}

/** One setting for each leaf, from a tree in which a setting may also stand for a whole branch. */
export function settingsOfLeaves<T>(
  structure: Structure,
  settings: unknown,
  words: Comparison,
  convert: (setting: unknown, path: string) => T,
): T[] {
  const ofLeaves: T[] = [];
  const isSetting = (tree: unknown) => !isArray(tree) && !isPlainObject(tree);
  walk(structure, settings, words, isSetting, (setting, part, path) => {
    const value = convert(setting, path);
    for (let count = countLeaves(part); count > 0; count--) ofLeaves.push(value);
  });
  return ofLeaves;
}
