// jax-js's WebAssembly back end, on one thread, in Node or in a page.
import { factors } from '../workloads/matmul.mjs';

/** @param {string} specifier Where the package is, from here. */
export async function loadJaxJs(specifier) {
  // With it, jax-js shares a product among a page's workers, and in Node cannot load its compiled kernels.
  delete globalThis.SharedArrayBuffer;
  const library = await import(specifier);
  await library.init('wasm');
  library.defaultDevice('wasm');
  return library;
}

/** A product under `jit`. As on Gyre's side, the factors and the result stay in the library's memory. */
export function jaxJsProduct({ jit, numpy }, sizes) {
  const [a, b] = factors(sizes).map(({ data, shape }) => numpy.array(data, { shape }));
  const multiply = jit((left, right) => numpy.matmul(left, right));
  let latest;
  return {
    call() {
      latest?.dispose();
      latest = multiply(a.ref, b.ref);
      return latest.blockUntilReady();
    },
    result: () => latest.ref.dataSync(),
  };
}
