// Fourier transforms as in `numpy.fft`, of any length. They keep their input's precision.
import type { Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { Axes, FftnOptions, FftOptions } from './types.js';

type Fft = (x: TensorLike, options?: FftOptions) => Tensor;
type Fftn = (x: TensorLike, options?: FftnOptions) => Tensor;
type Shift = (x: TensorLike, options?: { axes?: Axes }) => Tensor;

/** The discrete Fourier transform along one axis. */
export const fft: Fft = op('fft');

/** The inverse of `fft`. */
export const ifft: Fft = op('ifft');

/** The `n / 2 + 1` bins of non-negative frequency of a real signal. */
export const rfft: Fft = op('rfft');

/** The inverse of `rfft`. Give `n` to get back a signal of odd length. */
export const irfft: Fft = op('irfft');

/** `fft` along two axes; by default the last two. */
export const fft2: Fftn = op('fft2');

/** The inverse of `fft2`. */
export const ifft2: Fftn = op('ifft2');

/** `fft2` of a real signal, with the last axis halved as by `rfft`. */
export const rfft2: Fftn = op('rfft2');

/** The inverse of `rfft2`. */
export const irfft2: Fftn = op('irfft2');

/** `fft` along several axes; by default all. */
export const fftn: Fftn = op('fftn');

/** The inverse of `fftn`. */
export const ifftn: Fftn = op('ifftn');

/** `fftn` of a real signal, with the last axis halved as by `rfft`. */
export const rfftn: Fftn = op('rfftn');

/** The inverse of `rfftn`. */
export const irfftn: Fftn = op('irfftn');

/** Moves the bin of frequency 0 to the middle of the given axes; by default of all. */
export const fftshift: Shift = op('fftshift');

/** The inverse of `fftshift`. */
export const ifftshift: Shift = op('ifftshift');
