// Whole algorithms on data that outgrows the fast caches.
import * as gy from '../dist/index.js';
import { compare, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { griffinLim, richardsonLucy } from './workloads/index.mjs';

const TOLERANCE = 0.01;

await gy.init();
const report = new Report('signal');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));
const numpy = new PythonPeer(new URL('peers/with_numpy.py', import.meta.url));

for (const [workload, size] of [
  [griffinLim(gy), '10 s'],
  [richardsonLucy(gy), '512²'],
]) {
  const entrants = new Entrants(gy, workload);
  for (const [side, gyre, peer, rival, target] of [
    ['wasm', await entrants.wasm(), 'NumPy and SciPy', await entrants.python(numpy), 1],
    ['native', await entrants.native(), 'JAX', await entrants.python(jax), 2],
  ]) {
    const name = `${workload.name}, ${size}, ${workload.inputs.trips} trips, ${side}`;
    report.add(await compare(name, gyre, peer, rival, { tolerance: TOLERANCE, target }));
  }
}

jax.close();
numpy.close();
report.finish();
