// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { DType } from '../../tensor/dtype.js';
import type { Shape, Size, Tensor, TensorLike } from '../../tensor/tensor.js';
import { op, opWithOneOrSeveralResults, opWithSeveralResults } from '../dispatch.js';
import type { Axes, Binary, Index, Unary, Window } from '../types.js';

/** `a + b`. Integers wrap at 32 bits. */
export const add: Binary = op('add');

/** `a - b`. Integers wrap at 32 bits. */
export const sub: Binary = op('sub');

/** `a * b`. Integers wrap at 32 bits. */
export const mul: Binary = op('mul');

/** `a / b`, as a float even for integers. */
export const div: Binary = op('div');

/** `-x`. */
export const neg: Unary = op('neg');

/** `x * x`. Integers wrap at 32 bits. */
export const square: Unary = op('square');

/** The smaller of `a` and `b`, or NaN if either is. */
export const minimum: Binary = op('minimum');

/** The larger of `a` and `b`, or NaN if either is. */
export const maximum: Binary = op('maximum');

/** `x`, held between `min` and `max`. A side that is left out is open. */
export const clip: (x: TensorLike, min?: TensorLike | null, max?: TensorLike | null) => Tensor = op('clip');

/** The magnitude, which is real. Its gradient at 0 is 0. */
export const abs: Unary = op('abs');

/** `a` to the power `b`, real or complex. Integers wrap at 32 bits. */
export const pow: Binary = op('pow');

/** Rounds down. */
export const floor: Unary = op('floor');

/** Rounds up. */
export const ceil: Unary = op('ceil');

/** Rounds towards zero. */
export const trunc: Unary = op('trunc');

/** Rounds to the nearest, and halves to even. */
export const round: (
  x: TensorLike,
  options?: {
    /** How many decimal places to keep. The default is `0`. */
    decimals?: number;
  },
) => Tensor = op('round');

/** `a / b`, rounded down. */
export const floorDiv: Binary = op('floorDiv');

/** The remainder of `floorDiv`, which has the sign of `b`. */
export const mod: Binary = op('mod');

/** -1, 0 or 1. */
export const sign: Unary = op('sign');

/** The size of `a` with the sign of `b`, as a float. */
export const copysign: Binary = op('copysign');

/** `re + i·im`. */
export const complex: (re: TensorLike, im: TensorLike) => Tensor = op('complex');

/** The real part. */
export const real: Unary = op('real');

/** The imaginary part. */
export const imag: Unary = op('imag');

/** The complex conjugate. */
export const conj: Unary = op('conj');

/** The square root; for complex `x`, the principal one. */
export const sqrt: Unary = op('sqrt');

/** The real cube root. */
export const cbrt: Unary = op('cbrt');

/** e to the power `x`, real or complex. */
export const exp: Unary = op('exp');

/** 2 to the power `x`, real or complex. */
export const exp2: Unary = op('exp2');

/** `exp(x) - 1`, accurate near 0. */
export const expm1: Unary = op('expm1');

/** The natural logarithm, real or complex. */
export const log: Unary = op('log');

/** `log(1 + x)`, accurate near 0. */
export const log1p: Unary = op('log1p');

/** The logarithm to base 2. */
export const log2: Unary = op('log2');

/** The logarithm to base 10. */
export const log10: Unary = op('log10');

/** The sine. */
export const sin: Unary = op('sin');

/** The cosine. */
export const cos: Unary = op('cos');

/** The tangent. */
export const tan: Unary = op('tan');

/** The inverse sine. */
export const asin: Unary = op('asin');

/** The inverse cosine. */
export const acos: Unary = op('acos');

/** The inverse tangent. */
export const atan: Unary = op('atan');

/** The hyperbolic sine. */
export const sinh: Unary = op('sinh');

/** The hyperbolic cosine. */
export const cosh: Unary = op('cosh');

/** The hyperbolic tangent. */
export const tanh: Unary = op('tanh');

/** The inverse hyperbolic sine. */
export const asinh: Unary = op('asinh');

/** The inverse hyperbolic cosine. */
export const acosh: Unary = op('acosh');

/** The inverse hyperbolic tangent. */
export const atanh: Unary = op('atanh');

/** `sin(πx) / (πx)`, and 1 at 0. */
export const sinc: Unary = op('sinc');

/** `log(1 + exp(x))`, without overflow. */
export const softplus: Unary = op('softplus');

/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary = op('sigmoid');

/** `log(exp(a) + exp(b))`, without overflow. */
export const logaddexp: Binary = op('logaddexp');

/** The angle of the point (`x`, `y`), from -π to π. */
export const atan2: (y: TensorLike, x: TensorLike) => Tensor = op('atan2');

/** `sqrt(a * a + b * b)`, without overflow. Its gradient at the origin is 0. */
export const hypot: Binary = op('hypot');

/** The phase, from -π to π. Its gradient at 0 is 0. */
export const angle: Unary = op('angle');

/** e to the power `i·x`, for real `x`. */
export const cis: Unary = op('cis');

/** The error function. */
export const erf: Unary = op('erf');

/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: Unary = op('erfc');

/** The inverse of `erf`. */
export const erfinv: Unary = op('erfinv');

/** The distribution function of the standard normal distribution. */
export const ndtr: Unary = op('ndtr');

/** The inverse of `ndtr`. */
export const ndtri: Unary = op('ndtri');

/** The logarithm of the absolute value of the gamma function: SciPy's `gammaln`. */
export const lgamma: Unary = op('lgamma');

/** The derivative of `lgamma`. */
export const digamma: Unary = op('digamma');

/** The modified Bessel function of the first kind, of order 0. */
export const i0: Unary = op('i0');

/** The modified Bessel function of the first kind, of order 1. */
export const i1: Unary = op('i1');

/** `exp(-abs(x)) * i0(x)`, which does not overflow. */
export const i0e: Unary = op('i0e');

/** `exp(-abs(x)) * i1(x)`, which does not overflow. */
export const i1e: Unary = op('i1e');

/** The Bessel function of the first kind, of order 0. */
export const j0: Unary = op('j0');

/** The Bessel function of the first kind, of order 1. */
export const j1: Unary = op('j1');

/** `x * log(y)`, but 0 where `x` is 0, unless `y` is NaN. */
export const xlogy: (x: TensorLike, y: TensorLike) => Tensor = op('xlogy');

/** `a & b`, for integers or bools. */
export const bitwiseAnd: Binary = op('bitwiseAnd');

/** The bits that are set in `a` or in `b`. */
export const bitwiseOr: Binary = op('bitwiseOr');

/** `a ^ b`, for integers or bools. */
export const bitwiseXor: Binary = op('bitwiseXor');

