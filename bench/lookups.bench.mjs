// Gradients of patches and of look-ups, which all lanes add into one array. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report } from './harness/index.mjs';
import { lookups } from './workloads/lookups.mjs';

await gy.init();
const report = new Report('lookups');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

for (const workload of lookups(gy)) {
  const labelled = { ...workload, label: `gradient of ${workload.name}` };
  const rows = await compareInPlace(gy, labelled, jax, 'JAX', { native: 1, wasm: undefined }, { tolerance: 1e-5 });
  for (const row of rows) report.add(row);
}

jax.close();
report.finish();
