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

/** An op may peak at this many times the bytes of its inputs and its output together. */
const MEMORY_LIMIT = 3;

/** The rows of a program's peak memory on each side, which counts its inputs and its output. */
export async function compareMemory(gy, { name, label = name, program, inputs }) {
  const declared = Object.entries(inputs).map(([key, { dtype, shape }]) => [key, { dtype, shape }]);
  const run = gy.compile(program, { inputs: Object.fromEntries(declared) });
  const peerBytes = [...Object.values(inputs), run(inputs)].reduce((sum, { data }) => sum + data.byteLength, 0);
  const rows = [];
  for (const side of ['wasm', 'native']) {
    const bytes = (await new Entrants(gy, { name, run, inputs })[side]()).peakBytes();
    rows.push({ workload: `${label}, ${side}`, bytes, peer: 'input and output', peerBytes, limit: MEMORY_LIMIT });
  }
  return rows;
}
