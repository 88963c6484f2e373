// Timing that holds up on a busy machine: short samples, taken in turns, of which the fastest counts.

/**
 * Something to time. `sample` does a short stretch of work and gives the seconds that one call took.
 * @typedef {{ sample: () => number | Promise<number> }} Contender
 */

const SAMPLE_SECONDS = 0.001;
const SLICE_SECONDS = 0.05;
const MINIMUM_ROUNDS = 3;

const now = () => performance.now() / 1000;

/**
 * A function in this process. If it returns a promise, the wait is part of its time.
 * @param {() => unknown} call
 * @returns {Contender}
 */
export function inProcess(call) {
  let repeats = 1;
  async function timeBatch() {
    const start = now();
    for (let repeat = 0; repeat < repeats; repeat++) {
      const result = call();
      if (result instanceof Promise) await result;
    }
    const seconds = now() - start;
    const perCall = seconds / repeats;
    if (seconds < SAMPLE_SECONDS) repeats *= 2;
    return { perCall, longEnough: seconds >= SAMPLE_SECONDS };
  }
  return {
    async sample() {
      const deadline = now() + SLICE_SECONDS;
      let best = Infinity;
      while (best === Infinity || now() < deadline) {
        const { perCall, longEnough } = await timeBatch();
        if (longEnough) best = Math.min(best, perCall);
      }
      return best;
    },
  };
}

/**
 * Samples the contenders in turns, so that a change in the machine's load meets them all alike.
 * @template {string} Name
 * @param {Record<Name, Contender>} contenders
 * @param {{ seconds?: number, per?: number }} [options] The time to spend on each contender, and the units of
 *   work (trips, say) in one call.
 * @returns {Promise<Record<Name, number>>} The best seconds per unit of each.
 */
export async function race(contenders, { seconds = 0.5, per = 1 } = {}) {
  const names = /** @type {Name[]} */ (Object.keys(contenders));
  const best = /** @type {Record<Name, number>} */ ({});
  // The first round, in which peers start and compile, does not use up the time.
  for (const name of names) best[name] = (await contenders[name].sample()) / per;
  const deadline = now() + seconds * names.length;
  for (let round = 0; round < MINIMUM_ROUNDS || now() < deadline; round++) {
    for (const name of names) best[name] = Math.min(best[name], (await contenders[name].sample()) / per);
  }
  return best;
}
