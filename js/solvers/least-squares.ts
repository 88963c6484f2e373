// Nonlinear least squares, by Levenberg-Marquardt with a trust region (Moré, 1978).
import * as gy from '../index.js';
import { densely, implicitly, leastValue, withoutDerivatives } from './implicit.js';
import { callback, checkOptions, given } from './options.js';
import { afterRejection, afterStep, allOf, type Goal, goalOf, goesOn, noProgress, outcomeOf } from './progress.js';
import { type Minimum, SOLVER_CHECKS, type SolverOptions } from './progress.js';
import {
  epsilonOf,
  inOneGraph,
  largest,
  nonzero,
  realVectorOf,
  scalarLike,
  Unknowns,
  type VectorFunction,
} from './unknowns.js';

/**
 * The linearised problem at `x`. Each unknown is multiplied by its `scale`, the largest of the `norms` that its column has had,
 * so that units do not matter. The scaled Jacobian has the singular values `gains`, the right vectors `axes`, and left
 * vectors on which the residuals have the coordinates `excess`.
 */
type Model = Record<'x' | 'value' | 'gradient' | 'norms' | 'scale' | 'gains' | 'axes' | 'excess', gy.Tensor>;

const halfSquare = (r: gy.Tensor): gy.Tensor => r.dot(r).div(2);

/** The best step of the model that is no longer than about `radius`. Newton's method finds the damping, from below. */
function dampedStep({ gains, excess, axes, scale }: Model, radius: gy.Tensor) {
  const counts = gains.greater(largest(gains).mul(4 * epsilonOf(gains)));
  const inverses = (damping: gy.Tensor) => gy.where(counts, gy.div(1, gains.square().add(damping)), 0);
  const stepFor = (damping: gy.Tensor) => gains.mul(excess).mul(inverses(damping));
  const [damping] = gy.whileLoop(
    ([damping, trips]) => trips.less(30).logicalAnd(stepFor(damping).norm().greater(radius.mul(1.05))),
    ([damping, trips]) => {
      const length = stepFor(damping).norm();
      const slope = stepFor(damping).div(length).square().dot(inverses(damping));
      return [damping.add(length.div(radius).sub(1).div(slope)), trips.add(1)];
    },
    [scalarLike(gains, 0), gy.astype(0, 'int32')],
  );
  const alongAxes = stepFor(damping);
  const removed = gains.mul(alongAxes);
  return {
    step: alongAxes.matmul(axes).div(nonzero(scale)).neg(),
    length: alongAxes.norm(),
    promised: removed.dot(excess.sub(removed.div(2))),
  };
}

function modelAt(
  point: Pick<Model, 'x' | 'value' | 'gradient'>,
  residuals: gy.Tensor,
  jacobian: gy.Tensor,
  oldScale: gy.Tensor,
): Model {
  const norms = jacobian.norm({ axis: 0 });
  // A column that has shrunk by more than this would be lost in the rounding of the others.
  const scale = gy.where(norms.greater(0), oldScale.clip(norms, norms.div(Math.sqrt(epsilonOf(norms)))), oldScale);
  const [left, gains, axes] = gy.svd(jacobian.div(nonzero(scale)));
  // With fewer residuals than unknowns, the other gains are zero.
  const widths = [0, gy.sub(scale.size, gains.size)] as const;
  return {
    ...point,
    norms,
    scale,
    gains: gains.pad(widths),
    axes: axes.pad([widths, [0, 0]]),
    excess: residuals.matmul(left).pad(widths),
  };
}

/**
 * The error when no `tol` is given, which no units change: how far the terms of each entry of the gradient are from
 * cancelling. Those of residuals that are mere noise may not. So it is also enough that the gradient is no more
 * than rounding `x` could cause, or that an undamped step would hardly change `x`; or, unless the trips have run out, that
 * the gradient is small.
 */
function defaultError(model: Model, residuals: gy.Tensor, jacobian: gy.Tensor, { enough }: Goal, isLast: gy.Tensor) {
  const { x, gradient, scale, gains, axes, excess } = model;
  const [slopes, sizes, epsilon] = [jacobian.abs(), x.mul(scale).abs(), epsilonOf(x)];
  const most = nonzero(residuals.abs().matmul(slopes));
  const rounding = slopes.matmul(x.abs().mul(4 * epsilon)).matmul(slopes);
  const isFlat = gradient.abs().lessEqual(most.maximum(gy.where(isLast, 0, 1)).mul(enough).add(rounding)).all();
  const undamped = gy.where(excess.equal(0), 0, excess.div(gains)).matmul(axes);
  const negligible = sizes.mul(enough).add(sizes.norm().mul(100 * epsilon));
  const isNear = undamped.abs().lessEqual(negligible).all();
  return largest(gradient.div(most)).minimum(gy.where(isFlat.logicalOr(isNear), enough, Infinity));
}

/** `ratio` is the decrease that a step of this `length` gave, over that which was promised. */
function nextRadius(radius: gy.Tensor, length: gy.Tensor, ratio: gy.Tensor): gy.Tensor {
  const longer = length.mul(gy.where(ratio.sub(1).abs().less(0.01), 10, 2));
  return gy.where(ratio.less(0.25), length.div(2), gy.where(ratio.greater(0.75), longer, radius));
}

/** A first step may be as long as `x`. If that is zero, it may cancel the residuals. */
function firstRadius({ x, scale, value }: Model): gy.Tensor {
  const [size, misfit] = [x.mul(scale).norm(), value.mul(2).sqrt()];
  return gy.where(size.greater(0), size.maximum(misfit.mul(1e-6)), misfit);
}

