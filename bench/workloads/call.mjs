/** One transform, by each of the ways to call it. `signal` is interleaved. */
export function fftCall(gy, { points = 1024 } = {}) {
  const signal = Float32Array.from({ length: 2 * points }, (_, index) => Math.sin(index * index));
  const tensor = gy.tensor(signal, { dtype: 'complex64' });
  const spectrum = new Float32Array(signal.length);
  const declared = gy.compile(({ x }) => x.fft(), { inputs: { x: { dtype: 'complex64', shape: [points] } } });
  const traced = gy.compile((x) => x.fft());
  return {
    signal,
    runInto() {
      declared.runInto(spectrum, { x: signal });
      return spectrum;
    },
    compiled: () => traced(tensor),
    eager: () => tensor.fft(),
  };
}
