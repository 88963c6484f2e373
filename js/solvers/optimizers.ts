// Rules for one step of stochastic descent. The loop around them is the caller's.
import * as gy from '../index.js';
import { checkOptions, fraction, nonNegative, type Scalar } from './options.js';
import { isSingle } from './unknowns.js';

/** The state of {@link sgd} for the parameters `P`. */
export interface SgdState<P> {
  /** The sum of the gradients so far, each decayed by `momentum` at every step. */
  velocity: gy.Tensors<P>;
}

/** The state of {@link adam} for the parameters `P`. */
export interface AdamState<P> {
  /** An `int32` scalar: the steps so far. */
  count: gy.Tensor;
  /** The running mean of the gradients. */
  mean: gy.Tensors<P>;
  /** The running mean of their squared magnitudes. */
  meanSquare: gy.Tensors<P>;
}

interface States<P> {
  sgd: SgdState<P>;
  adam: AdamState<P>;
}

/** Its state is a tree, so it can be carried by a loop, or be an argument and a result of a compiled function. */
export interface Optimizer<Name extends keyof States<unknown>> {
  /** The state before the first step. */
  init<P>(params: P): States<P>[Name];
  /** The parameters and the state after one step down `grads`, which is a tree like `params`. */
  step<P>(params: P, grads: NoInfer<gy.Like<P>>, state: NoInfer<States<P>[Name]>): [params: gy.Tensors<P>, state: States<P>[Name]];
}

/** The settings of {@link sgd}. */
export interface SgdOptions {
  /** The learning rate. By default, 0.001. */
  rate?: Scalar;
  /** The part of the velocity that each step keeps. By default, 0. */
  momentum?: Scalar;
}

/** The settings of {@link adam}. */
export interface AdamOptions {
  /** The learning rate. By default, 0.001. */
  rate?: Scalar;
  /** The decay of the mean of the gradients. By default, 0.9. */
  b1?: Scalar;
  /** The decay of the mean of their squares. By default, 0.999. */
  b2?: Scalar;
  /** Added to the root of that mean, before dividing by it. By default, 1e-8. */
  eps?: Scalar;
}

const mapLeaves = gy.tree.map as (fn: (...leaves: gy.Leaf[]) => gy.Tensor, ...trees: unknown[]) => never;

/** A setting or a gradient, narrowed so that it does not widen `leaf`. */
function narrowed(x: gy.TensorLike, leaf: gy.Leaf): gy.TensorLike {
  if (typeof x === 'number' || !isSingle(gy.zerosLike(leaf))) return x;
  return gy.astype(x, gy.zerosLike(x).dtype.startsWith('complex') ? 'complex64' : 'float32');
}

/** `keep * old + take * fresh`, in the precision of `old`. */
const blend = (old: gy.Leaf, keep: Scalar, fresh: gy.Leaf, take: Scalar): gy.Tensor =>
  gy.mul(old, narrowed(keep, old)).add(gy.mul(narrowed(fresh, old), narrowed(take, old)));

const zerosFor = (leaf: gy.Leaf): gy.Tensor => gy.zerosLike(gy.div(leaf, 1));

/** A gradient of another shape would broadcast, and change the shape of its parameter. */
function checkGradients(name: string, params: unknown, grads: unknown): void {
  mapLeaves(
    (param, grad) => {
      const [wanted, given] = [param, grad].map((leaf) => gy.zerosLike(leaf).shape.map((size) => (typeof size === 'number' ? size : '?')));
      const fits = wanted.length === given.length && wanted.every((size, axis) => size === given[axis] || size === '?' || given[axis] === '?');
      if (!fits) throw new gy.GyreError('shape', `${name}: a parameter of shape [${wanted.join(', ')}] has a gradient of shape [${given.join(', ')}]`);
      return param as gy.Tensor;
    },
    params,
    grads,
  );
}

/** Gradient descent with momentum, as in Optax and PyTorch: `velocity = momentum * velocity + grads`, `params -= rate * velocity`. */
export function sgd(options: SgdOptions = {}): Optimizer<'sgd'> {
  checkOptions('sgd', options, { rate: nonNegative, momentum: fraction });
  const { rate = 1e-3, momentum = 0 } = options;
  return {
    init: (params) => ({ velocity: mapLeaves(zerosFor, params) }),
    step(params, grads, state) {
      checkGradients('sgd', params, grads);
      const velocity = mapLeaves((old, grad) => blend(old, momentum, grad, 1), state.velocity, grads);
      return [mapLeaves((param, each) => gy.sub(param, gy.mul(each, narrowed(rate, each))), params, velocity), { velocity }];
    },
  };
}

/** Adam (Kingma and Ba, 2015), with the corrections for bias. */
export function adam(options: AdamOptions = {}): Optimizer<'adam'> {
  checkOptions('adam', options, { rate: nonNegative, b1: fraction, b2: fraction, eps: nonNegative });
  const { rate = 1e-3, b1 = 0.9, b2 = 0.999, eps = 1e-8 } = options;
  return {
    init: (params) => ({
      count: gy.astype(0, 'int32'),
      mean: mapLeaves(zerosFor, params),
      meanSquare: mapLeaves((param) => zerosFor(param).real(), params),
    }),
    step(params, grads, state) {
      checkGradients('adam', params, grads);
      const count = gy.add(state.count, 1);
      const mean = mapLeaves((old, grad) => blend(old, b1, grad, gy.sub(1, b1)), state.mean, grads);
      const meanSquare = mapLeaves((old, grad) => blend(old, b2, gy.abs(grad).square(), gy.sub(1, b2)), state.meanSquare, grads);
      const [meanWeight, squareWeight] = [b1, b2].map((decay) => gy.sub(1, gy.pow(decay, count)));
      const move = (param: gy.Leaf, first: gy.Leaf, second: gy.Leaf) => {
        const spread = gy.div(second, narrowed(squareWeight, second)).sqrt().add(narrowed(eps, second));
        return gy.sub(param, gy.mul(first, narrowed(gy.div(rate, meanWeight), first)).div(spread));
      };
      return [mapLeaves(move, params, mean, meanSquare), { count, mean, meanSquare }];
    },
  };
}
