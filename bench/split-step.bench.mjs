// A loop of small FFTs and elementwise work, and its gradient.
import loadPffft from '@echogarden/pffft-wasm/simd';

import * as gy from '../dist/index.js';
import { compare, enterFunction, Entrants, PythonPeer, race, Report } from './harness/index.mjs';
import { pffftSplitStep } from './peers/pffft.mjs';
import { splitStep, splitStepGradient } from './workloads/index.mjs';

/** The most that the gradient may cost, in forward runs. */
const GRADIENT_COST = 3.5;
const TOLERANCE = 1e-3;

await gy.init();
const report = new Report('split-step');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

async function enterAll(workload) {
  const entrants = new Entrants(gy, workload);
  return { wasm: await entrants.wasm(), native: await entrants.native(), jax: await entrants.python(jax) };
}

const workload = splitStep(gy);
const { per } = workload;
const forward = await enterAll(workload);
const gradient = await enterAll(splitStepGradient(gy));
const byHand = await enterFunction(pffftSplitStep(await loadPffft(), workload.inputs));

for (const [name, gyre, peer, rival, target] of [
  ['split-step trip, wasm', forward.wasm, 'JavaScript with PFFFT', byHand, 2],
  ['split-step trip, native', forward.native, 'JAX', forward.jax, 3],
  ['its gradient, wasm', gradient.wasm, 'JAX', gradient.jax],
  ['its gradient, native', gradient.native, 'JAX', gradient.jax, 2],
]) {
  report.add(await compare(name, gyre, peer, rival, { tolerance: TOLERANCE, target, per }));
}
for (const side of ['wasm', 'native']) {
  const best = await race({ forward: forward[side], gradient: gradient[side] }, { per, seconds: 1 });
  report.add({
    workload: `its gradient, ${side}`,
    seconds: best.gradient,
    peer: 'forward run',
    peerSeconds: best.forward,
    limit: GRADIENT_COST,
  });
}

jax.close();
report.finish();
