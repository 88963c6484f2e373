// Whole matrices of derivatives.
import type { Tensor } from '../tensor/tensor.js';
import { flatten, unflatten } from '../tree/structure.js';
import type { Arguments, MapLeaves, Tensors } from '../tree/types.js';
import {
  type ArgumentNumbers,
  type AuxOptions,
  differentiate,
  type Gradients,
  type GradOptions,
  type TrackedCall,
} from './arguments.js';

/** A tree like the result `R`, with the derivatives by arguments `N` of the parameters `A` at each leaf. */
export type Jacobian<R, A extends readonly unknown[], N> = MapLeaves<R, Gradients<A, N>>;

function jacobianOf(op: string, { trace, result, xs, structure }: TrackedCall, forward: boolean): unknown {
  const flat = flatten(op, result, 'result');
  const blocks = trace.builder.jacobian(op, trace.values(op, flat), xs, forward);
  const rows = flat.leaves.map(() => trace.tree({ structure }, blocks.splice(0, xs.length)));
  return unflatten(flat.structure, rows);
}

/**
 * The derivatives of every entry of a real function's result by every entry of its argument: a tensor with the
 * axes of the one and then of the other. Forward mode, which suits few inputs.
 */
export function jacfwd<A extends Tensor[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<R, A, N>>;
/** The same for a function of trees. */
export function jacfwd<A extends unknown[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<R, A, N>>;
/** With `hasAux`, `fn` gives `[result, aux]`, and `aux` is handed back beside the derivatives. */
export function jacfwd<A extends Tensor[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<R, A, N>, Tensors<X>]>;
/** The same for a function of trees. */
export function jacfwd<A extends unknown[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<R, A, N>, Tensors<X>]>;
export function jacfwd(fn: unknown, options: GradOptions | AuxOptions = {}): unknown {
  return differentiate('jacfwd', fn, options, (call) => jacobianOf('jacfwd', call, true));
}

/** As {@link jacfwd}, in reverse mode, which suits few outputs. */
export function jacrev<A extends Tensor[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<R, A, N>>;
/** The same for a function of trees. */
export function jacrev<A extends unknown[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<R, A, N>>;
/** With `hasAux`, `fn` gives `[result, aux]`, and `aux` is handed back beside the derivatives. */
export function jacrev<A extends Tensor[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<R, A, N>, Tensors<X>]>;
/** The same for a function of trees. */
export function jacrev<A extends unknown[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<R, A, N>, Tensors<X>]>;
export function jacrev(fn: unknown, options: GradOptions | AuxOptions = {}): unknown {
  return differentiate('jacrev', fn, options, (call) => jacobianOf('jacrev', call, false));
}

/** The second derivatives of a real function: {@link jacfwd} of {@link jacrev}. */
export function hessian<A extends Tensor[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<Jacobian<R, A, N>, A, N>>;
/** The same for a function of trees. */
export function hessian<A extends unknown[], const R, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => R,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Jacobian<Jacobian<R, A, N>, A, N>>;
/** With `hasAux`, `fn` gives `[result, aux]`, and `aux` is handed back beside the derivatives. */
export function hessian<A extends Tensor[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<Jacobian<R, A, N>, A, N>, Tensors<X>]>;
/** The same for a function of trees. */
export function hessian<A extends unknown[], const R, const X, const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => readonly [R, X],
  options: AuxOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Jacobian<Jacobian<R, A, N>, A, N>, Tensors<X>]>;
export function hessian(fn: unknown, options: GradOptions | AuxOptions = {}): unknown {
  return differentiate('hessian', fn, options, (call) =>
    jacobianOf('hessian', { ...call, result: jacobianOf('hessian', call, false) }, true),
  );
}
