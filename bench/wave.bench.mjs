// A 2-D wave equation written with `get` and `set`, and its gradient. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compare, enterFunction, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { inPlace } from './workloads/in-place.mjs';
import { waves } from './workloads/wave.mjs';

await gy.init();
const report = new Report('wave');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

for (const { name, program, inputs } of [...waves(gy, 100, 400), ...waves(gy, 512, 50)]) {
  const { call, result, forCommandLine } = inPlace(gy, program, inputs);
  const rival = await new Entrants(gy, { name, inputs }).python(jax);
  const enter = {
    native: () => new Entrants(gy, { name, run: forCommandLine, inputs: {} }).native(),
    wasm: () => enterFunction(call, result),
  };
  for (const [side, target] of [['native', 2], ['wasm']]) {
    report.add(await compare(`${name}, ${side}`, await enter[side](), 'JAX', rival, { tolerance: 1e-4, target }));
  }
}

jax.close();
report.finish();
