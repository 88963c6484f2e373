// What the tests of the solvers share.
import * as gy from 'gyre';

import { Workspace } from '../cli/support.mjs';

export * from '../js/support.mjs';

/**
 * Saves `fn`, runs it with build/gyre, and gives its outputs as tensors, by their names in the file: `{ 'x.a': … }`.
 * `fn` takes one object like `inputs`, whose values are numbers, typed arrays or tensors.
 *
 * @param {import('node:test').TestContext} t
 * @param {Record<string, { dtype: string, shape: (number | null)[] }>} [types] For inputs that have open sizes.
 */
export function runNatively(t, fn, inputs, types = {}) {
  const space = new Workspace(t);
  const tensors = Object.entries(inputs).map(([name, value]) => [name, gy.tensor(value)]);
  const declared = Object.fromEntries(tensors.map(([name, { dtype, shape }]) => [name, types[name] ?? { dtype, shape }]));
  space.save('f.gyre', declared, fn);
  for (const [name, tensor] of tensors) space.write(`${name}.npy`, gy.toNpy(tensor));
  const outputs = space.json(`run f.gyre ${tensors.map(([name]) => `-i ${name}=${name}.npy`).join(' ')}`);
  const asTensor = ({ dtype, shape, data }) => gy.tensor(Float64Array.from(data, Number), { dtype, shape });
  return Object.fromEntries(Object.entries(outputs).map(([name, output]) => [name, asTensor(output)]));
}
