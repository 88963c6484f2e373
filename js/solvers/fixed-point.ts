// Fixed points, by Anderson acceleration (Walker and Ni, 2011).
import * as gy from '../index.js';
import { denselyOr, implicitly, withoutDerivatives } from './implicit.js';
import { minimalResiduals } from './krylov.js';
import { callback, checkOptions, given } from './options.js';
import { afterRejection, afterStep, type Goal, goalOf, goesOn, noProgress, outcomeOf } from './progress.js';
import { type Solution, SOLVER_CHECKS, type SolverOptions, unlessFading } from './progress.js';
import { epsilonOf, inOneGraph, largest, lengthUpTo, Unknowns, type VectorFunction } from './unknowns.js';

/** The steps that are remembered. The compiler writes out a system of this size in the loop's own code. */
const MEMORY = 6;

/**
 * The rows of `residualChanges` and `imageChanges` say how the last steps changed f(x) − x and f(x). A trip tries f(x),
 * less the mix of those that best cancels the residual. If that is much worse they are forgotten, and a plain step is
 * halved until finite.
 */
function anderson(residualOf: VectorFunction, x0: gy.Tensor, goal: Goal) {
  const rows = lengthUpTo(x0, MEMORY);
  const noChanges = gy.zeros([rows, x0.size], { dtype: x0.dtype });
  const forgotten = { residualChanges: noChanges, imageChanges: noChanges, remembered: gy.astype(0, 'int32') };
  const ridge = gy.eye(rows, { dtype: x0.dtype }).mul(4 * epsilonOf(x0));
  const { x, progress } = gy.whileLoop(
    ({ progress }) => goesOn(progress, goal, { failures: 50, patience: Infinity }),
    (before) => {
      const { residualChanges, imageChanges, remembered, progress } = before;
      const mix = gy.solve(
        residualChanges.matmul(residualChanges.transpose()).add(ridge),
        residualChanges.matmul(before.residual),
      );
      const step = before.residual.mul(gy.pow(0.5, progress.failures.sub(1).maximum(0))).sub(mix.matmul(imageChanges));
      const x = before.x.add(step);
      const residual = residualOf(x);
      const bound = gy.where(remembered.greater(0), before.residual.norm().mul(2), Infinity);
      const accept = () => {
        const change = residual.sub(before.residual);
        // Scaling by the step as well keeps a change that is only rounding from causing a leap.
        const scale = gy.hypot(change.norm(), step.norm());
        const isNew = progress.trips.greaterEqual(0).logicalAnd(scale.greater(0));
        const [row, divisor] = [remembered.mod(rows), gy.where(isNew, scale, Infinity)];
        return {
          x,
          residual,
          residualChanges: residualChanges.update(row, change.div(divisor)),
          imageChanges: imageChanges.update(row, change.add(step).div(divisor)),
          remembered: remembered.add(isNew.astype('int32')),
          progress: afterStep(progress, { from: before.x, to: x, error: largest(residual) }, goal),
        };
      };
      return gy.cond(residual.norm().less(bound), accept, () => ({
        ...before,
        ...forgotten,
        progress: afterRejection(progress),
      }));
    },
    { x: x0, residual: gy.zerosLike(x0), ...forgotten, progress: noProgress(x0) },
  );
  const outcome = outcomeOf(x, progress, goal);
  return goal.hasTol ? outcome : unlessFading(outcome, residualOf);
}

/**
 * An `x` with `f(x) = x`, by Anderson acceleration from `x0`. `tol` bounds the largest entry of `f(x) − x`. A trip is
 * one call of `f`; by default there are at most 10,000.
 *
 * Derivatives reach whatever `f` captures, by the implicit function theorem. Above 128 unknowns they form no matrix.
 */
export function fixedPoint<const T>(
  f: NoInfer<(x: gy.Tensors<T>) => gy.Like<T>>,
  x0: T,
  options: SolverOptions = {},
): Solution<T> {
  callback('fixedPoint: f', f);
  checkOptions('fixedPoint', options, SOLVER_CHECKS);
  return inOneGraph(given('fixedPoint: x0', x0), (start) => {
    const unknowns = new Unknowns<T>(start, f);
    const image = unknowns.onVectors('fixedPoint: the result of f', f);
    const equation = (x: gy.Tensor) => image(x).sub(x);
    const goal = goalOf(unknowns, options, 10_000);
    const outcome = withoutDerivatives(() => anderson(equation, unknowns.vector, goal));
    const x = implicitly(outcome, { equation, tangentSolve: denselyOr(128, minimalResiduals(40)) });
    return { x: unknowns.toTree(x), converged: outcome.converged, trips: outcome.trips };
  });
}
