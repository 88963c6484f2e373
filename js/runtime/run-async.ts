// Runs in slices of time, between which the event loop turns.
import { asCallback, checkOptions, wrongKind } from '../check.js';
import { core } from '../core/module.js';
import { GyreError } from '../error.js';
import type { Variable } from '../state/variable.js';
import type { Leaf } from '../tree/types.js';
import type { Execution } from './execution.js';
import type { Program } from './program.js';

/** How far the outermost running loop has come. */
export interface Progress {
  /** The trips that it has made. */
  trips: number;
  /** The trips that it will make, if that is known. */
  totalTrips?: number;
}

/** What `runAsync` uses of an `AbortSignal`. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** The settings of `runAsync`. */
export interface RunOptions {
  /** Aborting it stops the run with an `aborted` error, and leaves every variable as it was. */
  signal?: Signal;
  /** Called every few milliseconds while the run goes on. */
  onProgress?: (progress: Progress) => void;
}

const SLICE_MILLISECONDS = 6;

/** Calls back in a later task. Timers are the last choice, since browsers hold them back by 4 ms or more. */
function later(task: () => void): void {
  const { setImmediate } = globalThis as { setImmediate?: (task: () => void) => void };
  if (setImmediate !== undefined) {
    setImmediate(task);
  } else if (typeof MessageChannel === 'function') {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      task();
    };
    port2.postMessage(null);
  } else if (typeof setTimeout === 'function') {
    setTimeout(task);
  } else {
    void Promise.resolve().then(task);
  }
}

/** Runs that are under way or waiting, in the order of their calls. */
const jobs = new Set<Job>();

/** Starts each run that shares no variable with an earlier one. */
function startUnblocked(): void {
  const claimed = new Set<Variable>();
  for (const job of jobs) {
    if (!job.variables.some((variable) => claimed.has(variable))) job.start();
    for (const variable of job.variables) claimed.add(variable);
  }
}

class Job {
  readonly variables: readonly Variable[];
  readonly #execution: Execution;
  readonly #options: RunOptions;
  readonly #finish: () => void;
  readonly #reject: (error: unknown) => void;
  #isStarted = false;

  /** `finish` takes the outputs once the run is done. */
  constructor(
    program: Program,
    execution: Execution,
    options: RunOptions,
    finish: () => void,
    reject: (error: unknown) => void,
  ) {
    this.variables = program.variables;
    this.#execution = execution;
    this.#options = options;
    this.#finish = finish;
    this.#reject = reject;
    options.signal?.addEventListener('abort', this.#abort);
  }

  /** Takes hold of the variables at once, so that no synchronous write slips in, and does the work later. */
  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.#attempt(() => {
      this.#execution.start();
      later(this.#work);
    });
  }

  readonly #work = (): void => {
    if (!jobs.has(this)) return;
    this.#attempt(() => {
      const deadline = Date.now() + SLICE_MILLISECONDS;
      let done = false;
      while (!done && Date.now() < deadline && jobs.has(this)) done = this.#execution.advance();
      if (done) {
        this.#finish();
        this.#end();
      } else if (jobs.has(this)) {
        later(this.#work);
        this.#options.onProgress?.(core().progress(this.#execution.address));
      }
    });
  };

  readonly #abort = (): void => {
    this.#reject(aborted(this.#options.signal));
    this.#end();
  };

  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.#reject(error);
      this.#end();
    }
  }

  #end(): void {
    if (!jobs.delete(this)) return;
    this.#options.signal?.removeEventListener('abort', this.#abort);
    this.#execution.release();
    startUnblocked();
  }
}

function aborted(signal: Signal | undefined): GyreError {
  return new GyreError('aborted', 'runAsync: the run was aborted', { cause: signal?.reason });
}

export function checkRunOptions(options: RunOptions): void {
  checkOptions('runAsync', options, ['signal', 'onProgress']);
  const { signal, onProgress } = options;
  if (onProgress !== undefined) asCallback('runAsync: onProgress', onProgress);
  if (signal !== undefined && typeof (signal as Partial<Signal> | null)?.addEventListener !== 'function') {
    throw wrongKind('runAsync: signal', 'an AbortSignal', signal);
  }
  if (signal?.aborted === true) throw aborted(signal);
}

export function runAsync(program: Program, leaves: readonly Leaf[], options: RunOptions): Promise<unknown> {
  const execution = program.acquire(leaves);
  let fromVariable: boolean;
  try {
    fromVariable = execution.fill(leaves) || program.fromVariable;
  } catch (error) {
    execution.release();
    throw error;
  }
  return new Promise((resolve, reject) => {
    const finish = () => {
      resolve(program.arrange(execution.tensors(fromVariable)));
    };
    jobs.add(new Job(program, execution, options, finish, reject));
    startUnblocked();
  });
}
