// The leaves of trees that callers hand in, and their types.
import * as gy from '../index.js';

export const isComplex = (x: gy.Tensor): boolean => x.dtype.startsWith('complex');
export const isSingle = (x: gy.Tensor): boolean => x.dtype === 'float32' || x.dtype === 'complex64';

/** `tree.map`, for trees whose type is not known here. */
export const mapLeaves = gy.tree.map as (fn: (...leaves: gy.Tensor[]) => unknown, ...trees: unknown[]) => unknown;

/** A float tensor. Numbers and integers become weak. */
export const asFloat = (x: gy.TensorLike): gy.Tensor => gy.div(x, 1);

/** The precision of the first of these trees that has one, as plain numbers have none. */
export function precisionOf(...trees: unknown[]): 'float32' | 'float64' {
  return trees.some((_, last) => isSingle(gy.tree.ravel(trees.slice(0, last + 1))[0])) ? 'float32' : 'float64';
}

/** Gives `action()`, with `context` before the message of any error. */
export function naming<T>(context: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof gy.GyreError ? new gy.GyreError(error.code, `${context}; ${error.message}`) : error;
  }
}
