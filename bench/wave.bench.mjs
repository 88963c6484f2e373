// A 2-D wave equation written with `get` and `set`, and its gradient. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report } from './harness/index.mjs';
import { waves } from './workloads/wave.mjs';

await gy.init();
const report = new Report('wave');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

for (const workload of [...waves(gy, 100, 400), ...waves(gy, 512, 50)]) {
  const rows = await compareInPlace(gy, workload, jax, 'JAX', { native: 2, wasm: undefined }, { tolerance: 1e-4 });
  for (const row of rows) report.add(row);
}

jax.close();
report.finish();
