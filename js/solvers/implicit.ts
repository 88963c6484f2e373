// The derivative of an answer, from the equation that it satisfies.
import * as gy from '../index.js';
import { linearTrips, type Method, solveInCycles } from './krylov.js';
import { goalOf, type Outcome } from './progress.js';
import { scalarLike, type VectorFunction } from './unknowns.js';

/** Gives the `x` with `matvec(x) = b`. */
export type LinearSolve = (matvec: VectorFunction, b: gy.Tensor) => gy.Tensor;

type Rule = (x: gy.Tensor, other: gy.Tensor) => gy.Tensor;

/** `x`, with the derivative of `other`, which is computed only if a derivative needs it. */
const withDerivativeOf: Rule = gy.customJvp(
  (x: gy.Tensor, _other: gy.Tensor) => x,
  ([x, other], [, tangent]) => [withDerivativeOf(x, other), tangent],
);

/** `x`, with its derivative scaled by a `factor` that is 1 or NaN. Reverse mode keeps a zero cotangent zero. */
export const withFactor: Rule = gy.customJvp(
  (x: gy.Tensor, _factor: gy.Tensor) => x,
  ([x, given], [tangent]) => {
    const factor = scalarLike(x, gy.stopGradient(given));
    // Unlike a plain product, a tangent of `mul` is zero for zero. The constant term is for forward mode, as reverse
    // mode drops it.
    const [, scaled] = gy.jvp((y) => y.mul(factor), [x], [tangent]);
    return [withFactor(x, given), scaled.add(factor.sub(1))];
  },
);

/** `x`, with a derivative of NaN if the solver has not converged, unless the cotangent is zero. */
export const withNanUnless = (converged: gy.Tensor, x: gy.Tensor): gy.Tensor =>
  withFactor(x, gy.where(converged, 1, NaN));

/** `x`, held still by a first derivative. Higher derivatives follow it. */
const heldAtFirstOrder = gy.customJvp(
  (x: gy.Tensor) => x,
  ([x]) => [x, null],
);

/** What a derivative's own solve gives: zero for zero whatever the matrix holds, and otherwise NaN if it has failed. */
export const trusted = (b: gy.Tensor, x: gy.Tensor, isSolved: gy.Tensor): gy.Tensor =>
  gy.where(b.equal(0).all(), 0, gy.where(isSolved, x, NaN));

export const densely: LinearSolve = (matvec, b) => {
  const matrix = gy.jacfwd(matvec)(gy.zerosLike(b));
  const solveWith = (a: gy.Tensor) => (_: unknown, y: gy.Tensor) => {
    const x = gy.solve(a, y);
    return trusted(y, x, x.isFinite().all());
  };
  return gy.customLinearSolve((x) => matrix.matmul(x), b, solveWith(matrix), {
    transposeSolve: solveWith(matrix.transpose()),
  });
};

/**
 * Solves with `small` for up to `most` unknowns, and with `large` for more. An open size chooses when the plan is made.
 */
export function bySize(most: number, small: LinearSolve, large: LinearSolve): LinearSolve {
  return (matvec, b) => {
    const size: gy.Size = b.size;
    if (typeof size === 'number') return (size <= most ? small : large)(matvec, b);
    // The branch that is not taken must have valid shapes too, so it gets no unknowns.
    const isSmall = gy.lessEqual(size, most);
    const kept = gy.mul(size, isSmall.astype('int32'));
    const [cut, restore] = [(v: gy.Tensor) => v.slice(0, kept), (v: gy.Tensor) => v.pad([0, gy.sub(size, kept)])];
    return gy.cond(
      isSmall,
      () => restore(small((v) => cut(matvec(restore(v))), cut(b))),
      () => large(matvec, b),
    );
  };
}

/** Solves densely for up to `most` unknowns, and by `method` for more. */
export function denselyOr(most: number, method: Method, { symmetric = false } = {}): LinearSolve {
  const solve = (matvec: VectorFunction, b: gy.Tensor) => {
    const { x, converged } = solveInCycles(method, matvec, b, goalOf({ vector: b }, {}, linearTrips(b)));
    return trusted(b, x, converged);
  };
  const options = symmetric ? { symmetric } : { transposeSolve: solve };
  return bySize(most, densely, (matvec, b) => gy.customLinearSolve(matvec, b, solve, options));
}

/** What `search` gives. No derivative enters it, as it is the side result of a solver. */
export function withoutDerivatives<R>(search: () => R): R {
  const same = (x: gy.Tensor) => x;
  return gy.customRoot(same, 0, (_, x) => [x, search()], { hasAux: true })[1] as R;
}

/**
 * A problem whose answer makes `equation` zero. `model` is the caller's own function, from which the equation is made.
 */
interface Problem {
  equation: VectorFunction;
  model?: VectorFunction;
  /** It must be fit to transpose. */
  tangentSolve: LinearSolve;
}

/**
 * The outcome's `x`, with the derivative that the implicit function theorem gives it. After a failure, NaN must reach
 * all that the model captures, and zero must stay zero. So the cotangent is sent through the model, at a point where
 * that is likely finite.
 */
export function implicitly(
  { x, error, converged }: Outcome,
  { equation, model = equation, tangentSolve }: Problem,
): gy.Tensor {
  const found = (_: unknown, answer: gy.Tensor) => answer;
  const wholeModel = () => gy.zerosLike(x).add(model(gy.where(error.isFinite(), x, 1)).sum());
  const answer = gy.cond(
    converged,
    () => gy.customRoot(equation, x, found, { tangentSolve }),
    () => gy.customRoot(wholeModel, x, found, { tangentSolve: (_, y) => y }),
  );
  return withNanUnless(converged, answer);
}

/**
 * The outcome's `value`, with its derivative. At a minimum, moving `x` changes nothing at first order, so that needs no
 * solve.
 */
export function leastValue(
  objective: VectorFunction,
  x: gy.Tensor,
  outcome: Outcome & { value: gy.Tensor },
): gy.Tensor {
  const moving = gy.cond(
    outcome.converged,
    () => objective(heldAtFirstOrder(x)),
    () => x.sum(),
  );
  return withDerivativeOf(gy.where(outcome.error.isFinite(), outcome.value, NaN), moving);
}
