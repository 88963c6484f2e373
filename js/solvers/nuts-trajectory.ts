// One transition of the No-U-Turn sampler (Hoffman and Gelman, 2014), which draws from its trajectory by weight
// (Betancourt, 2017). Momenta are standard normal: the mass is in `stride`, which has a step size for each coordinate.
import * as gy from '../index.js';

/** A place, with the log density and its gradient there. */
export interface Place {
  x: gy.Tensor;
  value: gy.Tensor;
  gradient: gy.Tensor;
}

export type Density = (x: gy.Tensor) => Place;

interface Particle {
  place: Place;
  momentum: gy.Tensor;
}

/** The momenta at the ends of a stretch of trajectory, and the sum of all its momenta. */
type Stretch = Record<'first' | 'last' | 'sum', gy.Tensor>;

/** A trajectory diverges where its energy has risen by this much. */
const MOST_ENERGY_ERROR = 1000;

export const zero = (): gy.Tensor => gy.astype(0, 'int32');

export function choose<T>(pred: gy.Tensor, ifTrue: T, ifFalse: T): T {
  return gy.cond(pred, () => ifTrue, () => ifFalse as gy.Like<T>) as T;
}

export function leapfrog(density: Density, { place, momentum }: Particle, stride: gy.Tensor): Particle {
  const halfway = momentum.add(place.gradient.mul(stride.div(2)));
  const next = density(place.x.add(halfway.mul(stride)));
  return { place: next, momentum: halfway.add(next.gradient.mul(stride.div(2))) };
}

/** The energy that was lost from `start` to `end`, or -Infinity if anything there is not finite. */
export function logWeightOf(end: Particle, start: Particle): gy.Tensor {
  const kinetic = ({ momentum }: Particle) => momentum.square().sum().div(2);
  const lost = end.place.value.sub(start.place.value).add(kinetic(start).sub(kinetic(end))).astype(end.momentum.dtype);
  return gy.where(lost.isFinite().logicalAnd(end.place.x.isFinite().all()), lost, -Infinity);
}

/**
 * Joins two stretches, and says whether they make a U-turn. Each is also tried with just one point of the other, since a
 * trajectory that has come full circle looks straight from its ends.
 */
function join(a: Stretch, b: Stretch): { stretch: Stretch; hasTurned: gy.Tensor } {
  const progress = (first: gy.Tensor, last: gy.Tensor, sum: gy.Tensor) => first.dot(sum).minimum(last.dot(sum));
  const sum = a.sum.add(b.sum);
  const least = progress(a.first, b.last, sum)
    .minimum(progress(a.first, b.first, a.sum.add(b.first)))
    .minimum(progress(a.last, b.last, b.sum.add(a.last)));
  return { stretch: { first: a.first, last: b.last, sum }, hasTurned: least.lessEqual(0) };
}

const pointAt = ({ momentum }: Particle): Stretch => ({ first: momentum, last: momentum, sum: momentum });

/** Draws the place that follows `place`. `acceptance` is the mean of min(1, weight) over the trajectory. */
export function transition(density: Density, place: Place, stride: gy.Tensor, maxDepth: number, key: gy.Tensor) {
  const { dtype, size } = place.x;
  const [momentumKey, drawKey, treeKey] = gy.random.split(key, 3);
  const start = { place, momentum: gy.random.normal(momentumKey, [size], { dtype }) };
  const uniform = (from: gy.Tensor, i: gy.Tensor, shape: number[]) =>
    gy.random.uniform(gy.random.foldIn(from, i), shape, { dtype });

  /**
   * Makes `length` steps, a power of two, unless they diverge or turn first. Stretches of equal length are joined as a
   * binary counter carries: row k of `waiting` has the stretch of 2ᵏ steps that waits for its partner.
   */
  const extend = (from: Particle, signedStride: gy.Tensor, length: gy.Tensor) =>
    gy.whileLoop(
      ({ steps, hasTurned, hasDiverged }) => steps.less(length).logicalAnd(hasTurned.logicalOr(hasDiverged).logicalNot()),
      ({ tip, waiting, draw, logWeight, accepted, steps }) => {
        const next = leapfrog(density, tip, signedStride);
        const own = logWeightOf(next, start);
        const total = gy.logaddexp(logWeight, own);
        const { level, stretch, hasTurned } = gy.whileLoop(
          ({ level, hasTurned }) => steps.rightShift(level).bitwiseAnd(1).equal(1).logicalAnd(hasTurned.logicalNot()),
          ({ level, stretch }) => ({ level: level.add(1), ...join(gy.tree.map((rows) => rows.get(level), waiting), stretch) }),
          { level: zero(), stretch: pointAt(next), hasTurned: false },
        );
        return {
          tip: next,
          stretch,
          waiting: gy.tree.map((rows, row) => rows.set(level, row), waiting, stretch),
          draw: choose(uniform(drawKey, length.add(steps), []).less(own.sub(total).exp()), next.place, draw),
          logWeight: total,
          accepted: accepted.add(own.minimum(0).exp()),
          steps: steps.add(1),
          hasTurned,
          hasDiverged: own.less(-MOST_ENERGY_ERROR),
        };
      },
      {
        tip: from,
        stretch: pointAt(from),
        waiting: gy.tree.map(() => gy.zeros([maxDepth, size], { dtype }), pointAt(from)),
        draw: from.place,
        logWeight: -Infinity,
        accepted: 0,
        steps: zero(),
        hasTurned: false,
        hasDiverged: false,
      },
    );

  // The trajectory doubles forwards or backwards in time. `tip` is the end that grew last, and `sign` its direction.
  const { draw, accepted, steps, hasDiverged } = gy.whileLoop(
    ({ steps, hasEnded }) => steps.less(2 ** maxDepth - 1).logicalAnd(hasEnded.logicalNot()),
    (tree) => {
      const [coin, chance] = uniform(treeKey, tree.steps, [2]);
      const [tip, tail, sign] = choose(coin.less(0.5), [tree.tip, tree.tail, tree.sign], [tree.tail, tree.tip, tree.sign.neg()]);
      const half = extend(tip, stride.mul(sign), tree.steps.add(1));
      const { stretch, hasTurned } = join({ first: tail.momentum, last: tip.momentum, sum: tree.sum }, half.stretch);
      const isVoid = half.hasTurned.logicalOr(half.hasDiverged);
      // Favouring the new half leaves the distribution as it is, and moves further.
      const isTaken = isVoid.logicalNot().logicalAnd(chance.less(half.logWeight.sub(tree.logWeight).exp()));
      return {
        tip: half.tip,
        tail,
        sign,
        sum: stretch.sum,
        draw: choose(isTaken, half.draw, tree.draw),
        logWeight: gy.logaddexp(tree.logWeight, half.logWeight),
        accepted: tree.accepted.add(half.accepted),
        steps: tree.steps.add(half.steps),
        hasEnded: isVoid.logicalOr(hasTurned),
        hasDiverged: half.hasDiverged,
      };
    },
    {
      tip: start,
      tail: start,
      sign: 1,
      sum: start.momentum,
      draw: place,
      logWeight: 0,
      accepted: 0,
      steps: zero(),
      hasEnded: false,
      hasDiverged: false,
    },
  );
  return { place: draw, acceptance: accepted.div(steps), steps, hasDiverged };
}
