// Resampling, smoothing and convolution in float32 on one core. Neither side copies anything in or out.
import * as gy from '../dist/index.js';
import { compareInPlace, compareMemory, PythonPeer, Report, selected } from './harness/index.mjs';

await gy.init();
const report = new Report('convolution');
const python = new PythonPeer(new URL('peers/convolution.py', import.meta.url));

const noise = (...shape) => gy.random.normal(gy.random.key(shape[0]), shape, { dtype: 'float32' });
const layer = ({ x, w }) => gy.conv(x, w, { padding: 'same' });
const layerInputs = () => ({ x: noise(1, 16, 256, 256), w: noise(16, 16, 3, 3) });

function layerGradient(inputs) {
  const { x, w } = gy.grad((held) => layer(held).square().sum())(inputs);
  return gy.concat([x.ravel(), w.ravel()]);
}

const CASES = [
  {
    name: 'resample',
    label: 'resamplePoly, a minute from 44.1 to 16 kHz',
    program: ({ x }) => gy.resamplePoly(x, 16_000, 44_100),
    inputs: () => ({ x: noise(60 * 44_100) }),
    targets: { wasm: 2, native: 4 },
  },
  {
    name: 'smooth',
    label: 'gaussianFilter, sigma 2 on 2,048²',
    program: ({ x }) => gy.gaussianFilter(x, 2),
    inputs: () => ({ x: noise(2048, 2048) }),
    targets: { wasm: 2.5, native: 5 },
  },
  {
    name: 'convolve',
    label: 'convolve, 3 × 3 on 2,048²',
    program: ({ x, kernel }) => gy.convolve(x, kernel, { mode: 'same' }),
    inputs: () => ({ x: noise(2048, 2048), kernel: noise(3, 3) }),
    targets: { wasm: 2.5, native: 5 },
  },
  {
    name: 'layer',
    label: 'conv, 3 × 3 of 16 channels on 256²',
    program: layer,
    inputs: layerInputs,
    peer: 'JAX',
    targets: { wasm: 0.3, native: 0.8 },
  },
  {
    name: 'layer-gradient',
    label: 'gradient of that conv by both operands',
    program: layerGradient,
    inputs: layerInputs,
    peer: 'JAX',
    targets: { wasm: 0.3, native: 0.8 },
  },
];

for (const { inputs, peer = 'SciPy', targets, ...rest } of selected(CASES)) {
  const workload = { ...rest, inputs: inputs() };
  const times = await compareInPlace(gy, workload, python, peer, targets, { tolerance: 1e-5 });
  for (const row of [...times, ...(await compareMemory(gy, workload))]) report.add(row);
}

python.close();
report.finish();
