// Roots, by Newton's method with a backtracking search.
import * as gy from '../index.js';
import { bySize, denselyOr, implicitly, withoutDerivatives } from './implicit.js';
import { minimalResiduals, solveInCycles } from './krylov.js';
import { callback, checkOptions } from './options.js';
import { afterRejection, afterStep, allOf, type Goal, goalOf, goesOn, noProgress, outcomeOf } from './progress.js';
import { type Solution, SOLVER_CHECKS, type SolverOptions } from './progress.js';
import { differ, epsilonOf, inOneGraph, largest, realVectorOf, scalarLike, Unknowns, type VectorFunction } from './unknowns.js';

/** Up to this many unknowns the Jacobian is formed. For more, GMRES takes products with it. */
const MOST_DENSE = 4096;
const krylov = minimalResiduals(40);

/** The step that makes the linearised `f` zero. After that has failed, as it does if the Jacobian is singular, a regularised one. */
function newtonStep(f: VectorFunction, x: gy.Tensor, residual: gy.Tensor, hasFailed: gy.Tensor): gy.Tensor {
  const dense = () => {
    const jacobian = gy.jacfwd(f)(x);
    const regularised = () => {
      const scale = jacobian.norm();
      const scaled = jacobian.div(scale);
      const ridge = gy.eye(x.size, { dtype: x.dtype }).mul(Math.sqrt(epsilonOf(x)));
      return gy.solve(scaled.transpose().matmul(scaled).add(ridge), residual.matmul(scaled)).div(scale);
    };
    return gy.cond(hasFailed, regularised, () => gy.solve(jacobian, residual));
  };
  const roughly = goalOf({ vector: x }, { tol: 1e-3 }, 2000);
  return bySize(x, MOST_DENSE, dense, () => solveInCycles(krylov, (v) => gy.jvp(f, [x], [v])[1], residual, roughly).x).neg();
}

/** Halves the step until the residual's norm falls. A step starts no longer than 1,000 times `x`. */
function backtrack(f: VectorFunction, start: gy.Tensor, size: gy.Tensor, step: gy.Tensor) {
  const longest = largest(start).maximum(1).mul(1000).div(largest(step)).minimum(1);
  return gy.whileLoop(
    ({ length, falls }) => allOf(falls.logicalNot(), length.greater(longest.mul(1e-12)), start.add(step.mul(length)).notEqual(start).any()),
    ({ length }) => {
      const x = start.add(step.mul(length));
      const residual = f(x);
      const falls = residual.norm().less(size.mul(gy.sub(1, length.mul(1e-4))));
      return { x, residual, falls: falls.logicalAnd(x.isFinite().all()), length: length.div(2) };
    },
    { x: start, residual: gy.zerosLike(start), falls: false, length: longest },
  );
}

function newton(f: VectorFunction, x0: gy.Tensor, goal: Goal) {
  const first = f(x0);
  const error = gy.where(x0.isFinite().all(), largest(first), scalarLike(x0, NaN));
  const { x, progress } = gy.whileLoop(
    ({ progress }) => goesOn(progress, goal, { failures: 2, patience: Infinity }),
    (before) => {
      const step = newtonStep(f, before.x, before.residual, before.progress.failures.greater(0));
      const { x, residual, falls } = backtrack(f, before.x, before.residual.norm(), step);
      return gy.cond(
        falls,
        () => ({ x, residual, progress: afterStep(before.progress, { from: before.x, to: x, error: largest(residual) }, goal) }),
        () => ({ ...before, progress: afterRejection(before.progress) }),
      );
    },
    { x: x0, residual: first, progress: afterStep(noProgress(x0), { from: x0, to: x0, error }, goal) },
  );
  return outcomeOf(x, progress, goal);
}

/**
 * An `x` at which `f` is zero, by damped Newton steps from `x0`. `f` gives any tree with as many entries as `x`, and `tol` bounds
 * the largest of them. A trip is one Jacobian; by default there are at most 200. Above 4,096 unknowns no matrix is formed.
 *
 * Derivatives reach whatever `f` captures, by the implicit function theorem.
 */
export function root<const T>(f: NoInfer<(x: gy.Tensors<T>) => unknown>, x0: T, options: SolverOptions = {}): Solution<T> {
  callback('root: f', f);
  checkOptions('root', options, SOLVER_CHECKS);
  return inOneGraph(x0, (start) => {
    const unknowns = new Unknowns<T>(start, f);
    const equation = (x: gy.Tensor) => {
      const residual = realVectorOf(f(unknowns.toTree(x)));
      if (differ(residual.size, x.size))
        throw new gy.GyreError('shape', `root: f gives ${residual.size} real numbers for ${x.size} unknown; use leastSquares if they must differ`);
      return residual.astype(x.dtype).reshape(x.shape);
    };
    const outcome = withoutDerivatives(() => newton(equation, unknowns.vector, goalOf(unknowns, options, 200)));
    const x = implicitly(outcome, { equation, tangentSolve: denselyOr(MOST_DENSE, krylov) });
    return { x: unknowns.toTree(x), converged: outcome.converged, trips: outcome.trips };
  });
}
