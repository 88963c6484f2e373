// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { DType } from '../../tensor/dtype.js';
import type { Size, TensorLike } from '../../tensor/tensor.js';
import type { Window } from '../types.js';

/** Which direction of a transform is scaled, as in NumPy. */
export type Norm = 'backward' | 'ortho' | 'forward';

/** The windows that are known by name. */
export type WindowName = 'hann' | 'hamming' | 'blackman' | 'rect' | 'boxcar' | 'bartlett' | 'blackmanharris' | 'kaiser' | 'tukey' | 'gaussian';

/** The options of `zeros` and the ops like it. */
export interface DTypeOptions {
  /** The type of the result. */
  dtype?: DType;
}

/** The options of `sort` and the ops like it. */
export interface AxisOptions {
  /** The axis to work along. Negative ones count from the end. */
  axis?: number;
}

/** The options of `fft` and the ops like it. */
export interface FftOptions {
  /** The length of the transform: the input is cropped or padded with zeros to fit. */
  n?: Size;
  /** The axis to work along. Negative ones count from the end. The default is `-1`. */
  axis?: number;
  /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
  norm?: 'backward' | 'ortho' | 'forward';
}

/** The options of `fft2` and the ops like it. */
export interface FftnOptions {
  /** The length of the transform along each of `axes`. */
  s?: readonly Size[];
  /** The axes to transform. */
  axes?: readonly number[];
  /** Which direction is scaled, as in NumPy. The default is `'backward'`. */
  norm?: 'backward' | 'ortho' | 'forward';
}

/** The options of `stft`. */
export interface StftOptions {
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
}
