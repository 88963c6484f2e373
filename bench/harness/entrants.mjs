// One workload, run by Gyre's two targets and by its peers on the same inputs.
import { readFileSync } from 'node:fs';

import { nativeGraph, runNatively, scratchFile } from './processes.mjs';
import { inProcess, race } from './timing.mjs';

/**
 * A contender that has made its first call.
 * @typedef {import('./timing.mjs').Contender & { result: ArrayLike<number>, firstSeconds: number }} Entrant
 */

/**
 * @param {() => unknown} call
 * @param {(returned: unknown) => ArrayLike<number>} [numbersOf]
 * @returns {Promise<Entrant>}
 */
export async function enterFunction(call, numbersOf = (returned) => returned) {
  const start = performance.now();
  const returned = await call();
  const firstSeconds = (performance.now() - start) / 1000;
  return { ...inProcess(call), result: numbersOf(returned), firstSeconds };
}

export class Entrants {
  #gy;
  #workload;
  /** @type {Record<string, string | number>} */
  #files = {};

  /** @param {import('../workloads/index.mjs').Workload} workload */
  constructor(gy, workload) {
    this.#gy = gy;
    this.#workload = workload;
    for (const [name, value] of Object.entries(workload.inputs)) {
      this.#files[name] = typeof value === 'number' ? value : this.#scratch(`${name}.npy`, gy.toNpy(value));
    }
  }

  /** The first call includes planning and generating code. */
  async wasm() {
    const { run, inputs } = this.#workload;
    const entrant = await enterFunction(
      () => run(inputs),
      (tensor) => tensor.data,
    );
    return { ...entrant, peakBytes: () => run.profile(inputs).peakBytes };
  }

  /** The first call includes planning. */
  async native(options = {}) {
    const graph = this.#scratch('graph.gyre', this.#workload.run.save());
    const contender = nativeGraph(graph, this.#files, options);
    contender.sample();
    return {
      sample: () => contender.sample(),
      result: await this.#resultOf((path) => runNatively(graph, this.#files, path)),
      firstSeconds: contender.last.planSeconds + contender.last.firstSeconds,
      peakBytes: () => contender.last.peakBytes,
    };
  }

  /**
   * The workload of the same name in a Python script.
   * @param {import('./processes.mjs').PythonPeer} peer
   */
  async python(peer) {
    const contender = peer.workload(this.#workload.name, this.#files);
    const result = await this.#resultOf((path) => contender.sample(path));
    return { sample: () => contender.sample(), result, firstSeconds: contender.last.firstSeconds };
  }

  #scratch(name, bytes) {
    return scratchFile(`${this.#workload.name}-${name}`.replaceAll(/[^\w.]+/g, '-'), bytes);
  }

  async #resultOf(write) {
    const path = this.#scratch('result.npy', new Uint8Array());
    await write(path);
    return this.#gy.fromNpy(readFileSync(path)).data;
  }
}

/** The norm of the difference, over the norm of `expected`. */
function relativeDistance(actual, expected) {
  if (actual.length !== expected.length) return Infinity;
  let [difference, size] = [0, 0];
  for (let index = 0; index < expected.length; index++) {
    difference += (actual[index] - expected[index]) ** 2;
    size += expected[index] ** 2;
  }
  return Math.sqrt(difference / size);
}

export function checkAgreement(workload, gyre, peer, rival, tolerance) {
  const distance = relativeDistance(gyre.result, rival.result);
  if (!(distance <= tolerance)) throw new Error(`${workload}: Gyre and ${peer} differ by ${distance}`);
}

/**
 * Checks that two entrants computed the same, races them, and gives a row for a `Report`.
 * @param {string} workload
 * @param {Entrant} gyre
 * @param {string} peer
 * @param {Entrant} rival
 * @param {{ tolerance: number, target?: number, per?: number, seconds?: number }} options
 */
export async function compare(workload, gyre, peer, rival, { tolerance, target, per, seconds = 1 }) {
  checkAgreement(workload, gyre, peer, rival, tolerance);
  const best = await race({ gyre, rival }, { per, seconds });
  const firstCalls = { firstSeconds: gyre.firstSeconds, peerFirstSeconds: rival.firstSeconds };
  return { workload, seconds: best.gyre, peer, peerSeconds: best.rival, target, ...firstCalls };
}
