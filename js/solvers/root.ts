// Roots, by Newton's method with a backtracking search.
import * as gy from '../index.js';
import { bySize, denselyOr, implicitly, type LinearSolve, withoutDerivatives } from './implicit.js';
import { minimalResiduals, solveInCycles } from './krylov.js';
import { callback, checkOptions, given } from './options.js';
import { afterRejection, afterStep, allOf, type Goal, goalOf, goesOn, noProgress, outcomeOf } from './progress.js';
import { allowingForRounding, type Solution, SOLVER_CHECKS, type SolverOptions, unlessFading } from './progress.js';
import {
  differ,
  inOneGraph,
  largest,
  nonzero,
  realVectorOf,
  scalarLike,
  Unknowns,
  type VectorFunction,
} from './unknowns.js';

/** Up to this many unknowns the Jacobian is formed. For more, GMRES takes products with it. */
const MOST_DENSE = 4096;
const krylov = minimalResiduals(40);

/**
 * The step that makes the linearised `f` zero. A `ridge` turns it towards steepest descent, as in Levenberg-Marquardt.
 */
function newtonStep(f: VectorFunction, x: gy.Tensor, residual: gy.Tensor, ridge: gy.Tensor): gy.Tensor {
  const dense: LinearSolve = (matvec, b) => {
    const jacobian = gy.jacfwd(matvec)(b);
    const regularised = () => {
      const scale = nonzero(jacobian.norm({ axis: 0 }));
      const scaled = jacobian.div(scale);
      const identity = gy.eye(b.size, { dtype: x.dtype });
      const normal = scaled.transpose().matmul(scaled).add(identity.mul(ridge));
      const step = gy.solve(normal, b.matmul(scaled)).div(scale);
      // A Jacobian that is zero or infinite points nowhere, as for x² − 2 or √x − 2 at 0. Any direction is worth a try.
      return gy.where(step.norm().greater(0), step, b.norm().maximum(1).neg());
    };
    return gy.cond(ridge.greater(0), regularised, () => gy.solve(jacobian, b));
  };
  const roughly: LinearSolve = (matvec, b) =>
    solveInCycles(krylov, matvec, b, goalOf({ vector: b }, { tol: 1e-3 }, 2000)).x;
  return bySize(MOST_DENSE, dense, roughly)((v) => gy.jvp(f, [x], [v])[1], residual).neg();
}

/**
 * Tries the whole step, and then halves it until the residual's norm falls, from a length of at most 1,000 times
 * `start`.
 */
function backtrack(f: VectorFunction, start: gy.Tensor, size: gy.Tensor, step: gy.Tensor) {
  const longest = largest(start).maximum(1).mul(1000).div(largest(step)).minimum(1);
  const at = (fraction: gy.Tensor) => start.add(step.mul(fraction));
  return gy.whileLoop(
    ({ fraction, falls }) =>
      allOf(falls.logicalNot(), fraction.greater(longest.mul(1e-12)), at(fraction).notEqual(start).any()),
    ({ fraction }) => {
      const x = at(fraction);
      const residual = f(x);
      const bound = size.mul(gy.sub(1, fraction.mul(1e-4)));
      const falls = residual.norm().less(bound).logicalAnd(x.isFinite().all());
      return { x, residual, falls, fraction: gy.where(falls, fraction, fraction.div(2).minimum(longest)) };
    },
    { x: start, residual: gy.zerosLike(start), falls: false, fraction: 1 },
  );
}

/**
 * A step that had to be cut to a small `fraction` shows a Jacobian that is nearly singular. Whole steps take the ridge
 * away again.
 */
function nextRidge(ridge: gy.Tensor, fraction: gy.Tensor): gy.Tensor {
  const lower = gy.where(ridge.greater(1e-8), ridge.div(10), 0);
  return gy.where(fraction.less(0.003), ridge.mul(100).clip(1e-4, 1), gy.where(fraction.less(1), ridge, lower));
}

function newton(f: VectorFunction, x0: gy.Tensor, asked: Goal) {
  const first = f(x0);
  const error = gy.where(x0.isFinite().all(), largest(first), scalarLike(x0, NaN));
  // An equation in small units is small at the start already.
  const goal = asked.hasTol ? asked : { ...asked, aim: asked.aim.mul(error.minimum(1)) };
  const { x, progress } = gy.whileLoop(
    ({ progress }) => goesOn(progress, goal, { failures: 3, patience: Infinity }),
    (before) => {
      const step = newtonStep(f, before.x, before.residual, before.ridge);
      const { x, residual, falls, fraction } = backtrack(f, before.x, before.residual.norm(), step);
      const ridge = nextRidge(before.ridge, gy.where(falls, fraction, 0));
      return gy.cond(
        falls,
        () => ({
          x,
          residual,
          ridge,
          progress: afterStep(before.progress, { from: before.x, to: x, error: largest(residual) }, goal),
        }),
        () => ({ ...before, ridge, progress: afterRejection(before.progress) }),
      );
    },
    {
      x: x0,
      residual: first,
      ridge: scalarLike(x0, 0),
      progress: afterStep(noProgress(x0), { from: x0, to: x0, error }, goal),
    },
  );
  const outcome = outcomeOf(x, progress, goal);
  return goal.hasTol ? outcome : unlessFading(allowingForRounding(outcome, f), f);
}

/**
 * An `x` at which `f` is zero, by damped Newton steps from `x0`. `f` gives any tree with as many entries as `x`, and
 * `tol` bounds the largest of them. A trip is one Jacobian; by default there are at most 200. Above 4,096 unknowns no
 * matrix is formed.
 *
 * Derivatives reach whatever `f` captures, by the implicit function theorem.
 */
export function root<const T>(
  f: NoInfer<(x: gy.Tensors<T>) => unknown>,
  x0: T,
  options: SolverOptions = {},
): Solution<T> {
  callback('root: f', f);
  checkOptions('root', options, SOLVER_CHECKS);
  return inOneGraph(given('root: x0', x0), (start) => {
    const unknowns = new Unknowns<T>(start, f);
    const equation = (x: gy.Tensor) => {
      const residual = realVectorOf(f(unknowns.toTree(x)));
      if (differ(residual.size, x.size))
        throw new gy.GyreError(
          'shape',
          `root: f gives ${residual.size} real numbers for ${x.size} unknown; use leastSquares if they must differ`,
        );
      return residual.astype(x.dtype).reshape(x.shape);
    };
    const goal = goalOf(unknowns, options, 200);
    const outcome = withoutDerivatives(() => newton(equation, unknowns.vector, goal));
    const x = implicitly(outcome, { equation, tangentSolve: denselyOr(MOST_DENSE, krylov) });
    return { x: unknowns.toTree(x), converged: outcome.converged, trips: outcome.trips };
  });
}
