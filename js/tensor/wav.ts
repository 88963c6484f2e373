// WAV files, as bytes.
import { asBytes, asInteger, checkOptions, describe } from '../check.js';
import { core } from '../core/module.js';
import { GyreError } from '../error.js';
import { ConcreteTensor } from './concrete.js';
import { asConcrete } from './create.js';
import { isIntegerType } from './dtype.js';
import type { Tensor, TensorLike } from './tensor.js';

/** What a WAV file holds. */
export interface Sound {
  /** `[channels, n]`, with full scale at ±1. */
  samples: Tensor;
  /** In hertz. */
  rate: number;
}

/** The options of `toWav`. */
export interface WavOptions {
  /** In hertz. */
  rate: number;
  /** Integers are rounded, and saturate at ±1. The default, `'float32'`, clips nothing. */
  encoding?: 'float32' | 'int16' | 'int24';
}

const INTEGER_BITS = new Map<unknown, number>([
  ['float32', 0],
  ['int16', 16],
  ['int24', 24],
]);

/**
 * Reads the bytes of a WAV file of integers, floats, A-law or µ-law. The samples are `float32` unless `dtype` is
 * `'float64'`.
 */
export function fromWav(bytes: Uint8Array | ArrayBuffer, options?: { dtype?: 'float32' | 'float64' }): Sound {
  checkOptions('fromWav', options, ['dtype']);
  const dtype: unknown = options?.dtype ?? 'float32';
  if (dtype !== 'float32' && dtype !== 'float64')
    throw new GyreError('type', `fromWav: dtype must be float32 or float64, not ${describe(dtype)}`);
  const { samples, rate } = core().fromWav(asBytes('fromWav: the file', bytes), dtype === 'float64');
  return { samples: ConcreteTensor.fromCore(samples), rate };
}

/** The bytes of a WAV file. `samples` is `[n]` or `[channels, n]`, with full scale at ±1. */
export function toWav(samples: TensorLike, options: WavOptions): Uint8Array<ArrayBuffer> {
  checkOptions('toWav', options, ['rate', 'encoding']);
  const { rate: given, encoding = 'float32' } = { ...options };
  const rate = asInteger('toWav: rate', given);
  if (rate < 1 || rate >= 2 ** 31) throw new GyreError('value', `toWav: rate must be from 1 to 2^31 - 1, not ${rate}`);
  const bits = INTEGER_BITS.get(encoding);
  if (bits === undefined)
    throw new GyreError('value', `toWav: encoding must be float32, int16 or int24, not ${describe(encoding)}`);
  const tensor = asConcrete('toWav: samples', samples);
  if (isIntegerType(tensor.dtype)) {
    throw new GyreError('type', `toWav: full scale is ±1, so divide ${tensor.dtype} samples by theirs, such as 32768`);
  }
  return core().toWav(tensor.toCore(), rate, bits);
}
