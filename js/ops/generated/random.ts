// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { DType } from '../../tensor/dtype.js';
import type { Shape, Size, Tensor, TensorLike } from '../../tensor/tensor.js';
import { op } from '../dispatch.js';

/** A key from a whole number. */
export const key: (seed: TensorLike) => Tensor = op('random.key');

/** A tensor of `n` independent keys, one to a row. `n` defaults to `2`. */
export const split: (key: TensorLike, n?: Size | null | { n?: Size }) => Tensor = op('random.split');

/** A new key from a key and a whole number, such as the index of a trip. */
export const foldIn: (key: TensorLike, i: TensorLike) => Tensor = op('random.foldIn');

/** Uniform numbers from 0 up to but not including 1. */
export const uniform: (
  key: TensorLike,
  shape?: Shape | null,
  options?: {
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('random.uniform');

/** Normal numbers with mean 0 and variance 1. */
export const normal: (
  key: TensorLike,
  shape?: Shape | null,
  options?: {
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('random.normal');

/** Uniform `int32` numbers from `low` up to but not including `high`. */
export const randint: (key: TensorLike, shape: Shape, low: TensorLike, high: TensorLike) => Tensor = op('random.randint');
