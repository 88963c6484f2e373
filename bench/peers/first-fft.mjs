// `node first-fft.mjs LIBRARY MODEL.onnx`: imports a library and makes its first FFT, of 1,024 complex points.
// It prints the seconds that this took, and the interleaved result.
import { readFileSync } from 'node:fs';

const POINTS = 1024;
const [library, modelPath] = process.argv.slice(2);
const signal = Float32Array.from({ length: 2 * POINTS }, (_, index) => Math.sin(index * index));
const [real, imaginary] = [0, 1].map((part) => signal.filter((_, index) => index % 2 === part));

const interleave = (re, im) => Array.from(re).flatMap((value, index) => [value, im[index]]);

const LIBRARIES = {
  async Gyre() {
    const gy = await import('../../dist/index.js');
    await gy.init();
    return gy.fft(gy.tensor(signal, { dtype: 'complex64' })).data;
  },
  async 'jax-js'() {
    // With it, jax-js looks for a browser's workers and cannot load its compiled kernels.
    delete globalThis.SharedArrayBuffer;
    const { numpy } = await import('@jax-js/jax');
    const spectrum = numpy.fft.fft({ real: numpy.array(real), imag: numpy.array(imaginary) });
    return interleave(spectrum.real.dataSync(), spectrum.imag.dataSync());
  },
  // Its core and one back end load much sooner than the whole package.
  async 'TensorFlow.js'() {
    const tf = await import('@tensorflow/tfjs-core');
    await import('@tensorflow/tfjs-backend-cpu');
    tf.enableProdMode();
    return tf.spectral.fft(tf.complex(real, imaginary)).dataSync();
  },
  async 'ONNX Runtime Web'() {
    const ort = await import('onnxruntime-web');
    ort.env.wasm.numThreads = 1;
    const session = await ort.InferenceSession.create(readFileSync(modelPath));
    const { spectrum } = await session.run({ signal: new ort.Tensor('float32', signal, [1, POINTS, 2]) });
    return spectrum.data;
  },
};

const start = performance.now();
const result = await LIBRARIES[library]();
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, result: Array.from(result) }));
