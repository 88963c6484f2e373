// Ops that take a list of tensors.
import type { Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { AxisOptions } from './types.js';

/** Joins tensors along an axis that they have; by default the first. */
export const concat: (xs: readonly TensorLike[], options?: AxisOptions) => Tensor = op('concat');

/** Joins tensors of one shape along a new axis; by default the first. */
export const stack: (xs: readonly TensorLike[], options?: AxisOptions) => Tensor = op('stack');
