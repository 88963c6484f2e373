// Gradients of patches and of look-ups, which all lanes add into one array.
import * as gy from '../dist/index.js';
import { compare, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { lookups } from './workloads/lookups.mjs';

await gy.init();
const report = new Report('lookups');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

for (const workload of lookups(gy)) {
  const entrants = new Entrants(gy, workload);
  const rival = await entrants.python(jax);
  for (const side of ['native', 'wasm']) {
    const name = `gradient of ${workload.name}, ${side}`;
    report.add(await compare(name, await entrants[side](), 'JAX', rival, { tolerance: 1e-5, target: 1 }));
  }
}

jax.close();
report.finish();
