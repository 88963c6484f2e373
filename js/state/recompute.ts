// Bringing recorded tensors up to date with the variables behind them.
import { checkOptions, isArray, wrongKind } from '../check.js';
import type { CoreSource } from '../core/bindings.js';
import { ConcreteTensor } from '../tensor/concrete.js';
import { asConcrete } from '../tensor/create.js';
import { Operand, type TensorLike } from '../tensor/tensor.js';
import { currentTrace, requireTrace, type Trace } from '../trace/trace.js';
import { flatten, unflatten } from '../tree/structure.js';
import type { Tensors } from '../tree/types.js';
import { Variable } from './variable.js';

/** The settings of {@link recompute}. */
export interface RecomputeOptions {
  /** Pairs of a tensor or variable and what to use in its place. */
  replace?: readonly (readonly [from: Operand, to: TensorLike])[];
}

/** A variable stands for its reads; anything else is the value that it is. */
export function sourceIn(trace: Trace, subject: string, source: unknown): CoreSource {
  return source instanceof Variable ? source.handleIn(trace) : trace.value(subject, source);
}

/** Only an object that the function has used can be found in it again. */
export function checkNameable(subject: string, source: unknown): void {
  if (!(source instanceof Operand)) throw wrongKind(subject, 'a tensor or a variable', source);
}

function replacements(trace: Trace, pairs: unknown): CoreSource[][] {
  if (!isArray(pairs)) throw wrongKind('recompute: replace', 'an array of [from, to] pairs', pairs);
  return Array.from(pairs, (pair, index) => {
    const subject = `recompute: replace[${index}]`;
    if (!isArray(pair) || pair.length !== 2) throw wrongKind(subject, 'a [from, to] pair', pair);
    checkNameable(`${subject}[0]`, pair[0]);
    return pair.map((source) => sourceIn(trace, subject, source));
  });
}

/**
 * Inside `compile`: what a tensor, or a tree of them, would be if its whole computation were done here, from
 * the values that the variables hold now. Only what changed is redone, and effects are not repeated. If the
 * answer could be stale, it refuses and says why.
 */
export function recompute<const T>(target: T, options: RecomputeOptions = {}): Tensors<T> {
  const trace = requireTrace('recompute');
  checkOptions('recompute', options, ['replace']);
  const flat = flatten('recompute', target, 'target');
  trace.followsVariables = true;
  const ids = trace.builder.recompute(
    trace.values('recompute', flat),
    replacements(trace, options.replace ?? []),
  );
  return trace.tree(flat, ids) as Tensors<T>;
}

/** The same value, or tree of them, marked so that `recompute` leaves it as it is. */
export function snapshot<const T>(x: T): Tensors<T> {
  const flat = flatten('snapshot', x, 'x');
  const trace = currentTrace();
  const marked = flat.leaves.map((leaf) => {
    if (trace !== undefined) return trace.tensor(trace.builder.snapshot(trace.value('snapshot', leaf)));
    const source = asConcrete('snapshot', leaf);
    const values = leaf instanceof Operand ? source.values : source.data;
    return new ConcreteTensor(source.dtype, source.shape, values, source.weakness);
  });
  return unflatten(flat.structure, marked) as Tensors<T>;
}
