// The signatures and options that several ops share.
import type { DType } from '../tensor/dtype.js';
import type { Size, Tensor, TensorLike } from '../tensor/tensor.js';

/** An op of one tensor. */
export type Unary = (x: TensorLike) => Tensor;

/** An op of two tensors. */
export type Binary = (a: TensorLike, b: TensorLike) => Tensor;

/** One axis or several. Negative ones count from the end. */
export type Axes = number | readonly number[];

/** The option of ops that make a tensor. */
export interface DTypeOptions {
  /** The type of the result. */
  dtype?: DType;
}

/** The option of ops that work along one axis. */
export interface AxisOptions {
  /** Negative axes count from the end. */
  axis?: number;
}

/** The options of reductions. */
export interface ReduceOptions<A = Axes> {
  /** What to reduce over; by default, everything. */
  axis?: A | null;
  /** Leaves each reduced axis in place, with a size of 1. */
  keepdims?: boolean;
}

/** Which direction of a transform is scaled, as in NumPy. The default is `'backward'`. */
export type Norm = 'backward' | 'ortho' | 'forward';

/** The options of transforms along one axis. */
export interface FftOptions {
  /** The length of the transform: the input is cropped or padded with zeros to fit. */
  n?: Size;
  /** By default, the last. */
  axis?: number;
  /** Which direction is scaled. */
  norm?: Norm;
}

/** The options of transforms along several axes. */
export interface FftnOptions {
  /** The length of the transform along each of `axes`. */
  s?: readonly Size[];
  /** The axes to transform. */
  axes?: readonly number[];
  /** Which direction is scaled. */
  norm?: Norm;
}

/** The windows that are known by name. */
export type WindowName = 'hann' | 'hamming' | 'blackman' | 'rect';

/** The options of `stft` and `istft`. */
export interface StftOptions {
  /** The length of a frame. */
  nFft?: Size;
  /** The step between frames; by default `nFft / 4`. */
  hop?: Size;
  /** A periodic window by name, `'hann'` by default, or a vector. */
  window?: WindowName | TensorLike;
  /** Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is true. */
  center?: boolean;
}
