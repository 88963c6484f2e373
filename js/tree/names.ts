// The names of a function's outputs in a file: the keys that lead to each, joined by dots.
import { LEAF, type Structure } from './structure.js';

const LONE_OUTPUT = 'output';

export function outputNames(structure: Structure, prefix?: string): string[] {
  if (structure.kind === 'leaf') return [prefix ?? LONE_OUTPUT];
  if (structure.kind === 'empty') return [];
  return structure.children.flatMap((child, index) => {
    const key = structure.kind === 'array' ? String(index) : structure.keys[index];
    return outputNames(child, prefix === undefined ? key : `${prefix}.${key}`);
  });
}

interface Named {
  keys: string[];
  index: number;
}

/** Deeper names stay whole, so that a file cannot exhaust the stack. */
const MAX_KEYS = 64;

function branchOf(outputs: Named[], order: number[]): Structure {
  const groups = new Map<string, Named[]>();
  // A name that is also the start of others, as with `a` and `a.b`, keeps those others from nesting.
  const whole = new Set(outputs.filter(({ keys }) => keys.length === 1).map(({ keys }) => keys[0]));
  for (const { keys, index } of outputs) {
    const [key, ...rest] = whole.has(keys[0]) || keys.length > MAX_KEYS ? [keys.join('.')] : keys;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push({ keys: rest, index });
  }
  const children = Array.from(groups.values(), (group) => {
    if (group[0].keys.length > 0) return branchOf(group, order);
    order.push(group[0].index);
    return LEAF;
  });
  const keys = [...groups.keys()];
  return keys.every((key, index) => key === String(index))
    ? { kind: 'array', children }
    : { kind: 'object', keys, children };
}

/** The tree that these names came from, and the index of the output at each of its leaves. */
export function treeOfNames(names: readonly string[]): { structure: Structure; order: number[] } {
  if (names.length === 0) return { structure: { kind: 'empty', value: undefined }, order: [] };
  if (names.length === 1 && (names[0] === LONE_OUTPUT || names[0] === ''))
    return { structure: LEAF, order: [0] };
  const order: number[] = [];
  const outputs = names.map((name, index) => ({ keys: (name || String(index)).split('.'), index }));
  return { structure: branchOf(outputs, order), order };
}
