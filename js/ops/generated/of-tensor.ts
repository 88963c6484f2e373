// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { DType } from '../../tensor/dtype.js';
import type { Shape, Size, Tensor, TensorLike } from '../../tensor/tensor.js';
import { op } from '../dispatch.js';
import type { Axes, Binary, Unary } from '../types.js';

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

/** e to the power `x`, real or complex. */
export const exp: Unary = op('exp');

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

/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary = op('sigmoid');

/** The angle of the point (`x`, `y`), from -π to π. */
export const atan2: (y: TensorLike, x: TensorLike) => Tensor = op('atan2');

/** The phase, from -π to π. Its gradient at 0 is 0. */
export const angle: Unary = op('angle');

/** e to the power `i·x`, for real `x`. */
export const cis: Unary = op('cis');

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

/** Whether `x` is false. */
export const logicalNot: Unary = op('logicalNot');

/** Whether `x` is NaN. */
export const isNaN: Unary = op('isNaN');

/** Whether `x` is neither infinite nor NaN. */
export const isFinite: Unary = op('isFinite');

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
  widths: Shape | readonly (readonly Size[])[],
  options?: {
    /** What the new elements are, as in NumPy. The default is `'constant'`. */
    mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
    /** What the constant mode pads with; by default 0. */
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

/** The same elements in another shape. One size may be -1, for whatever is left. */
export const reshape: (x: TensorLike, shape: Shape) => Tensor = op('reshape');

/** `x` with its axes in the given order; by default, reversed. */
export const transpose: (
  x: TensorLike,
  axes?: readonly number[] | null | { axes?: readonly number[] },
) => Tensor = op('transpose');

/** `x`, repeated along new axes and those of size 1 to fill `shape`. */
export const broadcastTo: (x: TensorLike, shape: Shape) => Tensor = op('broadcastTo');

/** `x` with a new axis of size 1 at each `axis`. */
export const expandDims: (x: TensorLike, axis: Axes) => Tensor = op('expandDims');

/** `x` without the given axes of size 1; by default, without all of them. */
export const squeeze: (x: TensorLike, axis?: Axes | null | { axis?: Axes }) => Tensor = op('squeeze');

/** `x` in reverse along the given axes; by default, along all. */
export const flip: (x: TensorLike, axis?: Axes | null | { axis?: Axes }) => Tensor = op('flip');

/** The size of an axis, as an `int32` scalar that ops accept as a size. */
export const dim: (x: TensorLike, axis: number) => Tensor = op('dim');

/** The entries of an axis at run-time `indices`, whose shape takes the place of that axis. */
export const take: (
  x: TensorLike,
  indices: TensorLike,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
  },
) => Tensor = op('take');

/** `size` entries of an axis, from a run-time `start`. */
export const dynamicSlice: (
  x: TensorLike,
  start: TensorLike,
  size: Size,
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

/** `x` with the entries of `value` along an axis, from a run-time `start`. */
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

/** NumPy's `x[start:stop:step]` along an axis. An end that is left out is open. */
export const slice: (
  x: TensorLike,
  start?: Size | null,
  stop?: Size | null,
  options?: {
    /** The axis to work along. Negative ones count from the end. The default is `0`. */
    axis?: number;
    /** The distance between the entries that are taken. A negative one goes backward. The default is `1`. */
    step?: number;
  },
) => Tensor = op('slice');

/** The matrix product, as NumPy's `@`. Integers overflow as in `sum`. */
export const matmul: Binary = op('matmul');

/** The sum of products over the last axis of `a`, as NumPy's `dot`. Integers overflow as in `sum`. */
export const dot: Binary = op('dot');

/** The sum of `conj(a) * b` over all elements. Integers overflow as in `sum`. */
export const vdot: Binary = op('vdot');

/** The `x` for which `matmul(a, x)` is `b`. A singular matrix gives NaN or infinity. */
export const solve: Binary = op('solve');

/** The lower triangular factor of a positive definite matrix. An indefinite one gives NaN. */
export const cholesky: Unary = op('cholesky');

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
    /** The step between frames; by default `nFft / 4`. */
    hop?: Size;
    /** A periodic window by name, or a vector. The default is `'hann'`. */
    window?: 'hann' | 'hamming' | 'blackman' | 'rect' | TensorLike;
    /** Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is `true`. */
    center?: boolean;
  },
) => Tensor = op('stft');

/** The inverse of `stft`, `length` samples long. It divides by the summed squared window. */
export const istft: (
  spectrum: TensorLike,
  options?: {
    /** The length of a frame. */
    nFft?: Size;
    /** The step between frames; by default `nFft / 4`. */
    hop?: Size;
    /** A periodic window by name, or a vector. The default is `'hann'`. */
    window?: 'hann' | 'hamming' | 'blackman' | 'rect' | TensorLike;
    /** Whether the signal is padded by reflection, by `nFft / 2` at each end. The default is `true`. */
    center?: boolean;
    /** How many samples to give; by default, all that the frames cover. */
    length?: Size;
  },
) => Tensor = op('istft');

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
