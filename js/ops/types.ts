// The types that the generated declarations share, and one that they cannot express.
import type { Tensor, TensorLike } from '../tensor/tensor.js';
import type { WindowName } from './generated/options.js';

/** An op of one tensor. */
export type Unary = (x: TensorLike) => Tensor;

/** An op of two tensors. */
export type Binary = (a: TensorLike, b: TensorLike) => Tensor;

/** One axis or several. Negative ones count from the end. */
export type Axes = number | readonly number[];

/** The options of reductions. */
export interface ReduceOptions<A = Axes> {
  /** What to reduce over; by default, everything. */
  axis?: A | null;
  /** Leaves each reduced axis in place, with a size of 1. */
  keepdims?: boolean;
}

/** One item of an {@link Index}: whole numbers, a slice such as `'1:-1'`, `'...'`, or `null` for a new axis. */
export type IndexItem = TensorLike | string | null;
/** Python's notation, as in `'1:-1, ::2'`, or an item for each axis. It means what it does in NumPy. */
export type Index = IndexItem | readonly IndexItem[];

/** A window by name. Kaiser's takes its beta, Tukey's its alpha and the Gaussian its standard deviation. */
export type Window = WindowName | readonly [name: 'kaiser' | 'tukey' | 'gaussian', number: TensorLike];
