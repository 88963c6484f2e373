// Workloads by hand, on PFFFT. `pffft` is the loaded module `@echogarden/pffft-wasm/simd`.

const [FORWARD, BACKWARD] = [0, 1];
const COMPLEX = 1;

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
