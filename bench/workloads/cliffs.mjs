// Programs in two forms that do the same work, and so should take about the same time.

/**
 * `inGyre` is the form at risk. It is held against `fast`, which is in Gyre too, or against `byHand`.
 * @typedef {object} Comparison
 * @property {string} against What the other form is called.
 * @property {Partial<import('../everyday/index.mjs').Program>} [fast] What differs in that form.
 * @property {number} [work] How many times that form's work this one does; by default 1.
 * @property {number} [limit] The greatest cost for the same work; by default 2.
 * @property {(inputs: object, runFast: Function) => ArrayLike<number>} [expected] The result, from typed arrays,
 *   where it is not the other form's.
 * @typedef {import('../everyday/index.mjs').Program & Comparison} Cliff
 */

const SAMPLES = 48_000;
const SINGLE = { dtype: 'float32' };

/** Four stable sections, each a row of b0, b1, b2, a1 and a2. */
const sectionsOf = (draw) => draw.uniform([4, 5], 0.9, 1).mul(Float32Array.of(0.2, 0.4, 0.2, -0.6, 0.4));

/** One sample through one section, in the transposed direct form. */
function biquad([b0, b1, b2, a1, a2], [first, second], x) {
  const y = b0.mul(x).add(first);
  return [[b1.mul(x).sub(a1.mul(y)).add(second), b2.mul(x).sub(a2.mul(y))], y];
}

function unrolledCascade(gy, sections, signal) {
  const rows = Array.from(sections, (row) => [...row]);
  const trip = (states, x) => {
    const next = [];
    let y = x;
    for (const [index, row] of rows.entries()) [next[index], y] = biquad(row, states[index], y);
    return [next, y];
  };
  return gy.scan(
    trip,
    rows.map(() => [0, 0]),
    signal,
  )[1];
}

const innerScan = {
  name: 'four biquads as an inner scan',
  against: 'unrolled',
  tolerance: 1e-6,
  inputs: (draw) => ({ sections: sectionsOf(draw), signal: draw.normal([SAMPLES]) }),
  inGyre(gy, { sections, signal }) {
    const section = (x, [row, state]) => {
      const [next, y] = biquad(row, state, x);
      return [y, gy.stack(next)];
    };
    const trip = (states, x) => {
      const [y, next] = gy.scan(section, x, [sections, states]);
      return [next, y];
    };
    return gy.scan(trip, gy.zeros([4, 2], SINGLE), signal)[1];
  },
  fast: { inGyre: (gy, { sections, signal }) => unrolledCascade(gy, sections, signal) },
};

const twoChannels = {
  name: 'two channels by vmap',
  against: 'one after the other',
  tolerance: 1e-6,
  inputs: (draw) => ({ sections: sectionsOf(draw), channels: draw.normal([2, SAMPLES]) }),
  inGyre: (gy, { sections, channels }) => gy.vmap((signal) => unrolledCascade(gy, sections, signal))(channels),
  fast: {
    inGyre: (gy, { sections, channels }) =>
      gy.stack(Array.from(channels, (signal) => unrolledCascade(gy, sections, signal))),
  },
};

/** Weights past the 16th are zeros that Gyre cannot see, so every order gives the same answer. */
const filterOfOrder = (order) => (draw) => ({
  forward: draw.uniform([16], -0.5, 0.5).pad([0, order - 16]),
  back: draw.uniform([16], -0.06, 0.06).pad([0, order - 16]),
  signal: draw.normal([SAMPLES]),
});

const longState = {
  name: "a filter's state of 32, for each 16",
  against: 'a state of 16',
  tolerance: 1e-6,
  work: 2,
  inputs: filterOfOrder(32),
  inGyre(gy, { forward, back, signal }) {
    const trip = (state, x) => {
      const y = x.add(state.take(0));
      const shifted = gy.concat([state.slice(1), gy.zeros([1], SINGLE)]);
      return [shifted.add(forward.mul(x)).sub(back.mul(y)), y];
    };
    return gy.scan(trip, forward.zerosLike(), signal)[1];
  },
  fast: { inputs: filterOfOrder(16) },
};

