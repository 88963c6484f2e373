// Ops that rearrange a tensor or change its type.
import type { DType } from '../tensor/dtype.js';
import type { Shape, Size, Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { Axes, DTypeOptions } from './types.js';

interface PadOptions {
  /** As in NumPy. The default is `'constant'`. */
  mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  /** What `'constant'` pads with; by default 0. */
  constantValues?: TensorLike;
}

/** Zeros with the shape and type of `x`. */
export const zerosLike: (x: TensorLike, options?: DTypeOptions) => Tensor = op('zerosLike');

/** Ones with the shape and type of `x`. */
export const onesLike: (x: TensorLike, options?: DTypeOptions) => Tensor = op('onesLike');

/** The same elements in another shape. One size may be -1, for whatever is left. */
export const reshape: (x: TensorLike, shape: Shape) => Tensor = op('reshape');

/** `x` with its axes in the given order; by default, reversed. */
export const transpose: (x: TensorLike, axes?: readonly number[]) => Tensor = op('transpose');

/** `x`, repeated along new axes and those of size 1 to fill `shape`. */
export const broadcastTo: (x: TensorLike, shape: Shape) => Tensor = op('broadcastTo');

/** `x` with a new axis of size 1 at each `axis`. */
export const expandDims: (x: TensorLike, axis: Axes) => Tensor = op('expandDims');

/** `x` without the given axes of size 1; by default, without all of them. */
export const squeeze: (x: TensorLike, axis?: Axes | { axis?: Axes }) => Tensor = op('squeeze');

/** `x` with more elements at the ends of its axes: one width for all, `[before, after]`, or such a pair for each axis. */
export const pad: (
  x: TensorLike,
  widths: Shape | readonly (readonly Size[])[],
  options?: PadOptions,
) => Tensor = op('pad');

/** `x` in reverse along the given axes; by default, along all. */
export const flip: (x: TensorLike, axis?: Axes | { axis?: Axes }) => Tensor = op('flip');

/** `x` moved round by `shift` places; with no `axis`, as if it were flat. */
export const roll: (x: TensorLike, shift: TensorLike, options?: { axis?: Axes }) => Tensor = op('roll');

/** `x` as another type. Floats become integers by cutting off the fraction. */
export const astype: (x: TensorLike, dtype: DType) => Tensor = op('astype');

/** The size of an axis, as an `int32` scalar that ops accept as a size. */
export const dim: (x: TensorLike, axis: number) => Tensor = op('dim');
