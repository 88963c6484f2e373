// When a solver stops, and whether it has then converged.
import * as gy from '../index.js';
import { count, nonNegative, type Scalar } from './options.js';
import { epsilonOf, isSingle, largest, scalarLike, type VectorFunction } from './unknowns.js';

const ROUNDINGS = 16;
const OUTWARD = Float64Array.of(1, 1.01, 1.1, 2, 4, 8, 16, 32, 64, 128, 256);

/** The settings that all solvers of equations, and both minimisers, have. */
export interface SolverOptions {
  /**
   * The error to reach, as each solver measures it. By default a solver aims at 1e-9, and has converged at 1e-6 if it
   * gets no further. In single precision, those are 1e-5 and 1e-3.
   */
  tol?: Scalar;
  /** The solver stops after this many trips. That is no error: see `converged`. */
  maxTrips?: Scalar;
}

export const SOLVER_CHECKS = { tol: nonNegative, maxTrips: count };

/** What a solver gives for the unknown `T`. */
export interface Solution<T> {
  /** The answer, or the last iterate if there is none. */
  x: gy.Tensors<T>;
  /** A `bool` scalar. If it is false, derivatives are NaN unless their cotangent is zero. */
  converged: gy.Tensor;
  /** An `int32` scalar: the trips that were made. */
  trips: gy.Tensor;
}

/** What a minimiser gives for the unknown `T`. */
export interface Minimum<T> extends Solution<T> {
  /** The objective at `x`. */
  value: gy.Tensor;
}

/** A solver goes on until its error is `aim`, and has converged if it ends at `enough`. */
export interface Goal {
  aim: gy.Tensor;
  enough: gy.Tensor;
  maxTrips: Scalar;
  /** The caller gave `tol`, so the tests that stand in for one do not apply. */
  hasTol: boolean;
}

export function goalOf(
  { vector, isSingle: single = isSingle(vector) }: { vector: gy.Tensor; isSingle?: boolean },
  { tol, maxTrips }: SolverOptions,
  defaultTrips: Scalar,
): Goal {
  return {
    aim: scalarLike(vector, tol ?? (single ? 1e-5 : 1e-9)),
    enough: scalarLike(vector, tol ?? (single ? 1e-3 : 1e-6)),
    maxTrips: maxTrips ?? defaultTrips,
    hasTol: tol !== undefined,
  };
}

/** The part of a loop's state that all nonlinear solvers have. Their first trip, number −1, evaluates the start. */
export type Progress = Record<'trips' | 'error' | 'leastError' | 'idle' | 'failures' | 'stride' | 'drift', gy.Tensor>;

export function noProgress(x: gy.Tensor): Progress {
  const [zero, infinity] = [gy.astype(0, 'int32'), scalarLike(x, Infinity)];
  return {
    trips: zero.sub(1),
    error: infinity,
    leastError: infinity,
    idle: zero,
    failures: zero,
    stride: infinity,
    drift: zero,
  };
}

/** A step that is taken. `descends` says that an objective fell by more than its noise. */
interface Step {
  from: gy.Tensor;
  to: gy.Tensor;
  error: gy.Tensor;
  descends?: gy.Tensor;
}

/**
 * `idle` counts the trips since anything improved. `drift` counts recent outward steps that did not shrink, although
 * the error was small: so it is on the way to infinity, for the root of exp(x) or the minimum of −log(x).
 */
export function afterStep(before: Progress, { from, to, error, descends }: Step, goal: Goal): Progress {
  const stride = to.sub(from).norm();
  const grows = to.abs().sub(from.abs()).greater(to.abs().mul(1e-3).maximum(stride.div(2).div(gy.sqrt(to.size))));
  const outward = grows.logicalAnd(to.abs().greater(to.norm().mul(1e-6))).any();
  const drifts = allOf(stride.greater(before.stride.mul(0.95)), outward, error.lessEqual(goal.enough));
  return {
    trips: before.trips.add(1),
    error,
    leastError: error.minimum(before.leastError),
    idle: gy.where(error.less(before.leastError).logicalOr(descends ?? false), 0, before.idle.add(1)),
    failures: gy.zerosLike(before.failures),
    stride: gy.where(before.trips.less(0), Infinity, stride),
    drift: gy.where(drifts, before.drift.add(1), before.drift.sub(2).maximum(0)),
  };
}

