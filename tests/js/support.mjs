// What the tests of the JavaScript interface share.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import * as gy from 'gyre';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** A tree of tensors as a tree of nested arrays. */
export function plain(tree) {
  if (tree instanceof gy.Tensor) return tree.toArray();
  if (Array.isArray(tree)) return tree.map(plain);
  if (tree === null || typeof tree !== 'object') return tree;
  return Object.fromEntries(Object.entries(tree).map(([key, value]) => [key, plain(value)]));
}

export function assertValues(tree, expected) {
  assert.deepEqual(plain(tree), expected);
}

function numbersIn(value) {
  if (typeof value !== 'object') return [value];
  return Object.values(value).flatMap(numbersIn);
}

/** Every number is within `tolerance` of the expected one, relative to the largest of those or to 1. */
export function assertClose(tree, expected, tolerance = 1e-12) {
  const [actual, wanted] = [numbersIn(plain(tree)), numbersIn(plain(expected))];
  assert.equal(actual.length, wanted.length, 'the number of elements');
  const scale = wanted.reduce((largest, value) => Math.max(largest, Math.abs(value)), 1);
  actual.forEach((value, index) => {
    assert.ok(
      Math.abs(value - wanted[index]) <= tolerance * scale,
      `element ${index} is ${value}, not ${wanted[index]}`,
    );
  });
}

/** A check for `assert.throws` and `assert.rejects`. `code` may list several. */
export function failure(code, ...patterns) {
  return (error) => {
    assert.ok(error instanceof gy.GyreError, `not a GyreError: ${error?.stack}`);
    assert.ok([code].flat().includes(error.code), `the code is ${error.code}, not ${code}: ${error.message}`);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  };
}

export function assertFails(action, code, ...patterns) {
  assert.throws(action, failure(code, ...patterns));
}

export const f32 = (...values) => gy.tensor(Float32Array.from(values));
export const f64 = (...values) => gy.tensor(Float64Array.from(values));
export const i32 = (...values) => gy.tensor(Int32Array.from(values));

/** Declares an input. */
export const typed = (dtype, ...shape) => ({ dtype, shape });

/** Repeatable numbers between -1 and 1. */
export function noise(length, seed = 1) {
  let state = seed;
  return Float64Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 31 - 1;
  });
}

/** The gradient of a function of a `Float64Array`, by central differences. */
export function finiteDifferences(fn, x, step = 1e-6) {
  return Array.from(
    x,
    (value, index) => (fn(x.with(index, value + step)) - fn(x.with(index, value - step))) / (2 * step),
  );
}

/** The lines that `action` prints. */
export function printedBy(t, action) {
  const log = t.mock.method(console, 'log', () => {});
  try {
    action();
    return log.mock.calls.map((call) => call.arguments[0]);
  } finally {
    log.mock.restore();
  }
}

/** How often the steps that compute `op` ran, at most. */
export function runsOf(profile, op) {
  return Math.max(0, ...profile.steps.filter(({ ops }) => ops.includes(op)).map(({ runs }) => runs));
}

/** Collects garbage and lets finalisers run. */
export async function collectGarbage() {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  for (let round = 0; round < 3; round++) {
    collect();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** Runs a program to its successful end, and gives what it printed. */
export function run(command, args, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd: root,
    encoding: 'utf8',
    ...options,
  });
  assert.equal(status, 0, `${command} failed: ${error ?? ''}${stdout}${stderr}`);
  return { stdout, stderr };
}

/**
 * Calls `main(gy, input)` in a new process, in which Gyre is not loaded yet, and gives its result by way of
 * JSON. `main` travels as text, so it cannot use anything around it.
 */
export function inNewProcess(main, { input = null, flags = [] } = {}) {
  const source = `import * as gy from 'gyre'; console.log(JSON.stringify(await (${main})(gy, ${JSON.stringify(input)})));`;
  const { stdout, stderr } = run(process.execPath, [...flags, '--input-type=module'], { input: source });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

/** A folder that is removed after the test or suite whose `after` is given. */
export function scratchFolder(scope) {
  const folder = mkdtempSync(join(tmpdir(), 'gyre-'));
  scope.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
