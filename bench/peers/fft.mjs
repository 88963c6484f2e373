// The native peers of `fftLoop`. Each is timed for one transform, as the mean of a forward one and an inverse.
import { readFileSync } from 'node:fs';

import { nativeProgram, scratchFile } from '../harness/index.mjs';

/**
 * They read the signal from a file, and each call here overwrites the files of the one before.
 * @param {string} wisdom The file in which FFTW keeps its measured plans.
 */
export function nativePeers(gy, { inputs, axes }, wisdom) {
  const signal = scratchFile('fft-signal.npy', gy.toNpy(inputs.signal));
  const spectrum = scratchFile('fft-spectrum.npy', new Uint8Array());
  const written = () => gy.fromNpy(readFileSync(spectrum)).data;

  function library(name) {
    const settings = [name, signal, axes.join(''), wisdom];
    nativeProgram('fft_peer', [...settings, spectrum]).sample();
    const program = nativeProgram('fft_peer', settings);
    return { result: written(), sample: () => program.sample() };
  }
  return {
    FFTW: () => library('fftw'),
    KissFFT: () => library('kiss'),
    async SciPy(python) {
      const { dtype, shape } = inputs.signal;
      const pair = python.workload('fft', { signal, axes, dtype, shape });
      await pair.sample(spectrum);
      return { result: written(), sample: async () => (await pair.sample()) / 2 };
    },
  };
}