/** `~x` for integers, and `logicalNot` for bools. */
export const bitwiseNot: Unary = op('bitwiseNot');

/** `a << b`, in the type of `a`. A count outside 0 to 31 gives 0. */
export const leftShift: Binary = op('leftShift');

/** `a >> b`, in the type of `a`. A count outside 0 to 31 gives 0, or -1 if `a` is negative. */
export const rightShift: Binary = op('rightShift');

/** `a == b`. */
export const equal: Binary = op('equal');

/** `a != b`. */
export const notEqual: Binary = op('notEqual');

/** `a < b`. */
export const less: Binary = op('less');

/** `a <= b`. */
export const lessEqual: Binary = op('lessEqual');

/** `a > b`. */
export const greater: Binary = op('greater');

/** `a >= b`. */
export const greaterEqual: Binary = op('greaterEqual');

/** Whether both are true. */
export const logicalAnd: Binary = op('logicalAnd');

/** Whether either is true. */
export const logicalOr: Binary = op('logicalOr');

/** Whether exactly one is true. */
export const logicalXor: Binary = op('logicalXor');

/** Whether `x` is false. */
export const logicalNot: Unary = op('logicalNot');

/** Whether `x` is NaN. */
export const isNaN: Unary = op('isNaN');

/** Whether `x` is neither infinite nor NaN. */
export const isFinite: Unary = op('isFinite');

/** Whether `x`, or a part of it, is infinite. */
export const isInf: Unary = op('isInf');

/** `x` with numbers in place of NaN and the infinities, in each part if it is complex. */
export const nanToNum: (
  x: TensorLike,
  options?: {
    /** What replaces NaN. The default is `0`. */
    nan?: TensorLike;
    /** What replaces infinity; by default the type's largest number. */
    posinf?: TensorLike;
    /** What replaces minus infinity; by default the type's lowest number. */
    neginf?: TensorLike;
  },
) => Tensor = op('nanToNum');

/** Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself. */
export const isclose: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** The difference allowed, as a fraction of `abs(b)`. The default is `0.00001`. */
    rtol?: TensorLike;
    /** The difference allowed besides. The default is `1e-8`. */
    atol?: TensorLike;
    /** Counts NaN as close to NaN. The default is `false`. */
    equalNan?: boolean;
  },
) => Tensor = op('isclose');

/** Whether `isclose` holds for every element. */
export const allclose: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** The difference allowed, as a fraction of `abs(b)`. The default is `0.00001`. */
    rtol?: TensorLike;
    /** The difference allowed besides. The default is `1e-8`. */
    atol?: TensorLike;
    /** Counts NaN as close to NaN. The default is `false`. */
    equalNan?: boolean;
  },
) => Tensor = op('allclose');

/** `a` where `pred` is true, and `b` elsewhere. Both are computed; `cond` computes only one. */
export const where: (pred: TensorLike, a: TensorLike, b: TensorLike) => Tensor = op('where');

/** The arithmetic mean, without overflow. */
export const mean: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('mean');

/** The 2-norm: the root of the sum of squared magnitudes, without overflow or underflow. */
export const norm: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('norm');

/** `log(sum(exp(x)))`, without overflow. */
export const logsumexp: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('logsumexp');

/** The index of the first smallest element; with no `axis`, in the flattened tensor. */
export const argmin: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: number | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('argmin');

/** The index of the first largest element; with no `axis`, in the flattened tensor. */
export const argmax: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: number | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('argmax');

/** The middle element, or the mean of the middle two. */
export const median: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('median');

/** The elements in ascending order along an axis. */
export const sort: (
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => Tensor = op('sort');

/** The indices that would sort `x`. Equal elements keep their order. */
export const argsort: (
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => Tensor = op('argsort');

/** The sum. One of `int32` that does not fit is a `value` error; one of `uint32` wraps. */
export const sum: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('sum');

/** The product. One of `int32` that does not fit is a `value` error; one of `uint32` wraps. */
export const prod: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('prod');

/** The smallest element. */
export const min: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('min');

/** The largest element. */
export const max: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('max');

/** Whether any element is true. */
export const any: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('any');

/** Whether every element is true. */
export const all: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('all');

/** The running sum; with no `axis`, of the flattened tensor. Integers overflow as in `sum`. */
export const cumsum: (
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. */
    axis?: number | null;
  },
) => Tensor = op('cumsum');

/** The running product; with no `axis`, of the flattened tensor. Integers overflow as in `prod`. */
export const cumprod: (
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. */
    axis?: number | null;
  },
) => Tensor = op('cumprod');

/** The variance: the mean squared distance from the mean. */
export const variance: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** What is taken off the count before dividing by it; by default 0. */
    ddof?: Size;
    /** Another name for `ddof`. */
    correction?: Size;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('var');
export { variance as var };

