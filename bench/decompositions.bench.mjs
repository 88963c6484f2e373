// QR, eigenvectors and singular vectors: of one matrix beside NumPy, and of many small ones beside JAX. Neither side
// copies its inputs in. Vectors are compared by their absolute values, which both sides take within the time.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report, selected } from './harness/index.mjs';

await gy.init();
const report = new Report('decompositions');
const python = new PythonPeer(new URL('peers/decompositions.py', import.meta.url));

const PROGRAMS = {
  qr: ({ a }) => gy.qr(a)[0],
  eigh: ({ a }) => gy.eigh(a)[1].abs(),
  svd: ({ a }) => gy.svd(a)[0].abs(),
};

const large = ['qr', 'eigh', 'svd'].flatMap((op) =>
  [100, 500].map((size) => ({
    name: `${op}, ${size}²`,
    op,
    shape: [size, size],
    dtype: 'float64',
    peer: 'NumPy',
    targets: op === 'qr' ? { native: 0.5, wasm: 0.2 } : { native: 0.35, wasm: 0.12 },
  })),
);
const small = ['float32', 'float64'].flatMap((dtype) =>
  [3, 4, 5, 6, 7, 8].map((size) => ({
    name: `eigh, 10,000 of ${size}², ${dtype}`,
    op: 'eigh',
    shape: [10_000, size, size],
    dtype,
    peer: 'JAX',
    targets: { native: 2, wasm: undefined },
  })),
);

for (const { name, op, shape, dtype, peer, targets } of selected([...large, ...small])) {
  const inputs = { a: gy.random.normal(gy.random.key(1), shape, { dtype }) };
  const options = { tolerance: dtype === 'float32' ? 1e-4 : 1e-9, seconds: 0.3 };
  const rows = await compareInPlace(gy, { name, program: PROGRAMS[op], inputs }, python, peer, targets, options);
  for (const row of rows) report.add(row);
}

python.close();
report.finish();
