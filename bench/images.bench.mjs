// Rank filters and warps in float32, beside `scipy.ndimage` on one core. Neither side copies anything in or out.
import * as gy from '../dist/index.js';
import { compareInPlace, compareMemory, PythonPeer, Report, selected } from './harness/index.mjs';

const SIDE = 2048;
const UNTARGETED = { wasm: undefined, native: undefined };

await gy.init();
const report = new Report('images');
const scipy = new PythonPeer(new URL('peers/with_scipy_images.py', import.meta.url));

const noise = (...shape) => gy.random.uniform(gy.random.key(1), shape, { dtype: 'float32' });

/** A turn of 0.3 radians about the centre, which also enlarges by a tenth, so that few points fall outside. */
function rotation() {
  const offsets = gy.arange(SIDE).sub((SIDE - 1) / 2);
  const [rows, columns] = gy.meshgrid([offsets, offsets], { indexing: 'ij' });
  const [cos, sin] = [Math.cos(0.3) / 1.1, Math.sin(0.3) / 1.1];
  const turned = gy.stack([rows.mul(cos).add(columns.mul(sin)), columns.mul(cos).sub(rows.mul(sin))]);
  return turned.add((SIDE - 1) / 2).astype('float32');
}

const cases = [
  {
    name: 'small median',
    label: 'medianFilter, 5 × 5 on 2,048²',
    program: ({ x }) => gy.medianFilter(x, 5),
    inputs: () => ({ x: noise(SIDE, SIDE) }),
    targets: { wasm: 10, native: 30 },
  },
  {
    name: 'large median',
    label: 'medianFilter, 31 × 31 on 128²',
    program: ({ x }) => gy.medianFilter(x, 31),
    inputs: () => ({ x: noise(128, 128) }),
  },
  {
    name: 'long median',
    label: 'medianFilter, 1,001 on ten seconds of audio',
    program: ({ x }) => gy.medianFilter(x, 1001),
    inputs: () => ({ x: noise(10 * 44_100) }),
  },
  {
    name: 'maximum',
    label: 'maximumFilter, 15 × 15 on 1,024²',
    program: ({ x }) => gy.maximumFilter(x, 15),
    inputs: () => ({ x: noise(1024, 1024) }),
  },
  {
    name: 'warp',
    label: 'mapCoordinates, bilinear on 2,048²',
    program: ({ x, coordinates }) => gy.mapCoordinates(x, coordinates),
    inputs: () => ({ x: noise(SIDE, SIDE), coordinates: rotation() }),
    targets: { wasm: 2.5, native: 5 },
    tolerance: 1e-6,
  },
];

for (const { inputs: make, targets = UNTARGETED, tolerance = 0, ...workload } of selected(cases)) {
  const inputs = make();
  const options = { tolerance, seconds: 0 };
  for (const row of await compareInPlace(gy, { ...workload, inputs }, scipy, 'SciPy', targets, options))
    report.add(row);
  if (targets !== UNTARGETED) for (const row of await compareMemory(gy, { ...workload, inputs })) report.add(row);
}

scipy.close();
report.finish();
