// What it costs to enter the runtime from JavaScript, copies included.
import loadPffft from '@echogarden/pffft-wasm/simd';

import * as gy from '../dist/index.js';
import { compare, enterFunction, inProcess, race, Report } from './harness/index.mjs';
import { pffftCall } from './peers/pffft.mjs';
import { fftCall } from './workloads/call.mjs';

const MOST_COST = 1.3;

await gy.init();
const pffft = await loadPffft();
const report = new Report('call');

const { signal, ...calls } = fftCall(gy);
for (const [name, call, target] of [
  ['runInto', calls.runInto, 1 / MOST_COST],
  ['compiled call', calls.compiled],
  ['eager op', calls.eager],
]) {
  const gyre = await enterFunction(call, (result) => result.data ?? result);
  const rival = await enterFunction(pffftCall(pffft, signal));
  report.add(await compare(`1,024-point FFT, ${name}`, gyre, 'PFFFT', rival, { tolerance: 1e-6, target }));
}

const [x, output] = [gy.tensor(Float32Array.of(1, 2, 3, 4)), new Float32Array(4)];
const add = gy.compile((a, b) => a.add(b));
const best = await race({
  runInto: inProcess(() => add.runInto(output, x, x)),
  'compiled call': inProcess(() => add(x, x)),
  'eager op': inProcess(() => x.add(x)),
});
for (const [name, seconds] of Object.entries(best)) report.add({ workload: `4 additions, ${name}`, seconds });

report.finish();
