// Gradients of functions, and of recorded tensors.
import { asCallback, asInteger, type Callback, checkOptions, isArray, plural, wrongKind } from '../check.js';
import { GyreError } from '../error.js';
import { checkNameable, sourceIn } from '../state/recompute.js';
import type { Operand, Tensor } from '../tensor/tensor.js';
import { recordOrRun } from '../trace/on-the-spot.js';
import { requireTrace, type Trace } from '../trace/trace.js';
import { countLeaves, type Flat, flatten, flattenArguments, isLeaf, partOf } from '../tree/structure.js';
import type { Arguments, Leaf, Tensors } from '../tree/types.js';

/** The settings of {@link grad} and {@link valueAndGrad}. */
export interface GradOptions<N extends ArgumentNumbers = ArgumentNumbers> {
  /** The argument to differentiate by, 0 by default, or an array of them, which gives an array of gradients. */
  argnums?: N;
}

type ArgumentNumbers = number | readonly number[];

/** The gradients by arguments `N` of the parameters `A`. */
export type Gradients<A extends readonly unknown[], N> = N extends number
  ? Tensors<A[N]>
  : { -readonly [K in keyof N]: Gradients<A, N[K]> };

function chosenArguments(op: string, argnums: readonly number[], count: number): number[] {
  const chosen = argnums.map((index) => {
    if (index >= -count && index < count) return index < 0 ? index + count : index;
    throw new GyreError(
      'value',
      `${op}: argnums names argument ${index}, but the call has ${plural(count, 'argument')}`,
    );
  });
  if (new Set(chosen).size < chosen.length)
    throw new GyreError('value', `${op}: argnums names an argument twice`);
  return chosen;
}

/** Gives the loss, and the gradients by each chosen argument. */
function recordGradients(
  op: string,
  trace: Trace,
  fn: Callback,
  args: Flat,
  count: number,
  chosen: number[],
): [Tensor, unknown[]] {
  const parts = Array.from({ length: count }, (_, index) => partOf(args, index));
  const ids = parts.map((part, index) =>
    chosen.includes(index) ? trace.track(op, part) : trace.arguments(op, part),
  );
  const result = trace.invoke(fn, args, ids.flat());
  if (!isLeaf(result)) throw wrongKind(`${op}: the function's result`, 'one real scalar', result);
  const loss = trace.value(op, result);
  const gradients = trace.builder.gradientOfLoss(
    op,
    loss,
    chosen.flatMap((index) => ids[index]),
  );
  const trees = chosen.map((index) =>
    trace.tree(parts[index], gradients.splice(0, countLeaves(parts[index].structure))),
  );
  return [trace.tensor(loss), trees];
}

function differentiate(
  op: string,
  fn: unknown,
  options: GradOptions,
  pick: (value: Tensor, gradients: unknown) => unknown,
): Callback {
  checkOptions(op, options, ['argnums']);
  const callback = asCallback(`${op}: fn`, fn);
  const { argnums = 0 } = options;
  const indices = (isArray(argnums) ? argnums : [argnums]).map((index) => asInteger(`${op}: argnums`, index));
  return (...args) => {
    const chosen = chosenArguments(op, indices, args.length);
    return recordOrRun(op, flattenArguments(op, args), (trace, flat) => {
      const [value, gradients] = recordGradients(op, trace, callback, flat, args.length, chosen);
      return pick(value, isArray(argnums) ? gradients : gradients[0]);
    });
  };
}

/**
 * The gradient of a function that gives one real scalar, by a tree of its arguments. No loop in it needs a
 * bound on its trips. For complex `z` the gradient is ∂L/∂re + i·∂L/∂im, so `z - rate * g` descends. Outside
 * `compile` each call records `fn` anew, so compile the result to call it often.
 */
export function grad<A extends Tensor[], const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => Leaf,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Gradients<A, N>>;
/** The gradient of a function of trees that gives one real scalar. It is a tree like the argument. */
export function grad<A extends unknown[], const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => Leaf,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => Gradients<A, N>>;
export function grad(fn: unknown, options: GradOptions = {}): unknown {
  return differentiate('grad', fn, options, (_, gradients) => gradients);
}

/** As {@link grad}, but the new function gives `[value, gradients]`, and computes the value once. */
export function valueAndGrad<A extends Tensor[], const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => Leaf,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Tensor, Gradients<A, N>]>;
/** As {@link grad}, for a function of trees, but the new function gives `[value, gradients]`. */
export function valueAndGrad<A extends unknown[], const N extends ArgumentNumbers = 0>(
  fn: (...args: A) => Leaf,
  options?: GradOptions<N>,
): NoInfer<(...args: Arguments<A>) => [Tensor, Gradients<A, N>]>;
export function valueAndGrad(fn: unknown, options: GradOptions = {}): unknown {
  return differentiate('valueAndGrad', fn, options, (value, gradients) => [value, gradients]);
}

/**
 * Inside `compile`: the gradient of a recorded scalar by a tree of tensors or variables, as a tree like it.
 * By a variable, it is the gradient of `recompute(y)` at the value that the variable holds now. It is an
 * error if `y` does not depend on one of them.
 */
export function gradients<const T>(y: Operand, xs: T): Tensors<T> {
  const trace = requireTrace('gradients');
  const flat = flatten('gradients', xs, 'xs');
  const sources = flat.leaves.map((leaf, index) => {
    const subject = `gradients: ${flat.paths[index]}`;
    checkNameable(subject, leaf);
    return sourceIn(trace, subject, leaf);
  });
  trace.followsVariables = true;
  return trace.tree(
    flat,
    trace.builder.gradients(trace.value('gradients: y', y), sources, flat.paths),
  ) as Tensors<T>;
}
