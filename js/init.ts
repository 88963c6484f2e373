// Starting the runtime, and asking about its memory.
import { asFlag, checkOptions, describe } from './check.js';
import { cannotLoad, compileModule } from './core/locate.js';
import { core, host, instance, instantiate, isLoaded, useInstance } from './core/module.js';
import { GyreError } from './error.js';

/** The settings of {@link init}. */
export interface InitOptions {
  /**
   * The file that is exported as `gyre/gyre.wasm`: its URL, its bytes or a `WebAssembly.Module`. Bytes and
   * modules need no `fetch`, as in an AudioWorklet. By default it is found beside this package's code.
   */
  wasm?: string | object;
  /** The most bytes that plans, runs and variables may hold together. Past it, a call is a `memory` error. */
  maxMemory?: number;
  /** `'simd'`, Gyre's own engine and the default, or `'kiss'` for KissFFT. */
  fftEngine?: 'simd' | 'kiss';
  /** Whether loops and large work are compiled to WebAssembly at run time (the default), or run step by step. */
  jit?: boolean;
}

/** What {@link memory} gives. */
export interface MemoryUse {
  /** Held by plans, runs, caches and variables. Tensors belong to JavaScript and do not count. */
  bytesInUse: number;
  /** The size of the WebAssembly memory, which never shrinks. */
  heapBytes: number;
}

let loading: Promise<void> | undefined;

async function loadModule(options: InitOptions): Promise<void> {
  checkOptions('init', options, ['wasm', 'maxMemory', 'fftEngine', 'jit']);
  // The core knows the engines' names. It also refuses the words that stand here for anything but a string.
  const given: unknown = options.fftEngine ?? undefined;
  const engine = given === undefined || typeof given === 'string' ? given : describe(given);
  const maxMemory: unknown = options.maxMemory ?? Infinity;
  if (typeof maxMemory !== 'number' || !(maxMemory >= 1)) {
    throw new GyreError(
      'value',
      `init: maxMemory must be a positive number of bytes, not ${describe(maxMemory)}`,
    );
  }
  const flag: unknown = options.jit ?? undefined;
  const jit = flag === undefined ? flag : asFlag('init: jit', flag);
  const module = await compileModule(options.wasm);
  const started = await instantiate(module).catch((error: unknown) => {
    throw cannotLoad('this module', error);
  });
  started.core.configure(host, engine, jit, Math.min(maxMemory, 2 ** 32));
  useInstance(started);
}

/**
 * Loads the runtime. Await it before anything else. Calling it again does nothing, unless it failed or a fault
 * has stopped the runtime.
 */
export function init(options: InitOptions = {}): Promise<void> {
  if (isLoaded()) return loading ?? Promise.resolve();
  loading ??= loadModule(options).finally(() => {
    loading = undefined;
  });
  return loading;
}

/** How much memory the runtime holds now. */
export function memory(): MemoryUse {
  return { bytesInUse: core().bytesInUse(), heapBytes: instance().words().byteLength };
}
