// Counter-based random numbers: one key always gives the same ones.
import type { Shape, Size, Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { DTypeOptions } from './types.js';

/** A key from a whole number. */
export const key: (seed: TensorLike) => Tensor = op('random.key');

/** A tensor of `n` (or 2) independent keys: `const [a, b] = split(key)`. */
export const split: (key: TensorLike, n?: Size) => Tensor = op('random.split');

/** A new key from a key and a whole number, such as the index of a trip. */
export const foldIn: (key: TensorLike, i: TensorLike) => Tensor = op('random.foldIn');

/** Uniform numbers from 0 up to but not including 1. */
export const uniform: (key: TensorLike, shape?: Shape, options?: DTypeOptions) => Tensor =
  op('random.uniform');

/** Normal numbers with mean 0 and variance 1. */
export const normal: (key: TensorLike, shape?: Shape, options?: DTypeOptions) => Tensor = op('random.normal');

/** Uniform `int32` numbers from `low` up to but not including `high`. */
export const randint: (key: TensorLike, shape: Shape, low: TensorLike, high: TensorLike) => Tensor =
  op('random.randint');
