// Minima, by L-BFGS (Nocedal and Wright, Numerical Optimization, chapter 7).
import * as gy from '../index.js';
import { denselyOr, implicitly, leastValue, withoutDerivatives } from './implicit.js';
import { conjugateGradients } from './krylov.js';
import { lineSearch, type Point } from './line-search.js';
import { callback, checkOptions, given } from './options.js';
import { afterRejection, afterStep, type Goal, goalOf, goesOn, noProgress, outcomeOf } from './progress.js';
import { allowingForRounding, type Minimum, SOLVER_CHECKS, type SolverOptions, unlessFading } from './progress.js';
import {
  asFloats,
  epsilonOf,
  inOneGraph,
  isComplex,
  largest,
  nonzero,
  scalarLike,
  Unknowns,
  type VectorFunction,
} from './unknowns.js';

const MEMORY = 10;

/**
 * The last steps and the changes of the gradient over them, in rings of which `count` rows have been written.
 * `curvatures` has their products, and `scale` estimates the inverse Hessian in all other directions.
 */
type History = Record<'steps' | 'changes' | 'curvatures' | 'count' | 'scale', gy.Tensor>;

/** The estimate of the inverse Hessian, times the gradient. With no history, a vector of length 1. */
function twoLoops({ steps, changes, curvatures, count, scale }: History, gradient: gy.Tensor): gy.Tensor {
  const known = count.minimum(MEMORY);
  const [rest, weights] = gy.forLoop(
    known,
    (age, [rest, weights]) => {
      const row = count.sub(1).sub(age).mod(MEMORY);
      const weight = steps.take(row).dot(rest).div(curvatures.take(row));
      return [rest.sub(changes.take(row).mul(weight)), weights.update(row, weight)];
    },
    [gradient, gy.zerosLike(curvatures)],
  );
  return gy.forLoop(
    known,
    (i, product) => {
      const row = count.sub(known).add(i).mod(MEMORY);
      const overlap = changes.take(row).dot(product).div(curvatures.take(row));
      return product.add(steps.take(row).mul(weights.take(row).sub(overlap)));
    },
    gy.where(count.greater(0), rest.mul(scale), rest.div(nonzero(gradient.norm()))),
  );
}

function remember(history: History, from: Point, to: Point): History {
  const [step, change] = [to.x.sub(from.x), to.gradient.sub(from.gradient)];
  const [curvature, row] = [step.dot(change), history.count.mod(MEMORY)];
  const scale = curvature.div(change.norm()).div(change.norm());
  const longer = () => ({
    steps: history.steps.update(row, step),
    changes: history.changes.update(row, change),
    curvatures: history.curvatures.update(row, curvature),
    count: history.count.add(1),
    scale,
  });
  return gy.cond(scale.greater(0).logicalAnd(scale.isFinite()), longer, () => history);
}

/**
 * A search that fails has measured the noise in `f`, and the next allows for it. If that fails too, the history is
 * dropped.
 */
function lbfgs(f: VectorFunction, x0: gy.Tensor, goal: Goal) {
  const { dtype } = x0;
  const [zero, rows] = [scalarLike(x0, 0), gy.zeros([MEMORY, x0.size], { dtype })];
  const { point, progress, firstGradient } = gy.whileLoop(
    ({ progress }) => goesOn(progress, goal, { failures: 3, patience: progress.trips.floorDiv(2).add(50) }),
    (before) => {
      const { point: from, history, progress } = before;
      const magnitude = from.value.abs().nanToNum({ posinf: 0 });
      const noise = before.noise.maximum(magnitude.mul(64 * epsilonOf(x0)));
      const { point, moved, jump } = lineSearch(f, from, twoLoops(history, from.gradient).neg(), noise);
      const descends = point.value.less(from.value.sub(noise));
      const next = gy.cond(
        moved,
        () => ({
          point,
          history: remember(history, from, point),
          noise: gy.where(descends, 0, before.noise),
          progress: afterStep(progress, { from: from.x, to: point.x, error: largest(point.gradient), descends }, goal),
        }),
        () => ({
          point: from,
          history: { ...history, count: gy.where(progress.failures.equal(0), history.count, 0) },
          noise: noise.maximum(jump.mul(4)),
          progress: afterRejection(progress),
        }),
      );
      return { ...next, firstGradient: gy.where(progress.trips.less(0), point.gradient, before.firstGradient) };
    },
    {
      // With these, the first search accepts the start itself. So `f` is in the plan only once.
      point: { x: x0, value: scalarLike(x0, Infinity), gradient: gy.zerosLike(x0) },
      history: {
        steps: rows,
        changes: rows,
        curvatures: gy.zeros([MEMORY], { dtype }),
        count: gy.astype(0, 'int32'),
        scale: zero,
      },
      noise: zero,
      progress: noProgress(x0),
      firstGradient: gy.zerosLike(x0),
    },
  );
  // Rounding keeps the gradient of a large objective large. So by default, after a stall, each entry need only be small
  // beside its first size and beside the value.
  const scales = firstGradient.abs().minimum(point.value.abs().div(point.x.abs().maximum(1)));
  const stalled = progress.trips.less(goal.maxTrips).logicalAnd(progress.error.isFinite());
  const error = gy.where(stalled, largest(point.gradient.div(scales.maximum(1))), progress.error);
  const outcome = { ...outcomeOf(point.x, goal.hasTol ? progress : { ...progress, error }, goal), value: point.value };
  const gradient = gy.grad(f);
  return goal.hasTol ? outcome : unlessFading(allowingForRounding(outcome, gradient), gradient);
}

/**
 * A local minimum of `f`, which gives a real scalar, by L-BFGS from `x0`. `tol` bounds the largest entry of the
 * gradient. A trip is one line search; by default there are at most 15,000.
 *
 * Derivatives reach whatever `f` captures, by the implicit function theorem on ∇f = 0. Above 128 unknowns they form no
 * matrix.
 */
export function minimize<const T>(
  f: NoInfer<(x: gy.Tensors<T>) => gy.Leaf>,
  x0: T,
  options: SolverOptions = {},
): Minimum<T> {
  callback('minimize: f', f);
  checkOptions('minimize', options, SOLVER_CHECKS);
  return inOneGraph(given('minimize: x0', x0), (start) => {
    const unknowns = new Unknowns<T>(start, f);
    const objective = (x: gy.Tensor) => realScalar(f(unknowns.toTree(x))).astype(x.dtype);
    const goal = goalOf(unknowns, options, 15_000);
    const outcome = withoutDerivatives(() => lbfgs(objective, unknowns.vector, goal));
    const tangentSolve = denselyOr(128, conjugateGradients(), { symmetric: true });
    const x = implicitly(outcome, { equation: gy.grad(objective), model: objective, tangentSolve });
    return {
      x: unknowns.toTree(x),
      value: leastValue(objective, x, outcome),
      converged: outcome.converged,
      trips: outcome.trips,
    };
  });
}

function realScalar(result: gy.Leaf): gy.Tensor {
  const [leaf] = gy.tree.leaves(result);
  const value = leaf !== undefined && leaf === result ? asFloats(leaf) : undefined;
  if (value?.ndim === 0 && !isComplex(value)) return value;
  const found = value === undefined ? 'a tree or nothing' : `a ${value.dtype} tensor of rank ${value.ndim}`;
  throw new gy.GyreError(value?.ndim ? 'shape' : 'type', `minimize: f must give one real scalar, not ${found}`);
}
