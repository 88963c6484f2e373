// A batched loop whose lanes make very different numbers of trips.
import * as gy from '../dist/index.js';
import { checkAgreement, compare, enterFunction, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { exactMandelbrot, plainMandelbrot } from './peers/plain.mjs';
import { mandelbrot } from './workloads/index.mjs';

/** The peers round differently, which changes the trips of a few points at the set's edge by hundreds. */
const TOLERANCE = 0.05;

await gy.init();
const report = new Report('mandelbrot');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));
const workload = mandelbrot(gy);
const entrants = new Entrants(gy, workload);
const plain = await enterFunction(plainMandelbrot(workload.inputs));
const exact = { result: exactMandelbrot(workload.inputs) };

for (const [side, gyre, peer, rival, target] of [
  ['wasm', await entrants.wasm(), 'plain JavaScript', plain, 3],
  ['native', await entrants.native(), 'JAX', await entrants.python(jax), 6],
]) {
  checkAgreement(`mandelbrot, ${side}`, gyre, 'a plain loop in single precision', exact, 0);
  report.add(await compare(`mandelbrot, ${side}`, gyre, peer, rival, { tolerance: TOLERANCE, target }));
}

jax.close();
report.finish();
