// Gradients of patches and of look-ups, which all lanes add into one array. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compare, enterFunction, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { inPlace } from './workloads/in-place.mjs';
import { lookups } from './workloads/lookups.mjs';

await gy.init();
const report = new Report('lookups');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

for (const { name, program, inputs } of lookups(gy)) {
  const { call, result, forCommandLine } = inPlace(gy, program, inputs);
  const rival = await new Entrants(gy, { name, inputs }).python(jax);
  const enter = {
    native: () => new Entrants(gy, { name, run: forCommandLine, inputs: {} }).native(),
    wasm: () => enterFunction(call, result),
  };
  for (const [side, target] of [['native', 1], ['wasm']]) {
    report.add(await compare(`gradient of ${name}, ${side}`, await enter[side](), 'JAX', rival, { tolerance: 1e-5, target }));
  }
}

jax.close();
report.finish();
