// One workload, run by Gyre's two targets and by its peers on the same inputs.
import { readFileSync } from 'node:fs';

import { nativeGraph, runNatively, scratchFile } from './processes.mjs';
import { inProcess, race } from './timing.mjs';

/**
 * A contender that has made its first call, and a warm sample straight after it in the same process. A
 * machine's speed drifts over seconds, so later samples may all be slower than a first call at a good moment.
 * @typedef {object} Entrant
 * @property {() => number | Promise<number>} sample
 * @property {ArrayLike<number>} result
 * @property {number} [firstSeconds]
 * @property {number} [warmSeconds] A whole call in that warm sample.
 * @property {number} [per] What `sample` has divided a call's time by, if anything.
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
  const { sample } = inProcess(call);
  return { sample, result: numbersOf(returned), firstSeconds, warmSeconds: await sample() };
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
    const warmSeconds = contender.sample();
    return {
      sample: () => contender.sample(),
      result: await this.#resultOf((path) => runNatively(graph, this.#files, path)),
      firstSeconds: contender.last.planSeconds + contender.last.firstSeconds,
      warmSeconds,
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
    const { firstSeconds, seconds: warmSeconds } = contender.last;
    return { sample: () => contender.sample(), result, firstSeconds, warmSeconds };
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
export function relativeDistance(actual, expected) {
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
 * Races any number of entrants, and gives the times of each. A first call does all that a warm one does, so
 * while it is the faster, every warm sample must have been disturbed, and the race goes on.
 * @template {string} Name
 * @param {Record<Name, Entrant>} entrants
 * @param {{ per?: number, seconds?: number, overtime?: number }} options
 * @returns {Promise<Record<Name, { seconds: number, firstSeconds?: number, isDisturbed: boolean }>>}
 */
export async function raceEntrants(entrants, { per = 1, seconds = 1, overtime }) {
  const timesOf = ({ firstSeconds, warmSeconds = Infinity, per: divisor = 1 }, sampled) => {
    const call = Math.min(warmSeconds, sampled * divisor);
    return { seconds: call / divisor / per, firstSeconds, isDisturbed: call > firstSeconds };
  };
  const allTimes = (best) => Object.keys(best).map((name) => [name, timesOf(entrants[name], best[name])]);
  const isDisturbed = (best) => allTimes(best).some(([, times]) => times.isDisturbed);
  return Object.fromEntries(allTimes(await race(entrants, { seconds, isDisturbed, overtime })));
}

/**
 * Races two entrants, and gives a row for a `Report`.
 * @param {string} workload
 * @param {Entrant} gyre
 * @param {string} peer
 * @param {Entrant} rival
 * @param {{ target?: number, limit?: number, per?: number, seconds?: number, overtime?: number }} options
 * @returns {Promise<import('./report.mjs').Row>}
 */
export async function raceForRow(workload, gyre, peer, rival, { target, limit, ...options }) {
  const { own, other } = await raceEntrants({ own: gyre, other: rival }, options);
  return {
    workload,
    seconds: own.seconds,
    peer,
    peerSeconds: other.seconds,
    target,
    limit,
    firstSeconds: own.firstSeconds,
    peerFirstSeconds: other.firstSeconds,
    slowerWhenWarm: [...(own.isDisturbed ? ['Gyre'] : []), ...(other.isDisturbed ? [peer] : [])],
  };
}

/** `raceForRow`, once the two are seen to have computed the same, within `options.tolerance`. */
export async function compare(workload, gyre, peer, rival, options) {
  checkAgreement(workload, gyre, peer, rival, options.tolerance);
  return raceForRow(workload, gyre, peer, rival, options);
}
