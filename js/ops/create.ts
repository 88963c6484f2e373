// Ops that make a tensor from sizes and numbers. Unless a type is given, it is `float64`.
import type { Shape, Size, Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { DTypeOptions, WindowName } from './types.js';

interface Arange {
  (stop: Size, options?: DTypeOptions): Tensor;
  (start: Size, stop: Size, options?: DTypeOptions): Tensor;
  (start: Size, stop: Size, step: Size, options?: DTypeOptions): Tensor;
}

interface Eye {
  (n: Size, options?: DTypeOptions & { k?: Size }): Tensor;
  (n: Size, m: Size, options?: DTypeOptions & { k?: Size }): Tensor;
}

type FrequencyOptions = DTypeOptions & { d?: TensorLike };

/** A tensor of zeros. */
export const zeros: (shape: Shape, options?: DTypeOptions) => Tensor = op('zeros');

/** A tensor of ones. */
export const ones: (shape: Shape, options?: DTypeOptions) => Tensor = op('ones');

/** `value`, repeated to fill `shape`. */
export const full: (shape: Shape, value: TensorLike, options?: DTypeOptions) => Tensor = op('full');

/** Numbers from `start` (or 0) up to but not including `stop`. They are `int32` if all arguments are whole. */
export const arange: Arange = op('arange');

/** `n` evenly spaced numbers from `start` to `stop`, which is left out if `endpoint` is false. */
export const linspace: (
  start: TensorLike,
  stop: TensorLike,
  n: Size,
  options?: DTypeOptions & { endpoint?: boolean },
) => Tensor = op('linspace');

/** A matrix of `n` rows and `m` (or `n`) columns, with ones on diagonal `k` (or the main one). */
export const eye: Eye = op('eye');

/** The frequency of each bin of an `fft` of `n` samples that are `d` apart. */
export const fftfreq: (n: Size, options?: FrequencyOptions) => Tensor = op('fftfreq');

/** The frequency of each bin of an `rfft` of `n` samples that are `d` apart. */
export const rfftfreq: (n: Size, options?: FrequencyOptions) => Tensor = op('rfftfreq');

/** A window of `n` samples. It is periodic, as for spectra, unless `periodic` is false. */
export const window: (name: WindowName, n: Size, options?: DTypeOptions & { periodic?: boolean }) => Tensor =
  op('window');
