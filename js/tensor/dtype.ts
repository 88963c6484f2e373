// The element types, and the typed arrays that hold them.
import { describe } from '../check.js';
import { GyreError } from '../error.js';

/** The type of a tensor's elements. */
export type DType = 'bool' | 'int32' | 'uint32' | 'float32' | 'float64' | 'complex64' | 'complex128';

/** A complex number. */
export interface Complex {
  /** The real part. */
  re: number;
  /** The imaginary part. */
  im: number;
}

/** A tensor's elements in row-major order. `bool` is one byte, 0 or 1; complex numbers are interleaved. */
export type TensorData = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/**
 * What is read from a tensor, whose type and rank the compiler does not know. No other type can be both
 * computed with as a number and narrowed to `{ re, im }`.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Unchecked = any;

type Loosened<Member> = Member extends (...args: infer Parameters) => infer Result
  ? (...args: { [Place in keyof Parameters]: Loosened<Parameters[Place]> }) => Loosened<Result>
  : Member extends Float64Array
    ? AnyTensorData
    : Member;

interface Fold {
  (step: (sum: number, value: number, index: number, array: AnyTensorData) => number, initial?: number): number;
  <Sum>(step: (sum: Sum, value: number, index: number, array: AnyTensorData) => Sum, initial: Sum): Sum;
}

/** A {@link TensorData} that can stand for whichever of those arrays it is. */
export type AnyTensorData = {
  [Key in keyof Float64Array]: Key extends typeof Symbol.toStringTag | 'buffer'
    ? Unchecked
    : Key extends 'reduce' | 'reduceRight'
      ? Fold
      : Key extends 'toLocaleString' | 'findLast'
        ? Unchecked
        : Loosened<Float64Array[Key]>;
};

/** A typed array that can stand for a vector. The narrow integer ones become `int32`. */
export type TypedArray = TensorData | Int8Array | Uint8ClampedArray | Int16Array | Uint16Array;

/** In the order of `DType` in core/base/type.hpp. */
export const DTYPES: readonly DType[] = [
  'bool',
  'int32',
  'uint32',
  'float32',
  'float64',
  'complex64',
  'complex128',
];

interface Storage {
  new (length: number): TensorData;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TensorData;
  readonly name: string;
}

export const STORAGE: Readonly<Record<DType, Storage>> = {
  bool: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** By name, so that arrays of other realms are known too. */
const ARRAY_DTYPES = new Map<string | undefined, DType>([
  ['Float32Array', 'float32'],
  ['Float64Array', 'float64'],
  ['Uint32Array', 'uint32'],
  ['Int32Array', 'int32'],
  ['Int16Array', 'int32'],
  ['Uint16Array', 'int32'],
  ['Int8Array', 'int32'],
  ['Uint8Array', 'int32'],
  ['Uint8ClampedArray', 'int32'],
]);

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && ARRAY_DTYPES.has((value as TypedArray)[Symbol.toStringTag]);
}

export function dtypeOfArray(array: TypedArray): DType {
  return ARRAY_DTYPES.get(array[Symbol.toStringTag]) ?? 'float64';
}

export function isComplexType(dtype: DType): boolean {
  return dtype === 'complex64' || dtype === 'complex128';
}

export function isFloatType(dtype: DType): boolean {
  return dtype === 'float32' || dtype === 'float64';
}

export function isIntegerType(dtype: DType): boolean {
  return dtype === 'int32' || dtype === 'uint32';
}

/** How many entries of a typed array one element takes. */
export function partsOf(dtype: DType): number {
  return isComplexType(dtype) ? 2 : 1;
}

export function asDType(subject: string, value: unknown): DType {
  const dtype = DTYPES.find((name) => name === value);
  if (dtype !== undefined) return dtype;
  throw new GyreError('type', `${subject} must be one of ${DTYPES.join(', ')}, not ${describe(value)}`);
}

export function allocate(dtype: DType, length: number): TensorData {
  try {
    return new STORAGE[dtype](length);
  } catch (cause) {
    throw new GyreError('memory', `out of memory: JavaScript refused an array of ${length} ${dtype}`, {
      cause,
    });
  }
}

export function copyOf(dtype: DType, values: TypedArray): TensorData {
  const copy = allocate(dtype, values.length);
  copy.set(values);
  return copy;
}

export function elementsIn(shape: readonly number[]): number {
  let count = 1;
  for (const size of shape) count *= size;
  return count;
}

/** Such as `float32[3, ?]`, as in the core's messages. */
export function describeType(dtype: DType, shape: readonly (number | null)[]): string {
  return `${dtype}[${shape.map((size) => size ?? '?').join(', ')}]`;
}
