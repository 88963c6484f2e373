// Single ops on a float32 matrix, beside NumPy on one core. Neither side copies anything in or out.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report, selected } from './harness/index.mjs';

const SIDE = 512;
const TARGETS = { wasm: 0.4, native: 0.8 };
/** NumPy's have wider vectors than WebAssembly can, so matmul.bench.mjs holds wasm's against jax-js. */
const PRODUCTS = ['matmul', 'matrix times vector'];

await gy.init();
const report = new Report('arrays');
const numpy = new PythonPeer(new URL('peers/with_numpy.py', import.meta.url));
const x = gy.random.uniform(gy.random.key(1), [SIDE, SIDE], { dtype: 'float32' });
const indices = gy.random.randint(gy.random.key(2), [SIDE * SIDE], 0, SIDE * SIDE);

const cases = [
  ['matmul', ({ x }) => x.matmul(x)],
  ['matrix times vector', ({ x }) => x.matmul(x.slice(0, 1).reshape([SIDE]))],
  ['sum', ({ x }) => x.sum()],
  ['sum of each row', ({ x }) => x.sum({ axis: 1 })],
  ['sum of each column', ({ x }) => x.sum({ axis: 0 })],
  ['max of each row', ({ x }) => x.max({ axis: 1 })],
  ['argmax of each row', ({ x }) => x.argmax({ axis: 1 })],
  ['cumsum of each row', ({ x }) => x.cumsum({ axis: 1 })],
  ['transpose', ({ x }) => x.transpose()],
  ['exp', ({ x }) => x.exp()],
  ['take', ({ x, indices }) => x.reshape([-1]).take(indices), { x, indices }],
  ['sort each row', ({ x }) => x.sort({ axis: 1 })],
  ['argsort each row', ({ x }) => x.argsort({ axis: 1 })],
].map(([name, program, inputs = { x }]) => ({ name, label: `${name}, ${SIDE}²`, program, inputs }));

for (const workload of selected(cases)) {
  const targets = PRODUCTS.includes(workload.name) ? { ...TARGETS, wasm: undefined } : TARGETS;
  const rows = await compareInPlace(gy, workload, numpy, 'NumPy', targets, { tolerance: 1e-5, seconds: 0 });
  for (const row of rows) report.add(row);
}

numpy.close();
report.finish();
