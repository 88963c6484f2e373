import { inPlace } from '../workloads/in-place.mjs';
import { compare, enterFunction, Entrants } from './entrants.mjs';

/**
 * Races a program that copies nothing in or out against its namesake in a Python script, and gives a row for
 * each of Gyre's sides.
 * @param {{ name: string, label?: string, program: Function, inputs: object }} workload Rows show `label`.
 * @param {import('./processes.mjs').PythonPeer} python
 * @param {string} peer
 * @param {{ native?: number, wasm?: number }} targets Its keys are the sides to race.
 */
export async function compareInPlace(gy, { name, label = name, program, inputs }, python, peer, targets, options) {
  const { call, result, forCommandLine } = inPlace(gy, program, inputs);
  const rival = await new Entrants(gy, { name, inputs }).python(python);
  const enter = {
    native: () => new Entrants(gy, { name, run: forCommandLine, inputs: {} }).native(),
    wasm: () => enterFunction(call, result),
  };
  const rows = [];
  for (const [side, target] of Object.entries(targets))
    rows.push(await compare(`${label}, ${side}`, await enter[side](), peer, rival, { ...options, target }));
  return rows;
}
