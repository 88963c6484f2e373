// Fills arrays of narrow integers, such as a canvas's pixels or 16-bit samples.
import type { TensorData, TypedArray } from '../tensor/dtype.js';

/** The least and the greatest entry, by the name of the array's kind. */
export const NARROW_RANGES: ReadonlyMap<string, readonly [number, number]> = new Map([
  ['Int8Array', [-128, 127]],
  ['Uint8Array', [0, 255]],
  ['Uint8ClampedArray', [0, 255]],
  ['Int16Array', [-32768, 32767]],
  ['Uint16Array', [0, 65535]],
]);

/** A sum with this has no bits left for a fraction, so it rounds halves to even, as a clamped array does. */
const ROUNDER = 1.5 * 2 ** 52;

/** Copies `values`. Into a narrow array they are rounded and saturated, and NaN becomes 0. */
export function fill(target: TypedArray, values: TensorData): void {
  const kind = target[Symbol.toStringTag];
  const range = kind === 'Uint8ClampedArray' ? undefined : NARROW_RANGES.get(kind);
  if (range === undefined) {
    target.set(values);
    return;
  }
  const least = range[0];
  const greatest = range[1];
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    target[index] = value < least ? least : value > greatest ? greatest : (value + ROUNDER - ROUNDER) | 0;
  }
}
