// Linear systems that are given by a function.
import * as gy from '../index.js';
import { trusted, withFactor } from './implicit.js';
import { conjugateGradients, linearTrips, type Method, minimalResiduals, solveInCycles } from './krylov.js';
import { anything, callback, checkOptions, given, size } from './options.js';
import { goalOf, type Solution, SOLVER_CHECKS, type SolverOptions } from './progress.js';
import { inOneGraph, Unknowns, type VectorFunction } from './unknowns.js';

/** The settings of {@link cg}, for a right-hand side `T`. */
export interface CgOptions<T> extends SolverOptions {
  /** Where to start: a tree like `b`, which gets no gradient. By default, zero. */
  x0?: gy.Like<T>;
  /** Applies an approximate inverse of the matrix. It changes the number of trips, and not the answer. */
  precondition?: (r: gy.Tensors<T>) => gy.Like<T>;
}

/** The settings of {@link gmres}, for a right-hand side `T`. */
export interface GmresOptions<T> extends CgOptions<T> {
  /** The most vectors to keep before starting afresh from the best `x`. By default, 20. */
  restart?: number;
}

const LINEAR_CHECKS = { ...SOLVER_CHECKS, x0: anything, precondition: callback };

/**
 * A vector, and one more unknown that the matrix leaves alone. It is 1 in the caller's system, and so 0 in those that
 * derivatives solve, which start from zero and give NaN if they fail. It comes back as NaN if the caller's fails. The
 * whole stays one linear solve, so it can be transposed.
 */
type Marked = [vector: gy.Tensor, mark: gy.Tensor];

function solveLinear<T>(
  name: 'cg' | 'gmres',
  matvec: (x: gy.Tensors<T>) => gy.Like<T>,
  b: T,
  options: CgOptions<T>,
  methodWith: (precondition?: VectorFunction) => Method,
): Solution<T> {
  callback(`${name}: matvec`, matvec);
  return inOneGraph(given(`${name}: b`, b), (tree) => {
    const unknowns = new Unknowns<T>(tree, matvec, { isLinear: true });
    const goal = goalOf(unknowns, options, linearTrips(unknowns.vector));
    const multiply = unknowns.onVectors(`${name}: the result of matvec`, matvec);
    const x0 = options.x0 === undefined ? undefined : unknowns.toVector(`${name}: x0`, options.x0);
    const precondition =
      options.precondition && unknowns.onVectors(`${name}: the result of precondition`, options.precondition);
    const adjoint = precondition && ((r: gy.Tensor) => gy.vjp(precondition, [r], r)[1][0]);

    const solveWith =
      (method: Method) =>
      (operator: (x: Marked) => Marked, [y, mark]: Marked) => {
        const isCallers = mark.equal(1);
        const start = x0 && gy.where(isCallers, x0, 0);
        const { x, ...status } = solveInCycles(method, (v) => operator([v, mark])[0], y, goal, start);
        const verdict = gy.where(isCallers.logicalAnd(status.converged.logicalNot()), NaN, mark);
        return [[gy.where(isCallers, x, trusted(y, x, status.converged)), verdict], status] as const;
      };
    const [[x, factor], { converged, trips }] = gy.customLinearSolve(
      ([v, mark]) => [multiply(v), mark],
      [unknowns.vector, gy.ones([], { dtype: 'float32' })] as Marked,
      solveWith(methodWith(precondition)),
      name === 'cg'
        ? { hasAux: true, symmetric: true }
        : { hasAux: true, transposeSolve: solveWith(methodWith(adjoint)) },
    );
    return { x: unknowns.toTree(withFactor(x, factor)), converged, trips };
  });
}

/**
 * Solves `matvec(x) = b` by conjugate gradients. `matvec` must be linear, Hermitian and definite, and so must
 * `precondition`. `tol` bounds the true ‖residual‖ / ‖b‖. A trip is one product; by default there are at most 10,000 +
 * 10 n for n unknowns.
 *
 * Derivatives, by `b` and by whatever `matvec` captures, come from further solves with the same settings.
 */
export function cg<const T>(
  matvec: NoInfer<(x: gy.Tensors<T>) => gy.Like<T>>,
  b: T,
  options: NoInfer<CgOptions<T>> = {},
): Solution<T> {
  checkOptions('cg', options, LINEAR_CHECKS);
  return solveLinear('cg', matvec, b, options, conjugateGradients);
}

/**
 * Solves `matvec(x) = b`, for any linear `matvec`, by restarted GMRES. `tol` bounds the true ‖residual‖ / ‖b‖. A trip
 * is one product, and not one restart; by default there are at most 10,000 + 10 n for n unknowns.
 *
 * Derivatives, by `b` and by whatever `matvec` captures, come from further solves with the same settings.
 */
export function gmres<const T>(
  matvec: NoInfer<(x: gy.Tensors<T>) => gy.Like<T>>,
  b: T,
  options: NoInfer<GmresOptions<T>> = {},
): Solution<T> {
  checkOptions('gmres', options, { ...LINEAR_CHECKS, restart: size(1) });
  return solveLinear('gmres', matvec, b, options, (precondition) =>
    minimalResiduals(options.restart ?? 20, precondition),
  );
}
