// Special functions on a million entries, beside SciPy on one core. Neither side copies anything in or out.
import * as gy from '../dist/index.js';
import { compareInPlace, PythonPeer, Report, selected } from './harness/index.mjs';

const ENTRIES = 1e6;
/** For the geometric mean over the functions. */
const TARGETS = { float32: { wasm: 4, native: 10 }, float64: { wasm: 1, native: 3 } };
const TOLERANCES = { float32: 1e-6, float64: 1e-14 };
/** Operands are uniform between these. Gyre's time does not depend on them, but SciPy's does. */
const RANGES = {
  erf: [-4, 4],
  erfc: [-4, 8],
  erfinv: [-0.9999, 0.9999],
  ndtr: [-6, 6],
  ndtri: [0.0001, 0.9999],
  lgamma: [0.001, 20],
  digamma: [0.001, 20],
  xlogy: [0.001, 20],
  i0: [-20, 20],
  i1: [-20, 20],
  i0e: [-20, 20],
  i1e: [-20, 20],
  j0: [-30, 30],
  j1: [-30, 30],
};

await gy.init();
const report = new Report('special');
const scipy = new PythonPeer(new URL('peers/with_scipy_special.py', import.meta.url));

function inputsOf(op, dtype) {
  const [low, high] = RANGES[op];
  const draw = (seed) => gy.random.uniform(gy.random.key(seed), [ENTRIES], { dtype });
  const [x, y] = [1, 2].map((seed) => gy.add(draw(seed).mul(high - low), low));
  return op === 'xlogy' ? { x, y } : { x };
}

const geometricMean = (rows, field) =>
  Math.exp(rows.reduce((sum, row) => sum + Math.log(row[field]), 0) / rows.length);

for (const [dtype, targets] of Object.entries(TARGETS)) {
  const cases = Object.keys(RANGES).map((op) => ({ name: `${op}, ${dtype}`, op }));
  const rows = { wasm: [], native: [] };
  for (const { name, op } of selected(cases)) {
    const workload = { name, program: (held) => gy[op](...Object.values(held)), inputs: inputsOf(op, dtype) };
    const sides = { wasm: undefined, native: undefined };
    const options = { tolerance: TOLERANCES[dtype], seconds: 0 };
    const [wasm, native] = await compareInPlace(gy, workload, scipy, 'SciPy', sides, options);
    rows.wasm.push(wasm);
    rows.native.push(native);
    for (const row of [wasm, native]) report.add(row);
  }
  for (const [side, own] of Object.entries(rows)) {
    if (own.length < cases.length) continue;
    report.add({
      workload: `geometric mean, ${dtype}, ${side}`,
      seconds: geometricMean(own, 'seconds'),
      peer: 'SciPy',
      peerSeconds: geometricMean(own, 'peerSeconds'),
      target: targets[side],
    });
  }
}

scipy.close();
report.finish();
