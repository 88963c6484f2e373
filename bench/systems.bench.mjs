// Factorisations, batches of small systems, and a Gaussian process. Neither side copies its inputs in.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report, selected } from './harness/index.mjs';
import { systems } from './workloads/systems.mjs';

await gy.init();
const report = new Report('systems');
const python = new PythonPeer(new URL('peers/with_lapack.py', import.meta.url));

for (const { name, peer, targets, tolerance, program, ...workload } of selected(systems(gy))) {
  const options = { tolerance, seconds: 0.3, overtime: 2 };
  const rows = await compareInPlace(gy, { name, program, inputs: workload.inputs() }, python, peer, targets, options);
  for (const row of rows) report.add(row);
}

python.close();
report.finish();