const logisticMap = (gy, x) => x.mul(3.7).mul(gy.sub(1, x));

const withAssert = {
  name: 'a million scalar trips with an assert',
  against: 'without it',
  tolerance: 0,
  inputs: (_, gy) => ({ start: gy.tensor(0.3) }),
  inGyre(gy, { start }) {
    const trip = (_, x) => {
      gy.assert(x.less(1), 'x has escaped');
      return logisticMap(gy, x);
    };
    return gy.forLoop(1_000_000, trip, start);
  },
  fast: { inGyre: (gy, { start }) => gy.forLoop(1_000_000, (_, x) => logisticMap(gy, x), start) },
};

/** Where Van der Pol's oscillator is at time 10, by Heun's method with Euler's for the error. */
function solveAdaptively(gy, damping) {
  const slope = ([x, v]) => gy.stack([v, damping.mul(gy.sub(1, x.square())).mul(v).sub(x)]);
  const trip = ({ time, step, u }) => {
    const h = step.minimum(gy.sub(10, time));
    const k1 = slope(u);
    const k2 = slope(u.add(k1.mul(h)));
    const error = k2.sub(k1).abs().max().mul(h).div(2e-6);
    const isGood = error.lessEqual(1);
    return {
      time: gy.where(isGood, time.add(h), time),
      step: h.mul(gy.div(0.9, error.sqrt()).clip(0.2, 5)),
      u: gy.where(isGood, u.add(k1.add(k2).mul(h.div(2))), u),
    };
  };
  return gy
    .whileLoop(({ time }) => time.less(10), trip, { time: 0, step: 0.01, u: gy.tensor([2, 0]) })
    .u.take(0);
}

const adaptiveGradient = {
  name: 'the gradient of an adaptive solve',
  against: 'the solve',
  tolerance: 1e-4,
  limit: 5,
  inputs: (_, gy) => ({ damping: gy.tensor(1.5) }),
  inGyre: (gy, { damping }) => gy.grad((at) => solveAdaptively(gy, at))(damping),
  fast: { inGyre: (gy, { damping }) => solveAdaptively(gy, damping) },
  expected({ damping: [at] }, solve) {
    const [below, above] = [at - 1e-4, at + 1e-4].map((damping) => solve({ damping }).item());
    return [(above - below) / 2e-4];
  },
};

const ringBuffer = {
  name: 'a delay line by take and update',
  against: 'JavaScript',
  tolerance: 1e-6,
  inputs: (draw) => ({ signal: draw.normal([5 * SAMPLES]) }),
  inGyre(gy, { signal }) {
    const trip = ([ring, place], x) => {
      const y = x.add(ring.take(place).mul(0.5));
      return [[ring.update(place, y), place.add(1).mod(4800)], y];
    };
    return gy.scan(trip, [gy.zeros([4800], SINGLE), gy.tensor(0, { dtype: 'int32' })], signal)[1];
  },
  byHand({ signal }) {
    const [ring, sound] = [new Float32Array(4800), new Float32Array(signal.length)];
    for (let i = 0, place = 0; i < signal.length; i++, place = (place + 1) % 4800) {
      ring[place] = sound[i] = signal[i] + 0.5 * ring[place];
    }
    return sound;
  },
};

const anglesUpTo = (largest) => (draw) => ({ angles: draw.uniform([65_536], -largest, largest) });

const largeAngles = (name) => ({
  name: `float32 ${name} of angles up to 10⁶`,
  against: 'up to 10³',
  tolerance: 1e-6,
  inputs: anglesUpTo(1e6),
  inGyre: (_, { angles }) => angles[name](),
  fast: { inputs: anglesUpTo(1e3) },
  expected: ({ angles }) => angles.map((angle) => Math[name](angle)),
});

/** @type {Cliff[]} */
export const programs = [
  innerScan,
  twoChannels,
  longState,
  withAssert,
  adaptiveGradient,
  ringBuffer,
  largeAngles('sin'),
  largeAngles('cos'),
];
