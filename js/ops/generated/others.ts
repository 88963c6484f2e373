// Written by ./dev generate from the table of ops in core/ops. Do not edit.
import type { DType } from '../../tensor/dtype.js';
import type { Shape, Size, Tensor, TensorLike } from '../../tensor/tensor.js';
import { op, opWithOneOrSeveralResults, opWithSeveralResults } from '../dispatch.js';
import type { Window } from '../types.js';

/** A tensor of zeros. */
export const zeros: (
  shape: Shape | Int32Array,
  options?: {
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('zeros');

/** A tensor of ones. */
export const ones: (
  shape: Shape | Int32Array,
  options?: {
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('ones');

/** `value`, repeated to fill `shape`. By default it keeps its type. */
export const full: (
  shape: Shape | Int32Array,
  value: TensorLike,
  options?: {
    /** The type of the result. */
    dtype?: DType;
  },
) => Tensor = op('full');

/**
 * Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
 * `step` defaults to `1`.
 */
export const arange: {
  /**
   * Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
   * `step` defaults to `1`.
   */
  (
    stop: Size,
    options?: {
      /** The type of the result. */
      dtype?: DType;
    },
  ): Tensor;
  /**
   * Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
   * `step` defaults to `1`.
   */
  (
    start: Size,
    stop: Size,
    options?: {
      /** The type of the result. */
      dtype?: DType;
    },
  ): Tensor;
  /**
   * Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole.
   * `step` defaults to `1`.
   */
  (
    start: Size,
    stop: Size,
    step: Size,
    options?: {
      /** The type of the result. */
      dtype?: DType;
    },
  ): Tensor;
} = op('arange');

/** `n` evenly spaced numbers from `start` to `stop`. */
export const linspace: (
  start: TensorLike,
  stop: TensorLike,
  n: Size,
  options?: {
    /** Whether `stop` is the last number, or is left out. The default is `true`. */
    endpoint?: boolean;
    /** The type of the result. */
    dtype?: DType;
  },
) => Tensor = op('linspace');

/** A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`. */
export const eye: {
  /** A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`. */
  (
    n: Size,
    options?: {
      /** How far above the main diagonal the ones are. The default is `0`. */
      k?: Size;
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
  /** A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k`. */
  (
    n: Size,
    m: Size,
    options?: {
      /** How far above the main diagonal the ones are. The default is `0`. */
      k?: Size;
      /** The type of the result. The default is `'float64'`. */
      dtype?: DType;
    },
  ): Tensor;
} = op('eye');

/** The frequency of each bin of an `fft` of `n` samples that are `d` apart. */
export const fftfreq: (
  n: Size,
  options?: {
    /** The distance between samples. The default is `1`. */
    d?: TensorLike;
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('fftfreq');

/** The frequency of each bin of an `rfft` of `n` samples that are `d` apart. */
export const rfftfreq: (
  n: Size,
  options?: {
    /** The distance between samples. The default is `1`. */
    d?: TensorLike;
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('rfftfreq');

/** For each vector, its entries at every point of the grid that they all span. */
export const meshgrid: (
  xs: readonly TensorLike[],
  options?: {
    /** With `'xy'`, the first two axes are exchanged. The default is `'xy'`. */
    indexing?: 'xy' | 'ij';
    /** Leaves a size of 1 where a result only repeats. The default is `false`. */
    sparse?: boolean;
  },
) => Tensor[] = opWithSeveralResults('meshgrid');

/** A window of `n` samples. */
export const window: (
  name: Window,
  n: Size,
  options?: {
    /** Whether it is periodic, as for spectra, or symmetric. The default is `true`. */
    periodic?: boolean;
    /** The type of the result. The default is `'float64'`. */
    dtype?: DType;
  },
) => Tensor = op('window');

/**
 * The sum of products that subscripts such as `'ij,jk->ik'` describe, in a good order. Integers overflow as
 * in `sum`, at each step.
 */
export const einsum: (subscripts: string, ...operands: TensorLike[]) => Tensor = op('einsum');

/** As `solve`, given the `[lu, pivots]` that `luFactor` makes of the matrix. */
export const luSolve: (
  factors: readonly TensorLike[],
  b: TensorLike,
  options?: {
    /**
     * Solves with the matrix (`'N'` or 0), its transpose (`'T'` or 1), or its conjugate transpose (`'C'` or
     * 2). The default is `'N'`.
     */
    trans?: 'N' | 'T' | 'C' | 0 | 1 | 2;
  },
) => Tensor = op('luSolve');

/** A digital Butterworth filter, which is 3 dB down at `cutoff`. */
export const butter: {
  /** A digital Butterworth filter, which is 3 dB down at `cutoff`. */
  (
    order: number,
    cutoff: TensorLike,
    options: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output: 'sos';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): Tensor;
  /** A digital Butterworth filter, which is 3 dB down at `cutoff`. */
  (
    order: number,
    cutoff: TensorLike,
    options: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output: 'zpk';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): [z: Tensor, p: Tensor, k: Tensor];
  /** A digital Butterworth filter, which is 3 dB down at `cutoff`. */
  (
    order: number,
    cutoff: TensorLike,
    options?: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output?: 'ba';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): [b: Tensor, a: Tensor];
} = opWithOneOrSeveralResults('butter');

/** A digital Chebyshev filter of type I, whose pass band has `rp` dB of ripple and ends at `cutoff`. */
export const cheby1: {
  /** A digital Chebyshev filter of type I, whose pass band has `rp` dB of ripple and ends at `cutoff`. */
  (
    order: number,
    rp: TensorLike,
    cutoff: TensorLike,
    options: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output: 'sos';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): Tensor;
  /** A digital Chebyshev filter of type I, whose pass band has `rp` dB of ripple and ends at `cutoff`. */
  (
    order: number,
    rp: TensorLike,
    cutoff: TensorLike,
    options: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output: 'zpk';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): [z: Tensor, p: Tensor, k: Tensor];
  /** A digital Chebyshev filter of type I, whose pass band has `rp` dB of ripple and ends at `cutoff`. */
  (
    order: number,
    rp: TensorLike,
    cutoff: TensorLike,
    options?: {
      /** What the filter passes or stops. A band has two cutoffs. The default is `'lowpass'`. */
      btype?: 'lowpass' | 'low' | 'lp' | 'l' | 'highpass' | 'high' | 'hp' | 'h' | 'bandpass' | 'band' | 'pass' | 'bp' | 'bandstop' | 'stop' | 'bands' | 'bs';
      /**
       * Polynomials; second-order sections, which suit high orders; or zeros, poles and gain. The default is
       * `'ba'`.
       */
      output?: 'ba';
      /** The sampling rate, in the unit of the frequencies. The default is `2`. */
      fs?: TensorLike;
    },
  ): [b: Tensor, a: Tensor];
} = opWithOneOrSeveralResults('cheby1');

/** A second-order filter that removes the frequency `w0`, in a band of the width `w0 / q`. */
export const iirnotch: (
  w0: TensorLike,
  q: TensorLike,
  options?: {
    /** The sampling rate, in the unit of the frequencies. The default is `2`. */
    fs?: TensorLike;
  },
) => [b: Tensor, a: Tensor] = opWithSeveralResults('iirnotch');

/**
 * One row of `sos`, by the Audio EQ Cookbook. Parameters that are tensors broadcast, and give a row for each
 * entry.
 */
export const biquad: (
  kind: 'lowpass' | 'highpass' | 'bandpass' | 'lowshelf' | 'highshelf' | 'peaking' | 'notch' | 'allpass',
  options: {
    /** The cutoff, the centre or the middle of the shelf's slope. */
    frequency: TensorLike;
    /** The quality factor, never in decibels; by default, 1 / √2. */
    q?: TensorLike;
    /** The gain of a peak or a shelf, in decibels. The default is `0`. */
    gainDb?: TensorLike;
    /** The sampling rate, in the unit of the frequencies. The default is `2`. */
    fs?: TensorLike;
  },
) => Tensor = op('biquad');

/** The `numtaps` taps of an FIR filter by the window method, as SciPy's. */
export const firwin: (
  numtaps: Size,
  cutoff: TensorLike,
  options?: {
    /** The width of a transition, which chooses a Kaiser window. */
    width?: TensorLike;
    /** A symmetric window. The default is `'hamming'`. */
    window?: Window;
    /** Whether the gain at frequency 0 is 1, or the kind of filter. The default is `true`. */
    passZero?: boolean | 'lowpass' | 'highpass' | 'bandpass' | 'bandstop';
    /** Whether the first passband has a gain of exactly 1. The default is `true`. */
    scale?: boolean;
    /** The sampling rate, in the unit of the frequencies. The default is `2`. */
    fs?: TensorLike;
  },
) => Tensor = op('firwin');

/** Triangular filters that are evenly spaced in mels: `[nMels, nFft / 2 + 1]`. */
export const melFilterbank: (
  options: {
    /** The sample rate, in hertz. */
    rate: TensorLike;
    /** The length of a frame. */
    nFft: Size;
    /** How many filters there are. The default is `128`. */
    nMels?: Size;
    /** Where the first filter begins. The default is `0`. */
    fMin?: TensorLike;
    /** Where the last ends; by default at `rate / 2`. */
    fMax?: TensorLike;
    /** Whether the scale is HTK's, and not Slaney's. The default is `false`. */
    htk?: boolean;
    /** Whether each filter has an area of 1, or a peak of 1. The default is `'slaney'`. */
    norm?: 'slaney' | 'none' | null;
    /** The type of the result; by default that of what it meets. */
    dtype?: DType;
  },
) => Tensor = op('melFilterbank');
