// Elementwise functions, and the parts of complex numbers. Angles are in radians.
import type { Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { Unary } from './types.js';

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

/** The angle of the point (`x`, `y`), from -π to π. */
export const atan2: (y: TensorLike, x: TensorLike) => Tensor = op('atan2');

/** The hyperbolic sine. */
export const sinh: Unary = op('sinh');

/** The hyperbolic cosine. */
export const cosh: Unary = op('cosh');

/** The hyperbolic tangent. */
export const tanh: Unary = op('tanh');

/** `1 / (1 + exp(-x))`. */
export const sigmoid: Unary = op('sigmoid');

/** `re + i·im`. */
export const complex: (re: TensorLike, im: TensorLike) => Tensor = op('complex');

/** The real part. */
export const real: Unary = op('real');

/** The imaginary part. */
export const imag: Unary = op('imag');

/** The complex conjugate. */
export const conj: Unary = op('conj');

/** The phase, from -π to π. Its gradient at 0 is 0. */
export const angle: Unary = op('angle');

/** e to the power `i·x`, for real `x`. */
export const cis: Unary = op('cis');
