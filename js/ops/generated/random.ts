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
export const uniform: {
  /** Uniform numbers from 0 up to but not including 1. */
  (
    key: TensorLike,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
  /** Uniform numbers from 0 up to but not including 1. */
  (
    key: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.uniform');

/** Normal numbers with mean 0 and variance 1. */
export const normal: {
  /** Normal numbers with mean 0 and variance 1. */
  (
    key: TensorLike,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
  /** Normal numbers with mean 0 and variance 1. */
  (
    key: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.normal');

/** Uniform `int32` numbers from `low` up to but not including `high`. */
export const randint: (
  key: TensorLike,
  shape: Shape | Int32Array,
  low: TensorLike,
  high: TensorLike,
) => Tensor = op('random.randint');

/** Gamma numbers of shape `a` and scale 1, differentiable by `a`. A negative `a` gives NaN. */
export const gamma: {
  /** Gamma numbers of shape `a` and scale 1, differentiable by `a`. A negative `a` gives NaN. */
  (
    key: TensorLike,
    a: TensorLike,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
    },
  ): Tensor;
  /** Gamma numbers of shape `a` and scale 1, differentiable by `a`. A negative `a` gives NaN. */
  (
    key: TensorLike,
    a: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.gamma');

/** Beta numbers, differentiable by `a` and `b`. A negative one gives NaN. */
export const beta: {
  /** Beta numbers, differentiable by `a` and `b`. A negative one gives NaN. */
  (
    key: TensorLike,
    a: TensorLike,
    b: TensorLike,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
    },
  ): Tensor;
  /** Beta numbers, differentiable by `a` and `b`. A negative one gives NaN. */
  (
    key: TensorLike,
    a: TensorLike,
    b: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.beta');

/** Poisson counts with the mean `lam`. */
export const poisson: {
  /** Poisson counts with the mean `lam`. */
  (
    key: TensorLike,
    lam: TensorLike,
    options?: {
      /** The type of the result. The default is `'int32'`. */
      dtype?: DType;
    },
  ): Tensor;
  /** Poisson counts with the mean `lam`. */
  (
    key: TensorLike,
    lam: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result. The default is `'int32'`. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.poisson');

/** Booleans that are true with the chance `p`. `p` defaults to `0.5`. */
export const bernoulli: (
  key: TensorLike,
  p?: TensorLike | null,
  shape?: Shape | Int32Array | null,
) => Tensor = op('random.bernoulli');

/** Exponential numbers with mean 1. */
export const exponential: {
  /** Exponential numbers with mean 1. */
  (
    key: TensorLike,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
  /** Exponential numbers with mean 1. */
  (
    key: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
} = op('random.exponential');

/** `int32` places along an axis of `logits`, with chances in proportion to `exp(logits)`. */
export const categorical: {
  /** `int32` places along an axis of `logits`, with chances in proportion to `exp(logits)`. */
  (
    key: TensorLike,
    logits: TensorLike,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
    },
  ): Tensor;
  /** `int32` places along an axis of `logits`, with chances in proportion to `exp(logits)`. */
  (
    key: TensorLike,
    logits: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
    },
  ): Tensor;
} = op('random.categorical');

/** `x` shuffled along an axis; for a number, those from 0 up to it. */
export const permutation: (
  key: TensorLike,
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
    /** Whether each line gets an order of its own. The default is `false`. */
    independent?: boolean;
  },
) => Tensor = op('random.permutation');

/** Entries of an axis of `a`; for a number, those from 0 up to it. */
export const choice: {
  /** Entries of an axis of `a`; for a number, those from 0 up to it. */
  (
    key: TensorLike,
    a: TensorLike,
    options?: {
      /** Whether an entry may be drawn again. The default is `true`. */
      replace?: boolean;
      /** A weight for each entry; by default, all are equal. */
      p?: TensorLike;
      /** The axis to work along. Negative ones count from the end. The default is `0`. */
      axis?: number;
    },
  ): Tensor;
  /** Entries of an axis of `a`; for a number, those from 0 up to it. */
  (
    key: TensorLike,
    a: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** Whether an entry may be drawn again. The default is `true`. */
      replace?: boolean;
      /** A weight for each entry; by default, all are equal. */
      p?: TensorLike;
      /** The axis to work along. Negative ones count from the end. The default is `0`. */
      axis?: number;
    },
  ): Tensor;
} = op('random.choice');

/** Normal vectors with this mean and covariance. `shape` leaves out their axis. */
export const multivariateNormal: {
  /** Normal vectors with this mean and covariance. `shape` leaves out their axis. */
  (
    key: TensorLike,
    mean: TensorLike,
    cov: TensorLike,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
      /** How `cov` is factored. If it is singular, `'cholesky'` gives NaN. The default is `'cholesky'`. */
      method?: 'cholesky' | 'eigh' | 'svd';
    },
  ): Tensor;
  /** Normal vectors with this mean and covariance. `shape` leaves out their axis. */
  (
    key: TensorLike,
    mean: TensorLike,
    cov: TensorLike,
    shape?: Shape | Int32Array | null,
    options?: {
      /** The type of the result; by default, that of the parameters. */
      dtype?: DType;
      /** How `cov` is factored. If it is singular, `'cholesky'` gives NaN. The default is `'cholesky'`. */
      method?: 'cholesky' | 'eigh' | 'svd';
    },
  ): Tensor;
} = op('random.multivariateNormal');
