// From `import` to the first FFT result, each time in a new Node process.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

import { compare, Report, scratchFile } from './harness/index.mjs';
import { onnxFftModel } from './peers/onnx.mjs';

const script = fileURLToPath(new URL('peers/first-fft.mjs', import.meta.url));
const model = scratchFile('fft.onnx', onnxFftModel());

function enter(library) {
  const launch = () => JSON.parse(execFileSync(process.execPath, [script, library, model]));
  return { result: launch().result, sample: () => launch().seconds };
}

const report = new Report('start-up');
const gyre = enter('Gyre');
for (const peer of ['jax-js', 'TensorFlow.js', 'ONNX Runtime Web']) {
  const options = { tolerance: 1e-4, target: 1, seconds: 1.5 };
  report.add(await compare('import to first FFT', gyre, peer, enter(peer), options));
}
report.finish();