/** `failures` counts the rejected steps in a row. */
export function afterRejection(before: Progress): Progress {
  return { ...before, trips: before.trips.add(1), idle: before.idle.add(1), failures: before.failures.add(1) };
}

export const allOf = (...conditions: gy.Tensor[]): gy.Tensor => conditions.reduce((all, next) => all.logicalAnd(next));

/** Whether to make another trip. `patience` is the most idle trips while the error is not yet small enough. */
export function goesOn(progress: Progress, goal: Goal, limits: { failures: number; patience: Scalar }): gy.Tensor {
  const { trips, error, idle, failures, drift } = progress;
  const isWorthIt = allOf(
    error.isFinite(),
    error.greater(gy.where(drift.greater(0), 0, goal.aim)),
    trips.less(goal.maxTrips),
    idle.less(limits.patience),
    idle.less(10).logicalOr(error.greater(goal.enough)),
    failures.less(limits.failures),
    drift.less(20),
  );
  return trips.less(0).logicalOr(isWorthIt);
}

/** Where a nonlinear solver has ended. */
export type Outcome = Record<'x' | 'error' | 'converged' | 'trips', gy.Tensor>;

export function outcomeOf(x: gy.Tensor, { error, trips, drift }: Progress, goal: Goal): Outcome {
  const isBounded = drift.less(5).logicalAnd(x.mul(1000).isFinite().all());
  return { x, error, trips, converged: allOf(error.lessEqual(goal.enough), error.isFinite(), isBounded) };
}

/**
 * With no `tol`, large numbers must not count as a failure. So a search has also converged if each entry of `equation` is
 * no more than a few roundings of `x` could make it. The slopes come from far longer moves, which a jump does not pass.
 */
export function allowingForRounding<T extends Outcome>(outcome: T, equation: VectorFunction): T {
  const { x, error, converged } = outcome;
  const move = Math.sqrt(epsilonOf(x));
  const isRounding = () => {
    // The first point is `x` itself. The others move its entries in patterns that no symmetry is likely to cancel.
    const moves = gy.arange(4).expandDims(1).mul(gy.arange(x.size).add(1).square()).sin().sign().mul(move);
    const values = gy.scan((none, row) => [none, equation(x.add(x.mul(row)))], null, moves)[1];
    const change = values.sub(values.get(0)).abs().max({ axis: 0 });
    return values.get(0).abs().lessEqual(change.mul(ROUNDINGS * move)).logicalAnd(change.isFinite()).all();
  };
  const isOpen = converged.logicalNot().logicalAnd(error.isFinite());
  return { ...outcome, converged: gy.cond(isOpen, isRounding, () => converged) };
}

/**
 * With no `tol`, a small error is no success if `equation` only fades away further out, as softplus(x) does. It is tried
 * at multiples of `x`, while it falls. One that drops to zero by 1.1 x has a true edge, as a hinge has. Doubling is
 * exact, so the gradient of an objective that ignores scale falls too slowly, whatever its noise.
 */
export function unlessFading<T extends Outcome>(outcome: T, equation: VectorFunction): T {
  const { x, converged } = outcome;
  const nearUnderflow = isSingle(x) ? 1e-30 : 1e-250;
  const { falls } = gy.whileLoop(
    ({ probe, falls }) => falls.logicalAnd(probe.less(OUTWARD.length)),
    ({ probe, last }) => {
      const factor = scalarLike(x, gy.take(OUTWARD, probe));
      const error = largest(equation(x.mul(factor)));
      const isNoEdge = error.greater(0).logicalOr(last.less(nearUnderflow));
      const falls = gy.where(factor.less(2), error.lessEqual(last).logicalAnd(isNoEdge), error.lessEqual(last.div(2.5)));
      return { probe: probe.add(1), last: error, falls };
    },
    { probe: gy.astype(0, 'int32'), last: scalarLike(x, Infinity), falls: converged },
  );
  return { ...outcome, converged: converged.logicalAnd(falls.logicalNot()) };
}
