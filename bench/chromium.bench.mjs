// The headline figures of the wasm target, measured again in headless Chromium.
import * as gy from '../dist/index.js';
import { inChromium } from './chromium/driver.mjs';
import { checkAgreement, compare, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { exactMandelbrot } from './peers/plain.mjs';
import * as workloads from './workloads/index.mjs';

async function measure(inPage, numpy) {
  const report = new Report('chromium');
  const add = async (name, gyre, peer, rival, options) => {
    report.add(await compare(name, gyre, peer, rival, { ...options, seconds: 0.75 }));
  };

  for (const [name, gyre, peer, rival, target, tolerance] of [
    ['scalar trip', ['workload', 'scalar'], 'plain JavaScript', ['plainScalar'], 1 / 1.5, 0],
    [
      'split-step trip, small angles',
      ['workload', 'splitStep'],
      'JavaScript with PFFFT',
      ['pffftSplitStep'],
      2,
      1e-3,
    ],
    ['1,024-point FFT in a loop', ['fft', 1024], 'PFFFT', ['pffft', 1024], 1.2, 1e-3],
    ['65,536-point FFT in a loop', ['fft', 65_536], 'PFFFT', ['pffft', 65_536], 1.2, 1e-3],
    ['1,024-point FFT, runInto', ['runInto'], 'PFFFT', ['pffftCall'], 1 / 1.3, 1e-6],
  ]) {
    await add(name, await inPage(...gyre), peer, await inPage(...rival), { target, tolerance });
  }

  // The peer computes in double precision, which changes the trips of a few points at the set's edge.
  const [fractal, plain] = [await inPage('workload', 'mandelbrot'), await inPage('plainMandelbrot')];
  const exact = { result: exactMandelbrot(workloads.mandelbrot(gy).inputs) };
  checkAgreement('mandelbrot', fractal, 'a plain loop in single precision', exact, 0);
  await add('mandelbrot', fractal, 'plain JavaScript', plain, { target: 3, tolerance: 0.05 });

  for (const key of ['griffinLim', 'richardsonLucy']) {
    const workload = workloads[key](gy);
    const rival = await new Entrants(gy, workload).python(numpy);
    await add(workload.name, await inPage('workload', key), 'NumPy and SciPy', rival, {
      target: 1,
      tolerance: 0.01,
    });
  }
  report.finish();
}

await gy.init();
const numpy = new PythonPeer(new URL('peers/with_numpy.py', import.meta.url));
try {
  const version = await inChromium((inPage) => measure(inPage, numpy));
  console.log(`\nIn Chromium ${version}.`);
} finally {
  numpy.close();
}
