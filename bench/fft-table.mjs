// What the FFT benchmarks of the two targets share. Every time in their tables is that of one transform.
import { checkAgreement, Entrants, race, Report } from './harness/index.mjs';
import { describeShape, fftLoop } from './workloads/fft.mjs';

/** Each of up to a thousand round trips adds its rounding errors. */
const TOLERANCE = 1e-3;
/** Natively FFTW's planning takes most of the time, so the races are as short as they can be. */
const RACE_SECONDS = { wasm: 0.5, native: 0 };
const SMOOTH_LENGTHS = [1000, 44_100];
const SMOOTH_COST = 1.6;
const PRIMES = [1009, 4093, 65_537];
const PRIME_COST = 7;

export const powersOfTwo = (first, last) =>
  Array.from({ length: Math.log2(last / first) + 1 }, (_, power) => first * 2 ** power);

function nearestPowerOfTwo(length) {
  const below = 2 ** Math.floor(Math.log2(length));
  return length - below <= 2 * below - length ? below : 2 * below;
}

export class FftTable extends Report {
  #gy;
  #side;

  /** @param {'wasm' | 'native'} side */
  constructor(gy, side) {
    super(`fft-${side}`);
    this.#gy = gy;
    this.#side = side;
  }

  /** Gyre, in a graph loop. */
  async enter(sizes, options = {}) {
    const workload = fftLoop(this.#gy, sizes);
    const loop = await new Entrants(this.#gy, workload)[this.#side]({ seconds: 0.05, ...options });
    return { workload, result: loop.result, sample: async () => (await loop.sample()) / workload.per };
  }

  /**
   * Adds a row for each peer, and gives the best times by name.
   * @param {Record<string, import('./harness/entrants.mjs').Entrant>} peers
   * @param {Record<string, number | undefined>} [targets]
   */
  async against(gyre, peers, targets = {}) {
    const { name } = gyre.workload;
    for (const [peer, rival] of Object.entries(peers)) checkAgreement(name, gyre, peer, rival, TOLERANCE);
    const best = await race({ gyre, ...peers }, { seconds: RACE_SECONDS[this.#side] });
    for (const peer of Object.keys(peers)) {
      this.add({ workload: name, seconds: best.gyre, peer, peerSeconds: best[peer], target: targets[peer] });
    }
    gyre.workload.run.dispose();
    return best;
  }

  /** Lengths that are not powers of two, against Gyre's own time at the nearest that is. */
  async addAwkwardLengths() {
    const work = (length) => length * Math.log2(length);
    for (const length of [...SMOOTH_LENGTHS, ...PRIMES]) {
      const nearest = nearestPowerOfTwo(length);
      const [awkward, easy] = [await this.enter({ shape: [length] }), await this.enter({ shape: [nearest] })];
      const best = await race({ awkward, easy }, { seconds: RACE_SECONDS[this.#side] });
      const smooth = SMOOTH_LENGTHS.includes(length);
      this.add({
        workload: awkward.workload.name,
        seconds: best.awkward,
        peer: `Gyre at ${describeShape([nearest])}${smooth ? ', per n log n' : ''}`,
        peerSeconds: best.easy * (smooth ? work(length) / work(nearest) : 1),
        limit: smooth ? SMOOTH_COST : PRIME_COST,
      });
    }
  }
}
