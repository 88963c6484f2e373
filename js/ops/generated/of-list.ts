// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { Tensor, TensorLike } from '../../tensor/tensor.js';
import { op } from '../dispatch.js';

/** Joins tensors along an axis that they have. */
export const concat: (
  xs: readonly TensorLike[],
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('concat');

/** Joins tensors of one shape along a new axis. */
export const stack: (
  xs: readonly TensorLike[],
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('stack');
