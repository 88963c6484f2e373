// Filters in float32 on one core, beside SciPy, and their gradient beside JAX's `scan`.
import * as gy from '../dist/index.js';
import { compareInPlace, compareMemory, PythonPeer, Report, selected } from './harness/index.mjs';

const SAMPLES = 2 ** 18;
const BLOCK = 128;

await gy.init();
const report = new Report('filters');
const python = new PythonPeer(new URL('peers/filters.py', import.meta.url));

const noise = (...shape) => gy.random.normal(gy.random.key(shape.length), shape, { dtype: 'float32' });
const sos = gy.butter(8, 0.2, { output: 'sos' }).astype('float32');
const filter = (held) => gy.sosfilt(held.sos, held.x);

function inBlocks(held) {
  const step = (zi, block) => gy.sosfilt(held.sos, block, { zi }).reverse();
  return gy.scan(step, gy.zeros([4, 2], { dtype: 'float32' }), held.x.reshape([-1, BLOCK]))[1].reshape([-1]);
}

const CASES = [
  {
    name: 'sosfilt, order 8, one channel',
    program: filter,
    inputs: { sos, x: noise(SAMPLES) },
    targets: { wasm: 1, native: 1.2 },
    limitsMemory: true,
  },
  {
    name: 'sosfilt, order 8, sixteen channels',
    program: filter,
    inputs: { sos, x: noise(16, SAMPLES / 4) },
    targets: { wasm: 3, native: 5 },
    limitsMemory: true,
  },
  {
    name: 'gradient of sosfilt by its coefficients',
    program: (held) => gy.grad((own) => gy.sosfilt(own, held.x).square().sum())(held.sos),
    inputs: { sos, x: noise(SAMPLES) },
    peer: 'JAX',
    targets: { wasm: 2, native: 3 },
    tolerance: 1e-3,
    limitsMemory: true,
  },
  { name: `sosfilt, order 8, in blocks of ${BLOCK}`, program: inBlocks, inputs: { sos, x: noise(SAMPLES) } },
  {
    name: 'sosfilt, order 8, an impulse and silence',
    program: filter,
    inputs: { sos, x: gy.arange(SAMPLES).equal(0).astype('float32') },
  },
  {
    name: 'lfilter, 512 taps',
    program: (held) => gy.lfilter(held.taps, 1, held.x),
    inputs: { taps: noise(512), x: noise(SAMPLES) },
  },
];

for (const { peer = 'SciPy', tolerance = 1e-5, targets, limitsMemory, ...workload } of selected(CASES)) {
  const sides = targets ?? { wasm: undefined, native: undefined };
  for (const row of await compareInPlace(gy, workload, python, peer, sides, { tolerance })) report.add(row);
  if (limitsMemory) for (const row of await compareMemory(gy, workload)) report.add(row);
}

python.close();
report.finish();
