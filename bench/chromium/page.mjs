// The contenders that run in Chromium. driver.mjs enters and samples them by name through `globalThis.bench`.
import * as gy from '../../dist/index.js';
import { inProcess } from '../harness/timing.mjs';
import loadPffft from '../node_modules/@echogarden/pffft-wasm/dist/simd/pffft.js';
import { jaxJsProduct, loadJaxJs } from '../peers/jax-js.mjs';
import { pffftCall, pffftPeer, pffftSplitStep } from '../peers/pffft.mjs';
import { plainMandelbrot, plainScalar } from '../peers/plain.mjs';
import { fftCall } from '../workloads/call.mjs';
import { fftLoop } from '../workloads/fft.mjs';
import * as workloads from '../workloads/index.mjs';
import { product } from '../workloads/matmul.mjs';

async function entrant(call, per = 1, numbersOf = (returned) => returned.data ?? returned) {
  const start = performance.now();
  const returned = await call();
  const firstSeconds = (performance.now() - start) / 1000;
  const timed = inProcess(call);
  return {
    result: numbersOf(returned),
    firstSeconds,
    warmSeconds: await timed.sample(),
    per,
    sample: async () => (await timed.sample()) / per,
  };
}

const inGyre = ({ run, inputs, per }) => entrant(() => run(inputs), per);
const byHand = (peer, { inputs, per }) => entrant(peer(inputs), per);
const inPlace = ({ call, result }) => entrant(call, 1, result);

async function load() {
  await gy.init();
  const pffft = await loadPffft();
  const makers = {
    workload: (name) => inGyre(workloads[name](gy)),
    fft: (length) => inGyre(fftLoop(gy, { shape: [length] })),
    runInto: () => entrant(fftCall(gy).runInto),
    plainScalar: () => byHand(plainScalar, workloads.scalar(gy)),
    plainMandelbrot: () => byHand(plainMandelbrot, workloads.mandelbrot(gy)),
    pffftSplitStep: () => byHand((inputs) => pffftSplitStep(pffft, inputs), workloads.splitStep(gy)),
    pffft: (length) => pffftPeer(pffft, fftLoop(gy, { shape: [length] })),
    pffftCall: () => entrant(pffftCall(pffft, fftCall(gy).signal)),
    product: (sizes) => inPlace(product(gy, sizes)),
    jaxJsProduct: async (sizes) =>
      inPlace(jaxJsProduct(await loadJaxJs('../node_modules/@jax-js/jax/dist/index.js'), sizes)),
  };
  const samplers = [];
  return {
    async enter(maker, argument) {
      const { sample, ...figures } = await makers[maker](argument);
      return { index: samplers.push(sample) - 1, ...figures };
    },
    sample: (index) => samplers[index](),
  };
}

globalThis.bench = load();