/** The standard deviation, without overflow or underflow. */
export const std: (
  x: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** What is taken off the count before dividing by it; by default 0. */
    ddof?: Size;
    /** Another name for `ddof`. */
    correction?: Size;
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('std');

/** The matrix of covariances between the rows of `x`. A lone vector gives its variance. */
export const cov: (
  x: TensorLike,
  options?: {
    /** More variables, in the form of `x`. */
    y?: TensorLike;
    /** Whether the variables are rows, or columns. The default is `true`. */
    rowvar?: boolean;
    /** Makes the default of `ddof` 0. The default is `false`. */
    bias?: boolean;
    /** What is taken off the count before dividing by it; by default 1. */
    ddof?: Size;
    /** How often each observation was made. */
    fweights?: TensorLike;
    /** How much each observation counts. */
    aweights?: TensorLike;
  },
) => Tensor = op('cov');

/** `exp(x) / sum(exp(x))`, without overflow. */
export const softmax: (
  x: TensorLike,
  options?: {
    /** What to sum over; by default, everything. */
    axis?: Axes | null;
  },
) => Tensor = op('softmax');

/** `log(softmax(x))`, without overflow or underflow. */
export const logSoftmax: (
  x: TensorLike,
  options?: {
    /** What to sum over; by default, everything. */
    axis?: Axes | null;
  },
) => Tensor = op('logSoftmax');

/** The value that a fraction `q` of the elements lie below. The axes of `q` come first. */
export const quantile: (
  x: TensorLike,
  q: TensorLike,
  options?: {
    /** What to reduce over; by default, everything. */
    axis?: Axes | null;
    /** What to give between two elements, as in NumPy. The default is `'linear'`. */
    method?: 'lower' | 'higher' | 'nearest' | 'inverted_cdf' | 'closest_observation' | 'midpoint' | 'averaged_inverted_cdf' | 'linear' | 'interpolated_inverted_cdf' | 'hazen' | 'weibull' | 'median_unbiased' | 'normal_unbiased';
    /** Leaves each reduced axis in place, with a size of 1. The default is `false`. */
    keepdims?: boolean;
  },
) => Tensor = op('quantile');

/** The `k` largest entries, in descending order, and their indices. Equal ones keep their order. */
export const topK: (
  x: TensorLike,
  k: Size,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => [values: Tensor, indices: Tensor] = opWithSeveralResults('topK');

/** How many elements lie in each bin, and the edges. Only the last bin holds its upper edge. */
export const histogram: (
  x: TensorLike,
  options?: {
    /** A count of equal bins, or their ascending edges. The default is `10`. */
    bins?: TensorLike;
    /** The ends of equal bins; by default, the extremes of `x`. */
    range?: TensorLike;
    /** What each element adds to its bin, in place of 1. */
    weights?: TensorLike;
    /** Scales the counts so that their integral is 1. The default is `false`. */
    density?: boolean;
  },
) => [counts: Tensor, edges: Tensor] = opWithSeveralResults('histogram');

/** How often each whole number below `length` occurs. As in JAX, a negative one counts as 0. */
export const bincount: (
  x: TensorLike,
  options: {
    /** The number of bins. */
    length: Size;
    /** What each element adds to its bin, in place of 1. */
    weights?: TensorLike;
  },
) => Tensor = op('bincount');

/** Each entry less the one before it. Integers wrap; bools give whether they differ. */
export const diff: (
  x: TensorLike,
  options?: {
    /** How many times to take differences. The default is `1`. */
    n?: number;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** What is first put before `x`. */
    prepend?: TensorLike;
    /** What is first put after `x`. */
    append?: TensorLike;
  },
) => Tensor = op('diff');

/**
 * The slopes of samples along each axis, by central differences. `spacings` are one step, or for each axis a
 * step or the coordinates.
 */
export const gradient: (
  f: TensorLike,
  ...spacings: TensorLike[] | [...TensorLike[], {
    /** One step (by default 1), a step for each of several axes, or the coordinates of one. */
    spacing?: TensorLike;
    /** The axes to give slopes along; by default, all. */
    axis?: Axes | null;
    /** The order of accuracy at the ends: 1 or 2. The default is `1`. */
    edgeOrder?: number;
  }]
) => Tensor & readonly Tensor[] = opWithOneOrSeveralResults('gradient');

/** The integral of samples along an axis, by the trapezoidal rule. */
export const trapezoid: (
  y: TensorLike,
  options?: {
    /** The coordinates of the samples. */
    x?: TensorLike;
    /** The step between the samples; by default 1. */
    dx?: TensorLike;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => Tensor = op('trapezoid');

/** The polynomial with the coefficients `p`, highest power first, at `x`. Integers wrap. */
export const polyval: (p: TensorLike, x: TensorLike) => Tensor = op('polyval');

/** Where each of `v` would go in the ascending vector `a`. NaN goes last. */
export const searchsorted: (
  a: TensorLike,
  v: TensorLike,
  options?: {
    /** On which side of equal entries. The default is `'left'`. */
    side?: 'left' | 'right';
  },
) => Tensor = op('searchsorted');

/** The value at `x` of straight lines through the points `(xp, fp)`, where `xp` ascends. */
export const interp: (
  x: TensorLike,
  xp: TensorLike,
  fp: TensorLike,
  options?: {
    /** The value before the first point; by default, its own. */
    left?: TensorLike;
    /** The value after the last point; by default, its own. */
    right?: TensorLike;
    /** The period of `x`. `xp` may then be in any order. */
    period?: TensorLike;
  },
) => Tensor = op('interp');

/** `x` as another type. Floats become integers by cutting off the fraction. */
export const astype: (x: TensorLike, dtype: DType) => Tensor = op('astype');

/** Zeros with the shape and type of `x`. */
export const zerosLike: (
  x: TensorLike,
  options?: {
    /** The type of the result. */
    dtype?: DType;
  },
) => Tensor = op('zerosLike');

/** Ones with the shape and type of `x`. */
export const onesLike: (
  x: TensorLike,
  options?: {
    /** The type of the result. */
    dtype?: DType;
  },
) => Tensor = op('onesLike');

/**
 * `x` with more elements at the ends of its axes: one width for all, a pair (before, after), or such a pair
 * for each axis.
 */
export const pad: (
  x: TensorLike,
  widths: Shape | Int32Array | readonly (readonly Size[])[],
  options?: {
    /** What the new elements are, as in NumPy. The default is `'constant'`. */
    mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
    /** What the constant mode pads with: a scalar (by default 0), a pair, or a pair for each axis. */
    constantValues?: TensorLike;
  },
) => Tensor = op('pad');

/** `x` moved round by `shift` places; with no `axis`, as if it were flat. */
export const roll: (
  x: TensorLike,
  shift: TensorLike,
  options?: {
    /** The axes to roll along. */
    axis?: Axes | null;
  },
) => Tensor = op('roll');

/** The whole of `x`, repeated `reps` times along each of the last axes. */
export const tile: (x: TensorLike, reps: Shape | Int32Array) => Tensor = op('tile');

/** Each entry, repeated by one count or by its own; with no `axis`, of the flattened tensor. */
export const repeat: (
  x: TensorLike,
  repeats: Shape | Int32Array,
  options?: {
    /** The axis to work along. Negative ones count from the end. */
    axis?: number | null;
  },
) => Tensor = op('repeat');

/** `x` cut into so many equal parts, or before each index of a list. */
export const split: (
  x: TensorLike,
  indicesOrSections: Shape | Int32Array,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor[] = opWithSeveralResults('split');

/** `x` with some axes in new places. The others keep their order. */
export const moveaxis: (x: TensorLike, source: Axes, destination: Axes) => Tensor = op('moveaxis');

/** `x` with two axes exchanged. */
export const swapaxes: (x: TensorLike, axis1: number, axis2: number) => Tensor = op('swapaxes');

/** All elements as one vector, in row-major order. */
export const ravel: Unary = op('ravel');

/** Diagonal `k` of a matrix, or the matrix that has a vector on that diagonal. */
export const diag: (
  x: TensorLike,
  options?: {
    /** How far above the main diagonal. The default is `0`. */
    k?: Size;
  },
) => Tensor = op('diag');

/** The diagonal across two axes, as a last axis in their place. */
export const diagonal: (
  x: TensorLike,
  options?: {
    /** How far above the main diagonal. The default is `0`. */
    offset?: Size;
    /** The axis of the rows. The default is `0`. */
    axis1?: number;
    /** The axis of the columns. The default is `1`. */
    axis2?: number;
  },
) => Tensor = op('diagonal');

/** The matrices of `x` with zeros above diagonal `k`. */
export const tril: (
  x: TensorLike,
  options?: {
    /** How far above the main diagonal. The default is `0`. */
    k?: Size;
  },
) => Tensor = op('tril');

/** The matrices of `x` with zeros below diagonal `k`. */
export const triu: (
  x: TensorLike,
  options?: {
    /** How far above the main diagonal. The default is `0`. */
    k?: Size;
  },
) => Tensor = op('triu');

/** The same elements in another shape. One size may be -1, for whatever is left. */
export const reshape: (x: TensorLike, shape: Shape | Int32Array) => Tensor = op('reshape');

/** `x` with its axes in the given order; by default, reversed. */
export const transpose: (
  x: TensorLike,
  axes?: readonly number[] | null | { axes?: readonly number[] },
) => Tensor = op('transpose');

/** `x`, repeated along new axes and those of size 1 to fill `shape`. */
export const broadcastTo: (x: TensorLike, shape: Shape | Int32Array) => Tensor = op('broadcastTo');

/** `x` with a new axis of size 1 at each `axis`. */
export const expandDims: (x: TensorLike, axis: Axes) => Tensor = op('expandDims');

/** `x` without the given axes of size 1; by default, without all of them. */
export const squeeze: (x: TensorLike, axis?: Axes | null | { axis?: Axes }) => Tensor = op('squeeze');

/** `x` in reverse along the given axes; by default, along all. */
export const flip: (x: TensorLike, axis?: Axes | null | { axis?: Axes }) => Tensor = op('flip');

/** The size of an axis, as an `int32` scalar that ops accept as a size. */
export const dim: (x: TensorLike, axis: number) => Tensor = op('dim');

/** NumPy's `x[index]`. */
export const get: (
  x: TensorLike,
  index: Index,
  options?: {
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('get');

/** A new `x` with `x[index] = value`. Where an index repeats, the last value wins. */
export const set: (
  x: TensorLike,
  index: Index,
  value: TensorLike,
  options?: {
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('set');

/** A new `x` with `value` added at `index`. Repeated indices add up. Integers wrap at 32 bits. */
export const addAt: (
  x: TensorLike,
  index: Index,
  value: TensorLike,
  options?: {
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('addAt');

/** A new `x` with the least of `x[index]` and each `value` that is offered there. */
export const minAt: (
  x: TensorLike,
  index: Index,
  value: TensorLike,
  options?: {
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('minAt');

/** A new `x` with the greatest of `x[index]` and each `value` that is offered there. */
export const maxAt: (
  x: TensorLike,
  index: Index,
  value: TensorLike,
  options?: {
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('maxAt');

/** From each line along an axis, the entries at that line's own `indices`. */
export const takeAlongAxis: (
  x: TensorLike,
  indices: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => Tensor = op('takeAlongAxis');

/** For each axis of `shape`, where along it the row-major `indices` lie. */
export const unravelIndex: (indices: TensorLike, shape: Shape | Int32Array) => Tensor[] = opWithSeveralResults('unravelIndex');

/** NumPy's `x[start:stop:step]` along an axis. An end that is left out is open. */
export const slice: {
  /** NumPy's `x[start:stop:step]` along an axis. An end that is left out is open. */
  (
    x: TensorLike,
    options?: {
      /** As the argument `start`. */
      start?: Size;
      /** As the argument `stop`. */
      stop?: Size;
      /** The axis to work along. Negative ones count from the end. The default is `0`. */
      axis?: number;
      /** The distance between the entries that are taken. A negative one goes backward. The default is `1`. */
      step?: number;
    },
  ): Tensor;
  /** NumPy's `x[start:stop:step]` along an axis. An end that is left out is open. */
  (
    x: TensorLike,
    start?: Size | null,
    stop?: Size | null,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `0`. */
      axis?: number;
      /** The distance between the entries that are taken. A negative one goes backward. The default is `1`. */
      step?: number;
    },
  ): Tensor;
} = op('slice');

/** The entries of an axis at run-time `indices`, whose shape takes the place of that axis. */
export const take: (
  x: TensorLike,
  indices: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
    /**
     * Whether an index out of range is an error, goes to the nearer end (a negative one to 0), or wraps
     * around. The default is `'raise'`.
     */
    mode?: 'raise' | 'clip' | 'wrap';
  },
) => Tensor = op('take');

/** `size` entries of an axis, from a run-time `start`. With a list of each, a block of several axes. */
export const dynamicSlice: (
  x: TensorLike,
  start: TensorLike,
  size: Shape | Int32Array,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('dynamicSlice');

/** `x` with `value` at `index` of an axis. In a loop it costs that entry, not a copy of `x`. */
export const update: (
  x: TensorLike,
  index: TensorLike,
  value: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('update');

/**
 * `x` with the entries of `value` along an axis, from a run-time `start`. With a list of starts, a block of
 * several axes.
 */
export const updateSlice: (
  x: TensorLike,
  start: TensorLike,
  value: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('updateSlice');

/** `x` with `values` added at `indices` of an axis. Repeated indices add up. Integers wrap at 32 bits. */
export const scatterAdd: (
  x: TensorLike,
  indices: TensorLike,
  values: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('scatterAdd');

/** The matrix product, as NumPy's `@`. Integers overflow as in `sum`. */
export const matmul: Binary = op('matmul');

/** The sum of products over the last axis of `a`, as NumPy's `dot`. Integers overflow as in `sum`. */
export const dot: Binary = op('dot');

/** The sum of `conj(a) * b` over all elements. Integers overflow as in `sum`. */
export const vdot: Binary = op('vdot');

/** The sum of products over pairs of axes. Integers overflow as in `sum`. */
export const tensordot: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** How many of the last of `a` go with the first of `b`, or a list of axes for each. The default is `2`. */
    axes?: number | readonly Axes[];
  },
) => Tensor = op('tensordot');

/** Each element of `a` times each of `b`, as a matrix. Integers overflow as in `sum`. */
export const outer: Binary = op('outer');

/** The Kronecker product: `b` times each element of `a`. Integers overflow as in `sum`. */
export const kron: Binary = op('kron');

/** The cross product of vectors of 3 entries. Integers overflow as in `sum`. */
export const cross: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** The axis of the vectors in `a`. The default is `-1`. */
    axisa?: number;
    /** The axis of the vectors in `b`. The default is `-1`. */
    axisb?: number;
    /** The axis of the vectors in the result. The default is `-1`. */
    axisc?: number;
    /** Sets all three of those. */
    axis?: number | null;
  },
) => Tensor = op('cross');

/** The sum of the diagonal across two axes. Integers overflow as in `sum`. */
export const trace: (
  x: TensorLike,
  options?: {
    /** How far above the main diagonal. The default is `0`. */
    offset?: Size;
    /** The axis of the rows. The default is `0`. */
    axis1?: number;
    /** The axis of the columns. The default is `1`. */
    axis2?: number;
  },
) => Tensor = op('trace');

/** Orthonormal columns `q` and an upper triangle `r`, whose product is `a`. */
export const qr: (
  a: TensorLike,
  options?: {
    /** With `'complete'`, `q` is square. The default is `'reduced'`. */
    mode?: 'reduced' | 'complete';
  },
) => [q: Tensor, r: Tensor] = opWithSeveralResults('qr');

/** The eigenvalues of a Hermitian matrix, ascending, and its eigenvectors as columns. */
export const eigh: (
  a: TensorLike,
  options?: {
    /** Which triangle is read: the lower, by default, or the upper. */
    UPLO?: 'L' | 'U';
    /** Another name for `UPLO`. */
    uplo?: 'L' | 'U';
  },
) => [w: Tensor, v: Tensor] = opWithSeveralResults('eigh');

/** The eigenvalues of a Hermitian matrix, ascending. */
export const eigvalsh: (
  a: TensorLike,
  options?: {
    /** Which triangle is read: the lower, by default, or the upper. */
    UPLO?: 'L' | 'U';
    /** Another name for `UPLO`. */
    uplo?: 'L' | 'U';
  },
) => Tensor = op('eigvalsh');

/** The singular value decomposition: `a` is `u` times `diag(s)` times `vh`, and `s` descends. */
export const svd: (
  a: TensorLike,
  options?: {
    /** Makes `u` and `vh` square. The default is `false`. */
    fullMatrices?: boolean;
  },
) => [u: Tensor, s: Tensor, vh: Tensor] = opWithSeveralResults('svd');

/** The singular values, descending. */
export const svdvals: (a: TensorLike) => Tensor = op('svdvals');

/**
 * The eigenvalues of a square matrix, in no particular order, and its eigenvectors as columns. Both are
 * complex, and only the values have derivatives.
 */
export const eig: (a: TensorLike) => [w: Tensor, v: Tensor] = opWithSeveralResults('eig');

/** The complex eigenvalues of a square matrix, in the order that `eig` gives. */
export const eigvals: (a: TensorLike) => Tensor = op('eigvals');

/** The shortest `x` among those that bring `matmul(a, x)` closest to `b`. */
export const lstsq: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /**
     * Singular values up to this fraction of the largest count as zero. By default, those that rounding could
     * have made.
     */
    rcond?: Size;
  },
) => Tensor = op('lstsq');

/** The Moore-Penrose pseudoinverse. */
export const pinv: (
  a: TensorLike,
  options?: {
    /**
     * Singular values up to this fraction of the largest count as zero. By default, those that rounding could
     * have made.
     */
    rcond?: Size;
    /** Another name for `rcond`. */
    rtol?: Size;
  },
) => Tensor = op('pinv');

/** The `x` for which `matmul(a, x)` is `b`. A singular matrix gives NaN or infinity. */
export const solve: Binary = op('solve');

/** The lower triangular factor of a positive definite matrix. An indefinite one gives NaN. */
export const cholesky: Unary = op('cholesky');

/** As `solve`, for one triangle of `a`. The other is not read. */
export const solveTriangular: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** Reads the lower triangle, and not the upper. The default is `false`. */
    lower?: boolean;
    /**
     * Solves with the matrix (`'N'` or 0), its transpose (`'T'` or 1), or its conjugate transpose (`'C'` or
     * 2). The default is `'N'`.
     */
    trans?: 'N' | 'T' | 'C' | 0 | 1 | 2;
    /** Takes the diagonal for ones. The default is `false`. */
    unitDiagonal?: boolean;
  },
) => Tensor = op('solveTriangular');

/** As `solve`, given the lower factor that `cholesky` makes of the matrix. */
export const choSolve: (factor: TensorLike, b: TensorLike) => Tensor = op('choSolve');

/** LU with partial pivoting: both factors in one matrix, and the row that each row was exchanged with. */
export const luFactor: (a: TensorLike) => [lu: Tensor, pivots: Tensor] = opWithSeveralResults('luFactor');

/** The inverse. A singular matrix gives NaN or infinity. */
export const inv: (a: TensorLike) => Tensor = op('inv');

/** The determinant. */
export const det: (a: TensorLike) => Tensor = op('det');

/**
 * The sign of the determinant, and the logarithm of its absolute value. A singular matrix gives 0 and
 * `-Infinity`.
 */
export const slogdet: (a: TensorLike) => [sign: Tensor, logabsdet: Tensor] = opWithSeveralResults('slogdet');

/** The matrix exponential. */
export const expm: (a: TensorLike) => Tensor = op('expm');

/**
 * As `solve`, for the matrix whose row `i` holds `dl[i]`, `d[i]` and `du[i]`. `b` holds vectors unless it has
 * more axes than those do.
 */
export const tridiagonalSolve: (dl: TensorLike, d: TensorLike, du: TensorLike, b: TensorLike) => Tensor = op('tridiagonalSolve');

/** The discrete Fourier transform along one axis. */
export const fft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('fft');

/** The inverse of `fft`. */
export const ifft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('ifft');

/** The `n / 2 + 1` bins of non-negative frequency of a real signal. */
export const rfft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('rfft');

/** The inverse of `rfft`. Give `n` to get back a signal of odd length. */
export const irfft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('irfft');

/** The real spectrum of a Hermitian signal, of which `x` is the first half. */
export const hfft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('hfft');

/** The inverse of `hfft`. */
export const ihfft: (
  x: TensorLike,
  options?: {
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('ihfft');

/** `fft` along two axes; by default the last two. */
export const fft2: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('fft2');

/** The inverse of `fft2`. */
export const ifft2: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('ifft2');

/** `fft2` of a real signal, with the last axis halved as by `rfft`. */
export const rfft2: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('rfft2');

/** The inverse of `rfft2`. */
export const irfft2: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('irfft2');

/** `fft` along several axes; by default all. */
export const fftn: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('fftn');

/** The inverse of `fftn`. */
export const ifftn: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('ifftn');

/** `fftn` of a real signal, with the last axis halved as by `rfft`. */
export const rfftn: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('rfftn');

/** The inverse of `rfftn`. */
export const irfftn: (
  x: TensorLike,
  options?: {
    /** The length of the transform along each of `axes`. */
    s?: readonly Size[];
    /** The axes to transform. */
    axes?: readonly number[];
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('irfftn');

/** Moves the bin of frequency 0 to the middle of the given axes; by default of all. */
export const fftshift: (
  x: TensorLike,
  options?: {
    /** The axes to shift. */
    axes?: Axes;
  },
) => Tensor = op('fftshift');

/** The inverse of `fftshift`. */
export const ifftshift: (
  x: TensorLike,
  options?: {
    /** The axes to shift. */
    axes?: Axes;
  },
) => Tensor = op('ifftshift');

/** The discrete cosine transform, as SciPy's. */
export const dct: (
  x: TensorLike,
  options?: {
    /** Which of the four transforms it is. The default is `2`. */
    type?: 1 | 2 | 3 | 4;
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('dct');

/** The inverse of `dct` of the same type. */
export const idct: (
  x: TensorLike,
  options?: {
    /** Which of the four transforms it is. The default is `2`. */
    type?: 1 | 2 | 3 | 4;
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('idct');

/** The discrete sine transform, as SciPy's. */
export const dst: (
  x: TensorLike,
  options?: {
    /** Which of the four transforms it is. The default is `2`. */
    type?: 1 | 2 | 3 | 4;
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('dst');

/** The inverse of `dst` of the same type. */
export const idst: (
  x: TensorLike,
  options?: {
    /** Which of the four transforms it is. The default is `2`. */
    type?: 1 | 2 | 3 | 4;
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
    norm?: 'backward' | 'ortho' | 'forward';
  },
) => Tensor = op('idst');

/**
 * Raises the rate of `x` by `up`, applies the FIR filter `h`, and lowers the rate by `down`. Only the samples
 * that are kept are computed. `up` defaults to `1`. `down` defaults to `1`.
 */
export const upfirdn: {
  /**
   * Raises the rate of `x` by `up`, applies the FIR filter `h`, and lowers the rate by `down`. Only the
   * samples that are kept are computed. `up` defaults to `1`. `down` defaults to `1`.
   */
  (
    h: TensorLike,
    x: TensorLike,
    options?: {
      /** As the argument `up`. The default is `1`. */
      up?: Size;
      /** As the argument `down`. The default is `1`. */
      down?: Size;
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
      /** How the signal goes on past its ends. The default is `'constant'`. */
      mode?: 'constant' | 'edge' | 'symmetric' | 'reflect' | 'wrap' | 'line';
      /** The constant past the ends; by default 0. */
      cval?: TensorLike;
    },
  ): Tensor;
  /**
   * Raises the rate of `x` by `up`, applies the FIR filter `h`, and lowers the rate by `down`. Only the
   * samples that are kept are computed. `up` defaults to `1`. `down` defaults to `1`.
   */
  (
    h: TensorLike,
    x: TensorLike,
    up?: Size | null,
    down?: Size | null,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
      /** How the signal goes on past its ends. The default is `'constant'`. */
      mode?: 'constant' | 'edge' | 'symmetric' | 'reflect' | 'wrap' | 'line';
      /** The constant past the ends; by default 0. */
      cval?: TensorLike;
    },
  ): Tensor;
} = op('upfirdn');

/** `x` at `up / down` times its rate, by a polyphase filter with no delay. */
export const resamplePoly: (
  x: TensorLike,
  up: Size,
  down: Size,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
    /** The low-pass filter's window, by default `['kaiser', 5]`, or all of its taps. */
    window?: Window | TensorLike;
    /** How the signal goes on past its ends. The default is `'constant'`. */
    padtype?: 'constant' | 'edge' | 'symmetric' | 'reflect' | 'wrap' | 'line' | 'mean' | 'median' | 'minimum' | 'maximum';
    /** The constant past the ends; by default 0. */
    cval?: TensorLike;
  },
) => Tensor = op('resamplePoly');

/** A periodic `x` as `num` samples, by FFT. */
export const resample: (
  x: TensorLike,
  num: Size,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
    /** A window over the spectrum, by name or with a gain for each bin. */
    window?: Window | TensorLike;
    /** Whether `x` is the signal or its `fft`. The default is `'time'`. */
    domain?: 'time' | 'freq';
  },
) => Tensor = op('resample');

/** Cuts the last axis into frames that begin `hop` apart: `[..., frames, size]`. */
export const frame: (
  x: TensorLike,
  options: {
    /** The length of a frame. */
    size: Size;
    /** The step between frames, which must be given. */
    hop?: Size;
  },
) => Tensor = op('frame');

/** Adds up frames that begin `hop` apart: `[..., frames, size]` to `[..., samples]`. */
export const overlapAdd: (
  frames: TensorLike,
  options: {
    /** The step between frames, which must be given. */
    hop: Size;
  },
) => Tensor = op('overlapAdd');

/** The short-time spectrum, unscaled: `[..., samples]` to `[..., frames, bins]`. */
export const stft: (
  x: TensorLike,
  options: {
    /** The length of a frame. */
    nFft?: Size;
    /** The step between frames; by default a quarter of the window. */
    hop?: Size;
    /** A periodic window by name, or a vector. The default is `'hann'`. */
    window?: Window | TensorLike;
    /** Whether the signal is padded, by `nFft / 2` at each end. The default is `true`. */
    center?: boolean;
    /** The length of the window, in the middle of a frame; by default `nFft`. */
    winLength?: Size;
    /** Whether the signal is real, and the negative frequencies are left out. The default is `true`. */
    onesided?: boolean;
    /** What `center` pads with, as in `pad`. The default is `'reflect'`. */
    padMode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  },
) => Tensor = op('stft');

/** The inverse of `stft`, `length` samples long. It divides by the summed squared window. */
export const istft: (
  spectrum: TensorLike,
  options?: {
    /** The length of a frame. */
    nFft?: Size;
    /** The step between frames; by default a quarter of the window. */
    hop?: Size;
    /** A periodic window by name, or a vector. The default is `'hann'`. */
    window?: Window | TensorLike;
    /** Whether the signal is padded, by `nFft / 2` at each end. The default is `true`. */
    center?: boolean;
    /** How many samples to give; by default, all that the frames cover. */
    length?: Size;
    /** The length of the window, in the middle of a frame; by default `nFft`. */
    winLength?: Size;
    /** Whether the signal is real, and the negative frequencies are left out. The default is `true`. */
    onesided?: boolean;
  },
) => Tensor = op('istft');

/** `x` less its least-squares line, or its mean. */
export const detrend: (
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** What to take away. The default is `'linear'`. */
    type?: 'constant' | 'linear';
  },
) => Tensor = op('detrend');

/** The phases `p`, with whole periods added so that no step is more than half of one. */
export const unwrap: (
  p: TensorLike,
  options?: {
    /** Steps smaller than this are left as they are. */
    discont?: TensorLike;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** The length of one turn. The default is `6.283185307179586`. */
    period?: TensorLike;
  },
) => Tensor = op('unwrap');

/** The analytic signal of a real `x`: `x` plus i times its Hilbert transform. */
export const hilbert: (
  x: TensorLike,
  options?: {
    /** SciPy's name for `n`. */
    N?: Size;
    /** The length of the transform: the input is cropped or padded with zeros to fit. */
    n?: Size;
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
  },
) => Tensor = op('hilbert');

/** The power spectral density by Welch's method: the average over overlapping segments. */
export const welch: (
  x: TensorLike,
  options?: {
    /** The sample rate. The default is `1`. */
    fs?: TensorLike;
    /** A periodic window by name, or a vector. The default is `'hann'`. */
    window?: Window | TensorLike;
    /** The length of a segment; by default 256, or the signal's if that is less. */
    nperseg?: Size;
    /** How many samples neighbours share; by default half. */
    noverlap?: Size;
    /** The length that a segment is padded to. */
    nfft?: Size;
    /** What to take away from each segment; `false` for nothing. The default is `'constant'`. */
    detrend?: boolean | 'constant' | 'linear';
    /** Whether a real signal's negative frequencies are folded in. The default is `true`. */
    returnOnesided?: boolean;
    /** Power for each unit of frequency, or the power of each tone. The default is `'density'`. */
    scaling?: 'density' | 'spectrum';
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** How the segments are combined. The default is `'mean'`. */
    average?: 'mean' | 'median';
  },
) => [f: Tensor, power: Tensor] = opWithSeveralResults('welch');

/** Power in decibels: `10 * log10(power / ref)`. */
export const powerToDb: (
  power: TensorLike,
  options?: {
    /** The power of 0 dB. The default is `1`. */
    ref?: TensorLike;
    /** Smaller powers count as this. The default is `1e-10`. */
    amin?: TensorLike;
    /** Nothing is more than this below the peak. The default is `80`. */
    topDb?: TensorLike | 'none' | null;
  },
) => Tensor = op('powerToDb');

/** `x` through the filter with the numerator `b` and the denominator `a`, in the precision of `x`. */
export const lfilter: {
  /** `x` through the filter with the numerator `b` and the denominator `a`, in the precision of `x`. */
  (
    b: TensorLike,
    a: TensorLike,
    x: TensorLike,
    options: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
      /** The first state, shaped as `x` with the filter's order along `axis`. The last is then given too. */
      zi: TensorLike;
    },
  ): [y: Tensor, zf: Tensor];
  /** `x` through the filter with the numerator `b` and the denominator `a`, in the precision of `x`. */
  (
    b: TensorLike,
    a: TensorLike,
    x: TensorLike,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
    },
  ): Tensor;
} = opWithOneOrSeveralResults('lfilter');

/** `x` through second-order sections, each a row `[b0, b1, b2, a0, a1, a2]`, in the precision of `x`. */
export const sosfilt: {
  /** `x` through second-order sections, each a row `[b0, b1, b2, a0, a1, a2]`, in the precision of `x`. */
  (
    sos: TensorLike,
    x: TensorLike,
    options: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
      /** Each section's first state, shaped as `x` with 2 along `axis`. The last is then given too. */
      zi: TensorLike;
    },
  ): [y: Tensor, zf: Tensor];
  /** `x` through second-order sections, each a row `[b0, b1, b2, a0, a1, a2]`, in the precision of `x`. */
  (
    sos: TensorLike,
    x: TensorLike,
    options?: {
      /** The axis to work along. Negative ones count from the end. The default is `-1`. */
      axis?: number;
    },
  ): Tensor;
} = opWithOneOrSeveralResults('sosfilt');

/** The state in which a constant 1 leaves `lfilter`. */
export const lfilterZi: (b: TensorLike, a: TensorLike) => Tensor = op('lfilterZi');

/** The state in which a constant 1 leaves `sosfilt`. */
export const sosfiltZi: (sos: TensorLike) => Tensor = op('sosfiltZi');

/** `lfilter` forwards and then backwards, which shifts no phase. */
export const filtfilt: (
  b: TensorLike,
  a: TensorLike,
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** How the signal is continued past its ends. The default is `'odd'`. */
    padtype?: 'odd' | 'even' | 'constant' | 'none' | null;
    /** How far it is continued; by default, three times one more than the filter's order. */
    padlen?: Size;
  },
) => Tensor = op('filtfilt');

/** `sosfilt` forwards and then backwards, which shifts no phase. */
export const sosfiltfilt: (
  sos: TensorLike,
  x: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `-1`. */
    axis?: number;
    /** How the signal is continued past its ends. The default is `'odd'`. */
    padtype?: 'odd' | 'even' | 'constant' | 'none' | null;
    /** How far it is continued; by default, three times one more than the filter's order. */
    padlen?: Size;
  },
) => Tensor = op('sosfiltfilt');

/** Some frequencies, and the complex gain at each of the filter that `lfilter` runs. `a` defaults to `1`. */
export const freqz: {
  /** Some frequencies, and the complex gain at each of the filter that `lfilter` runs. `a` defaults to `1`. */
  (
    b: TensorLike,
    options?: {
      /** A count of evenly spaced frequencies from 0, or the frequencies. The default is `512`. */
      worN?: TensorLike;
      /** Whether a count of frequencies spans `fs`, and not half of it. The default is `false`. */
      whole?: boolean;
      /** The sampling rate, in the unit of the frequencies; by default, 2π. */
      fs?: TensorLike;
    },
  ): [w: Tensor, h: Tensor];
  /** Some frequencies, and the complex gain at each of the filter that `lfilter` runs. `a` defaults to `1`. */
  (
    b: TensorLike,
    a: TensorLike,
    options?: {
      /** A count of evenly spaced frequencies from 0, or the frequencies. The default is `512`. */
      worN?: TensorLike;
      /** Whether a count of frequencies spans `fs`, and not half of it. The default is `false`. */
      whole?: boolean;
      /** The sampling rate, in the unit of the frequencies; by default, 2π. */
      fs?: TensorLike;
    },
  ): [w: Tensor, h: Tensor];
} = opWithSeveralResults('freqz');

/** As `freqz`, for second-order sections. */
export const sosfreqz: (
  sos: TensorLike,
  options?: {
    /** A count of evenly spaced frequencies from 0, or the frequencies. The default is `512`. */
    worN?: TensorLike;
    /** Whether a count of frequencies spans `fs`, and not half of it. The default is `false`. */
    whole?: boolean;
    /** The sampling rate, in the unit of the frequencies; by default, 2π. */
    fs?: TensorLike;
  },
) => [w: Tensor, h: Tensor] = opWithSeveralResults('sosfreqz');

/** The convolution of `a` and `b` by FFT, as SciPy's `fftconvolve`. */
export const fftconvolve: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** How much of the convolution to give, as in SciPy. The default is `'full'`. */
    mode?: 'full' | 'same' | 'valid';
    /** The axes to convolve along; by default all. */
    axes?: Axes;
  },
) => Tensor = op('fftconvolve');

/** The convolution of `a` and `b`, of one rank, as `scipy.signal`'s. Integers overflow as in `sum`. */
export const convolve: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** How much of the convolution to give, as in SciPy. The default is `'full'`. */
    mode?: 'full' | 'same' | 'valid';
    /** By sums of products or by FFT; `'auto'` takes the cheaper. The default is `'auto'`. */
    method?: 'auto' | 'direct' | 'fft';
  },
) => Tensor = op('convolve');

/** `convolve` with `b` conjugated, and reversed along every axis. */
export const correlate: (
  a: TensorLike,
  b: TensorLike,
  options?: {
    /** How much of the convolution to give, as in SciPy. The default is `'full'`. */
    mode?: 'full' | 'same' | 'valid';
    /** By sums of products or by FFT; `'auto'` takes the cheaper. The default is `'auto'`. */
    method?: 'auto' | 'direct' | 'fft';
  },
) => Tensor = op('correlate');

/**
 * The convolution of a neural network, as PyTorch's, which does not flip the weights: `x` is `[batch?,
 * channels, ...]` and `w` is `[outputs, channels / groups, ...]`, with 1 to 3 more axes.
 */
export const conv: (
  x: TensorLike,
  w: TensorLike,
  options?: {
    /** The step between outputs, for all axes or for each. The default is `1`. */
    stride?: Shape | Int32Array;
    /** How many zeros go at both ends, for all axes or for each. The default is `0`. */
    padding?: Shape | Int32Array | 'valid' | 'same';
    /** The step between weights, for all axes or for each. The default is `1`. */
    dilation?: Shape | Int32Array;
    /** How many separate sets the channels form. The default is `1`. */
    groups?: Size;
    /** A number to add to each channel of the output. */
    bias?: TensorLike;
  },
) => Tensor = op('conv');

/** `x` smoothed by a Gaussian of deviation `sigma`, for all axes or for each. */
export const gaussianFilter: (
  x: TensorLike,
  sigma: TensorLike | readonly TensorLike[],
  options?: {
    /** Which derivative to take, along all axes or each. The default is `0`. */
    order?: Axes;
    /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
    mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
    /** What lies past the edges in the constant modes. The default is `0`. */
    cval?: TensorLike;
    /** How many deviations the Gaussian reaches. The default is `4`. */
    truncate?: Size;
    /** How many entries it reaches instead. A `sigma` that is known only at run time needs this. */
    radius?: Shape | Int32Array;
    /** The axes to filter along; by default all. */
    axes?: Axes;
  },
) => Tensor = op('gaussianFilter');

/** The mean of a window of `size` entries around each, for all axes or for each. `size` defaults to `3`. */
export const uniformFilter: {
  /** The mean of a window of `size` entries around each, for all axes or for each. `size` defaults to `3`. */
  (
    x: TensorLike,
    options?: {
      /** As the argument `size`. The default is `3`. */
      size?: Shape | Int32Array;
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
  /** The mean of a window of `size` entries around each, for all axes or for each. `size` defaults to `3`. */
  (
    x: TensorLike,
    size?: Shape | Int32Array | null,
    options?: {
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
} = op('uniformFilter');

/**
 * The median of a window around each entry, with one `size` for all axes or one for each. Of an even count it
 * is the upper of the middle two. NaN wins.
 */
export const medianFilter: {
  /**
   * The median of a window around each entry, with one `size` for all axes or one for each. Of an even count
   * it is the upper of the middle two. NaN wins.
   */
  (
    x: TensorLike,
    options?: {
      /** As the argument `size`. */
      size?: Shape | Int32Array;
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
  /**
   * The median of a window around each entry, with one `size` for all axes or one for each. Of an even count
   * it is the upper of the middle two. NaN wins.
   */
  (
    x: TensorLike,
    size?: Shape | Int32Array | null,
    options?: {
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
} = op('medianFilter');

/** The least entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
export const minimumFilter: {
  /** The least entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
  (
    x: TensorLike,
    options?: {
      /** As the argument `size`. */
      size?: Shape | Int32Array;
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
  /** The least entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
  (
    x: TensorLike,
    size?: Shape | Int32Array | null,
    options?: {
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
} = op('minimumFilter');

/** The greatest entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
export const maximumFilter: {
  /** The greatest entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
  (
    x: TensorLike,
    options?: {
      /** As the argument `size`. */
      size?: Shape | Int32Array;
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
  /** The greatest entry of a window around each entry, with one `size` for all axes or one for each. NaN wins. */
  (
    x: TensorLike,
    size?: Shape | Int32Array | null,
    options?: {
      /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'reflect'`. */
      mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
      /** What lies past the edges in the constant modes. The default is `0`. */
      cval?: TensorLike;
      /** How far the window is moved back, for all axes or for each; by default 0. */
      origin?: Axes;
      /** The axes to filter along; by default all. */
      axes?: Axes;
    },
  ): Tensor;
} = op('maximumFilter');

/**
 * `x` at points that may lie between its entries. `coordinates` has a row for each axis of `x`, and the
 * result has the shape of a row.
 */
export const mapCoordinates: (
  x: TensorLike,
  coordinates: TensorLike,
  options?: {
    /** 0 takes the nearest entry, and 1 is linear along each axis. The default is `1`. */
    order?: number;
    /** How the tensor goes on past its edges, as in `scipy.ndimage`. The default is `'constant'`. */
    mode?: 'constant' | 'nearest' | 'reflect' | 'mirror' | 'wrap' | 'grid-constant' | 'grid-mirror' | 'grid-wrap';
    /** What lies past the edges in the constant modes. The default is `0`. */
    cval?: TensorLike;
  },
) => Tensor = op('mapCoordinates');

/** `x` resampled to a `shape` of the same rank, as `jax.image.resize` does it. */
export const resize: (
  x: TensorLike,
  shape: Shape | Int32Array,
  options?: {
    /** How to interpolate. Only `nearest` keeps integers and bools. The default is `'linear'`. */
    method?: 'nearest' | 'linear' | 'bilinear' | 'trilinear' | 'triangle' | 'cubic' | 'bicubic' | 'tricubic';
    /** Where an axis shrinks, takes the mean of all that lies under each new entry. The default is `true`. */
    antialias?: boolean;
  },
) => Tensor = op('resize');
