// The FFT natively, beside FFTW with measured plans, SciPy and KissFFT; and on two threads.
import { availableParallelism } from 'node:os';

import * as gy from '../dist/index.js';
import { FftTable, powersOfTwo } from './fft-table.mjs';
import { PythonPeer, scratchFile } from './harness/index.mjs';
import { nativePeers } from './peers/fft.mjs';

const MEAN_TARGET = 0.9;
const KISS_TARGET = 4;
const KISS_LENGTHS = [1024, 65_536];
const THREADS_TARGET = 1.6;

const geometricMean = (values) => Math.exp(values.reduce((sum, x) => sum + Math.log(x), 0) / values.length);

await gy.init();
const table = new FftTable(gy, 'native');
const python = new PythonPeer(new URL('peers/with_scipy_fft.py', import.meta.url));
const wisdom = scratchFile('fft-wisdom', new Uint8Array());

async function add(sizes, names, targets) {
  const gyre = await table.enter(sizes);
  const available = nativePeers(gy, gyre.workload, wisdom);
  const peers = {};
  for (const name of names) peers[name] = await available[name](python);
  return table.against(gyre, peers, targets);
}

for (const dtype of ['complex64', 'complex128']) {
  const times = [];
  for (const length of powersOfTwo(256, 2 ** 20)) {
    const others = dtype === 'complex64' && KISS_LENGTHS.includes(length) ? ['KissFFT', 'SciPy'] : [];
    times.push(await add({ shape: [length], dtype }, ['FFTW', ...others], { KissFFT: KISS_TARGET }));
  }
  table.add({
    workload: `${dtype}, geometric mean`,
    seconds: geometricMean(times.map((best) => best.gyre)),
    peer: 'FFTW',
    peerSeconds: geometricMean(times.map((best) => best.FFTW)),
    target: MEAN_TARGET,
  });
}

for (const sizes of [
  { shape: [512, 512] },
  { shape: [64, 64, 64] },
  { shape: [64, 10_000], axes: [0] },
  { shape: [10_000, 64], axes: [1] },
]) {
  await add(sizes, ['FFTW', 'SciPy'], { FFTW: 1, SciPy: 1 });
}
await add({ shape: [1024], dtype: 'float32' }, ['FFTW']);
await add({ shape: [512, 512], dtype: 'float32' }, ['FFTW']);
await table.addAwkwardLengths();

if (availableParallelism() >= 2) {
  const batch = { shape: [256, 4096], axes: [1] };
  const [two, one] = [await table.enter(batch, { threads: 2 }), await table.enter(batch)];
  two.workload.name += ', two threads';
  await table.against(two, { 'one thread': one }, { 'one thread': THREADS_TARGET });
}

python.close();
table.finish();