function levenbergMarquardt(f: VectorFunction, x0: gy.Tensor, goal: Goal) {
  const [zeros, infinity, epsilon] = [gy.zerosLike(x0), scalarLike(x0, Infinity), epsilonOf(x0)];
  // `jacfwd` with `hasAux` would run a loop in `f` twice: once for the residuals, and once beside their tangents.
  const linearise = (x: gy.Tensor) =>
    gy.vmap((direction) => gy.jvp(f, [x], [direction]), { outAxes: [null, 1] })(gy.eye(x.size, { dtype: x.dtype }));
  const end = gy.whileLoop(
    ({ progress, isStuck }) =>
      goesOn(progress, goal, { failures: 100, patience: 100 }).logicalAnd(isStuck.logicalNot()),
    ({ model, radius, progress }) => {
      const { step, length, promised } = dampedStep(model, radius);
      const x = model.x.add(step);
      const [residuals, jacobian] = linearise(x);
      const [value, gradient] = [halfSquare(residuals), residuals.matmul(jacobian)];
      const size = model.x.mul(model.scale).norm();

      // Where noise could hide the decrease, the gradients at both ends give it. An adaptive solver in `f` makes far
      // more noise than rounding does, so more is allowed for over a short step.
      const rounding = model.value.add(model.value.sqrt().mul(size)).mul(16 * epsilon);
      const decrease = model.value.sub(value);
      const noise = rounding.add(gy.where(length.less(size.mul(0.01)), model.value.mul(1e-3), 0));
      const isHidden = decrease.abs().maximum(promised).less(noise);
      const byGradients = gradient.add(model.gradient).dot(x.sub(model.x)).div(-2);
      const ratio = gy.where(isHidden, byGradients, decrease).div(promised);
      const isFirst = progress.trips.less(0);
      const isFinite = allOf(value.isFinite(), gradient.isFinite().all(), x.isFinite().all());
      const isStuck = length.lessEqual(size.mul(epsilon)).logicalAnd(isFirst.logicalNot());

      const accept = () => {
        const next = modelAt({ x, value, gradient }, residuals, jacobian, model.scale);
        const isLast = progress.trips.add(1).greaterEqual(goal.maxTrips);
        const error = goal.hasTol ? largest(gradient) : defaultError(next, residuals, jacobian, goal, isLast);
        return {
          model: next,
          radius: gy.where(isFirst, firstRadius(next), nextRadius(radius, length, ratio)),
          progress: afterStep(progress, { from: model.x, to: x, error, descends: decrease.greater(rounding) }, goal),
          isStuck,
        };
      };
      const reject = () => ({ model, radius: length.div(4), progress: afterRejection(progress), isStuck });
      return gy.cond(isFinite.logicalAnd(isFirst.logicalOr(ratio.greater(1e-4))), accept, reject);
    },
    {
      // With these, the first step is zero. So `f` is in the plan only once.
      model: {
        x: x0,
        value: infinity,
        gradient: zeros,
        norms: zeros,
        scale: zeros,
        gains: zeros,
        axes: gy.outer(zeros, zeros),
        excess: zeros,
      },
      radius: infinity,
      progress: noProgress(x0),
      isStuck: false,
    },
  );
  // An unknown that leapt outward to where it has no effect is on its way to infinity, as for the residual exp(x) + 1.
  const { x, value, norms, scale } = end.model;
  const hasFaded = norms.less(scale.mul(2 * Math.sqrt(epsilon))).logicalAnd(x.sub(x0).mul(x).greater(0));
  const hasLeft = allOf(hasFaded.any(), value.greater(0), end.progress.stride.greater(x.norm().mul(1e-3)));
  const outcome = outcomeOf(x, end.progress, goal);
  return { ...outcome, converged: outcome.converged.logicalAnd(hasLeft.logicalNot()), value };
}

/**
 * A local minimum of ½‖r‖², which is its `value`, by Levenberg-Marquardt from `x0`. `residuals` gives any tree `r`.
 * `tol` bounds the largest entry of the gradient; by default the test is one that does not depend on units. A trip
 * evaluates the residuals and their dense Jacobian, in forward mode; by default there are at most 2,000.
 *
 * Derivatives reach whatever `residuals` captures, by the implicit function theorem with the full Hessian.
 */
export function leastSquares<const T>(
  residuals: NoInfer<(x: gy.Tensors<T>) => unknown>,
  x0: T,
  options: SolverOptions = {},
): Minimum<T> {
  callback('leastSquares: residuals', residuals);
  checkOptions('leastSquares', options, SOLVER_CHECKS);
  return inOneGraph(given('leastSquares: x0', x0), (start) => {
    const unknowns = new Unknowns<T>(start, residuals);
    const model = (x: gy.Tensor) =>
      realVectorOf(given('leastSquares: the result', residuals(unknowns.toTree(x)))).astype(x.dtype);
    const objective = (x: gy.Tensor) => halfSquare(model(x));
    const goal = goalOf(unknowns, options, 2000);
    const outcome = withoutDerivatives(() => levenbergMarquardt(model, unknowns.vector, goal));
    const x = implicitly(outcome, { equation: gy.grad(objective), model, tangentSolve: densely });
    return {
      x: unknowns.toTree(x),
      value: leastValue(objective, x, outcome),
      converged: outcome.converged,
      trips: outcome.trips,
    };
  });
}
