// Factorisations, batches of small systems, and a Gaussian process. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compare, enterFunction, Entrants, PythonPeer, Report, selected } from './harness/index.mjs';
import { inPlace } from './workloads/in-place.mjs';
import { systems } from './workloads/systems.mjs';

await gy.init();
const report = new Report('systems');
const python = new PythonPeer(new URL('peers/with_lapack.py', import.meta.url));

for (const { name, peer, targets, tolerance, program, ...workload } of selected(systems(gy))) {
  const inputs = workload.inputs();
  const { call, result, forCommandLine } = inPlace(gy, program, inputs);
  const rival = await new Entrants(gy, { name, inputs }).python(python);
  const enter = {
    native: () => new Entrants(gy, { name, run: forCommandLine, inputs: {} }).native(),
    wasm: () => enterFunction(call, result),
  };
  for (const [side, target] of Object.entries(targets)) {
    const options = { tolerance, target, seconds: 0.3, overtime: 2 };
    report.add(await compare(`${name}, ${side}`, await enter[side](), peer, rival, options));
  }
}

python.close();
report.finish();
