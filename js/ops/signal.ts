// Short-time spectra, convolution and cosine transforms.
import type { Size, Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { Axes, FftOptions, StftOptions } from './types.js';

type Dct = (x: TensorLike, options?: FftOptions & { type?: 1 | 2 | 3 | 4 }) => Tensor;

/** The short-time spectrum, unscaled: `[..., samples]` to `[..., frames, bins]`. */
export const stft: (x: TensorLike, options: StftOptions) => Tensor = op('stft');

/** The inverse of `stft`, `length` samples long. It divides by the summed squared window. */
export const istft: (spectrum: TensorLike, options?: StftOptions & { length?: Size }) => Tensor = op('istft');

/** Cuts the last axis into frames that begin `hop` apart: `[..., frames, size]`. */
export const frame: (x: TensorLike, options: { size: Size; hop?: Size }) => Tensor = op('frame');

/** Adds up frames that begin `hop` apart: `[..., frames, size]` to `[..., samples]`. */
export const overlapAdd: (frames: TensorLike, options: { hop: Size }) => Tensor = op('overlapAdd');

/** The convolution of `a` and `b` by FFT, as SciPy's `fftconvolve`. */
export const fftconvolve: (
  a: TensorLike,
  b: TensorLike,
  options?: { mode?: 'full' | 'same' | 'valid'; axes?: Axes },
) => Tensor = op('fftconvolve');

/** The discrete cosine transform, as SciPy's; by default of type 2. */
export const dct: Dct = op('dct');

/** The inverse of `dct` of the same type. */
export const idct: Dct = op('idct');
