// ODEs batched, differentiated and fitted, beside JAX and SciPy at the same tolerances. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import * as gyreSolvers from '../dist/solvers.js';
import { compare, enterFunction, Entrants, PythonPeer, relativeDistance, Report, selected } from './harness/index.mjs';
import { inPlace } from './workloads/in-place.mjs';
import { solvers } from './workloads/solvers.mjs';

/** A race is fair only if Gyre's error is at most this many times its peer's. */
const MOST_ERROR_RATIO = 3;

await gy.init();
const report = new Report('solvers');
const python = new PythonPeer(new URL('peers/with_integrators.py', import.meta.url));

for (const { name, peer, target, program, exact, inputs } of selected(solvers(gy, gyreSolvers))) {
  const { call, result, forCommandLine } = inPlace(gy, program, inputs);
  const rival = await new Entrants(gy, { name, inputs }).python(python);
  const native = await new Entrants(gy, { name, run: forCommandLine, inputs: {} }).native();
  const wasm = await enterFunction(call, result);

  const answer = exact();
  const [error, peerError] = [native, rival].map((entrant) => relativeDistance(entrant.result, answer));
  const errors = `${name}: Gyre's relative error is ${error.toExponential(1)}, and ${peer}'s ${peerError.toExponential(1)}.`;
  if (!(error <= MOST_ERROR_RATIO * peerError)) throw new Error(errors);
  report.note(errors);

  report.add(await compare(`${name}, native`, native, peer, rival, { target, tolerance: 1e-5 }));
  report.add(await compare(`${name}, wasm`, wasm, peer, rival, { tolerance: 1e-5 }));
}

python.close();
report.finish();
