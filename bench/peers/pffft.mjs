// Workloads by hand, on PFFFT. `pffft` is the loaded module `@echogarden/pffft-wasm/simd`.
import { inProcess } from '../harness/timing.mjs';

const [FORWARD, BACKWARD] = [0, 1];
const [REAL, COMPLEX] = [0, 1];
/** Enough short transforms to hide the cost of the harness's own call. */
const POINTS_PER_CALL = 2 ** 16;

function turnByPower(wave, gain) {
  for (let at = 0; at < wave.length; at += 2) {
    const re = wave[at];
    const im = wave[at + 1];
    const angle = gain * (re * re + im * im);
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    wave[at] = re * cos - im * sin;
    wave[at + 1] = re * sin + im * cos;
  }
}

/** The state stays in PFFFT's memory, and spectra in its own order, where its SIMD code multiplies them. */
export function pffftSplitStep(pffft, { pulse, drift, gain, trips }) {
  const first = pulse.data;
  const points = first.length / 2;
  const setup = pffft._pffft_new_setup(points, COMPLEX);
  const [wave, spectrum, factors, product, work] = Array.from({ length: 5 }, () =>
    pffft._pffft_aligned_malloc(first.byteLength),
  );
  const floatsAt = (address) => new Float32Array(pffft.HEAPF32.buffer, address, first.length);
  const [waveFloats, productFloats] = [floatsAt(wave), floatsAt(product)];
  floatsAt(work).set(drift.data);
  pffft._pffft_zreorder(setup, work, factors, BACKWARD);
  return () => {
    waveFloats.set(first);
    for (let trip = 0; trip < trips; trip++) {
      turnByPower(waveFloats, gain);
      pffft._pffft_transform(setup, wave, spectrum, work, FORWARD);
      productFloats.fill(0);
      pffft._pffft_zconvolve_accumulate(setup, spectrum, factors, product, 1 / points);
      pffft._pffft_transform(setup, product, wave, work, BACKWARD);
    }
    return waveFloats.slice();
  };
}

/** One ordered transform from one array of JavaScript's to another. The views are made once. */
export function pffftCall(pffft, signal) {
  const setup = pffft._pffft_new_setup(signal.length / 2, COMPLEX);
  const [input, output, work] = Array.from({ length: 3 }, () =>
    pffft._pffft_aligned_malloc(signal.byteLength),
  );
  const floatsAt = (address) => new Float32Array(pffft.HEAPF32.buffer, address, signal.length);
  const [inputFloats, outputFloats] = [floatsAt(input), floatsAt(output)];
  const transform = pffft._pffft_transform_ordered;
  const spectrum = new Float32Array(signal.length);
  return () => {
    inputFloats.set(signal);
    transform(setup, input, output, work, FORWARD);
    spectrum.set(outputFloats);
    return spectrum;
  };
}

/** PFFFT keeps a real signal's last bin in the imaginary part of its first. */
function unpacked(spectrum) {
  const bins = new Float32Array(spectrum.length + 2);
  bins.set(spectrum);
  [bins[1], bins[spectrum.length]] = [0, spectrum[1]];
  return bins;
}

/** The peer of `fftLoop`, timed for one ordered transform. The data never leaves PFFFT's memory. */
export function pffftPeer(pffft, { inputs: { signal } }) {
  const { data, dtype, shape } = signal;
  const real = dtype === 'float32';
  const setup = pffft._pffft_new_setup(shape[0], real ? REAL : COMPLEX);
  const [samples, bins, work] = Array.from({ length: 3 }, () => pffft._pffft_aligned_malloc(data.byteLength));
  const floatsAt = (address) => new Float32Array(pffft.HEAPF32.buffer, address, data.length);
  const transform = pffft._pffft_transform_ordered;

  floatsAt(samples).set(data);
  transform(setup, samples, bins, work, FORWARD);
  const result = real ? unpacked(floatsAt(bins)) : floatsAt(bins).slice();
  // Zeros take as long as other numbers, and stay finite without the scaling that PFFFT leaves out.
  floatsAt(samples).fill(0);
  const trips = Math.ceil(POINTS_PER_CALL / shape[0]);
  const loop = inProcess(() => {
    for (let trip = 0; trip < trips; trip++) {
      transform(setup, samples, bins, work, FORWARD);
      transform(setup, bins, samples, work, BACKWARD);
    }
  });
  return { result, sample: async () => (await loop.sample()) / (2 * trips) };
}
