// A search along a line for a point that meets the strong Wolfe conditions.
import * as gy from '../index.js';
import { allOf } from './progress.js';
import { scalarLike, type VectorFunction } from './unknowns.js';

export type Point = Record<'x' | 'value' | 'gradient', gy.Tensor>;

/** The objective and its slope, `t` steps along the line. */
type Sample = Record<'t' | 'value' | 'slope', gy.Tensor>;

const [DECREASE, CURVATURE, MOST_TRIALS] = [1e-4, 0.9, 40];

/**
 * Where to look next. The line descends at `low`, and has a minimum or ends before `high`, which is at first infinitely
 * far.
 */
function nextTrial(start: Sample, low: Sample, high: Sample, noise: gy.Tensor): gy.Tensor {
  const flattening = low.slope.sub(start.slope).maximum(0);
  const further = low.t.mul(start.slope.abs().div(flattening).clip(2, 10));

  // The minimum of the cubic through both ends. If their values differ only by noise, that of the parabola with their
  // slopes.
  const [width, rise] = [high.t.sub(low.t), high.value.sub(low.value)];
  const [a, b] = [low.slope, high.slope];
  const bend = a.add(b).sub(rise.div(width).mul(3));
  const root = bend.square().sub(a.mul(b)).sqrt();
  const cubic = root.add(bend).sub(a).div(root.mul(2).add(b).sub(a));
  const fraction = gy.where(rise.abs().greater(noise), cubic, a.div(a.sub(b)));
  const between = low.t.add(width.mul(fraction.nanToNum({ nan: 0.2 }).clip(0.05, 0.9)));
  return gy.where(high.t.isFinite(), between, further);
}

/**
 * Gives the best `point` that it found, and whether that has `moved`. Values that differ by no more than `noise` count
 * as equal, which leaves the slopes to decide (Hager and Zhang, 2005). NaN counts as too far. `jump` is how much higher
 * than the start the nearest rejected value was.
 */
export function lineSearch(f: VectorFunction, from: Point, direction: gy.Tensor, noise: gy.Tensor) {
  const [zero, one, nan, infinity] = [0, 1, NaN, Infinity].map((number) => scalarLike(from.x, number));
  const start = { t: zero, value: from.value, slope: from.gradient.dot(direction) };
  const at = (t: gy.Tensor) => from.x.add(direction.mul(t));
  const { point, low, high, isDone } = gy.whileLoop(
    ({ t, low, high, trials, isDone }) => {
      const hasRoom = high.t.isInf().logicalOr(at(t).sub(at(low.t)).abs().greater(0).any());
      return allOf(isDone.logicalNot(), trials.less(MOST_TRIALS), hasRoom);
    },
    ({ t, ...before }) => {
      const x = at(t);
      const [value, gradient] = gy.valueAndGrad(f)(x);
      const sample = { t, value, slope: gradient.dot(direction) };
      const decreases = value.lessEqual(start.value.add(t.mul(start.slope).mul(DECREASE)));
      const isLow = allOf(
        value.isFinite(),
        sample.slope.isFinite(),
        x.isFinite().all(),
        decreases.logicalOr(value.sub(start.value).abs().lessEqual(noise)),
        value.lessEqual(before.low.value.add(noise)),
      );
      const isDone = isLow.logicalAnd(sample.slope.abs().lessEqual(start.slope.abs().mul(CURVATURE)));
      const { point, low, high } = gy.cond(
        isDone.logicalOr(isLow.logicalAnd(sample.slope.less(0))),
        () => ({ point: { x, value, gradient }, low: sample, high: before.high }),
        () => ({ point: before.point, low: before.low, high: sample }),
      );
      return { t: nextTrial(start, low, high, noise), point, low, high, trials: before.trials.add(1), isDone };
    },
    {
      t: one,
      point: from,
      low: start,
      high: { t: infinity, value: nan, slope: nan },
      trials: gy.astype(0, 'int32'),
      isDone: false,
    },
  );
  // A line that still falls as steeply after all the trials has no minimum.
  const moved = isDone.logicalOr(high.t.isFinite().logicalAnd(low.value.less(start.value.sub(noise))));
  return { point, moved, jump: high.value.sub(start.value).nanToNum({ posinf: 0, neginf: 0 }) };
}
