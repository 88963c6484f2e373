// Tensors from plain JavaScript values.
import { checkOptions, isArray, isPlainObject, wrongKind } from '../check.js';
import { Weakness } from '../core/bindings.js';
import { GyreError } from '../error.js';
import { ConcreteTensor } from './concrete.js';
import {
  allocate,
  asDType,
  copyOf,
  type DType,
  dtypeOfArray,
  elementsIn,
  isComplexType,
  isIntegerType,
  isTypedArray,
  partsOf,
  STORAGE,
  type TensorData,
  type TypedArray,
} from './dtype.js';
import { isComplexNumber, readNested } from './nested.js';
import { asLength, checkedElements } from './shape.js';
import { Operand, type Tensor, type TensorLike } from './tensor.js';

/** The settings of {@link tensor}. */
export interface TensorOptions {
  /** Arranges the elements, which are taken in row-major order. */
  shape?: readonly number[];
  /** The type to store them as. */
  dtype?: DType;
}

export function weakNumber(value: number): ConcreteTensor {
  return new ConcreteTensor('float64', [], Float64Array.of(value), Weakness.weak);
}

/** Shares the array if it can, so the result must not outlive the call that it was made for. */
function borrow(array: TypedArray): ConcreteTensor {
  const dtype = dtypeOfArray(array);
  const values = array instanceof STORAGE[dtype] ? array : copyOf(dtype, array);
  return new ConcreteTensor(dtype, [array.length], values);
}

/** What an op makes of a value. The result may share a typed array, as with `borrow`. */
export function asOperand(subject: string, value: unknown): Operand {
  if (value instanceof Operand) return value;
  if (typeof value === 'number') return weakNumber(value);
  if (isTypedArray(value)) return borrow(value);
  if (isComplexNumber(value)) {
    return new ConcreteTensor('complex128', [], Float64Array.of(value.re, value.im), Weakness.weak);
  }
  if (typeof value === 'boolean' || isArray(value)) return readNested(subject, value);
  if (isPlainObject(value) && value.re instanceof Operand) {
    throw new GyreError(
      'type',
      `${subject} is a plain object of tensors; join them with complex(re, im). In arguments and loop state ` +
        '{ re, im } is a branch of the tree, so pass a complex number as tensor({ re, im })',
    );
  }
  throw wrongKind(subject, 'a tensor, a number, a boolean or an array', value);
}

export function asConcrete(subject: string, value: unknown): ConcreteTensor {
  return asOperand(subject, value).toConcrete(subject);
}

/** Copies real values as NumPy's `array` does: fractions are cut off, and what does not fit is an error. */
function castReal(source: TensorData, dtype: DType): TensorData {
  if (dtype === 'bool') {
    const flags = allocate(dtype, source.length);
    for (let index = 0; index < source.length; index++) flags[index] = source[index] === 0 ? 0 : 1;
    return flags;
  }
  const values = copyOf(dtype, source);
  if (!isIntegerType(dtype) || source instanceof STORAGE[dtype]) return values;
  for (let index = 0; index < source.length; index++) {
    if (values[index] !== Math.trunc(source[index])) {
      throw new GyreError('value', `tensor: ${source[index]} does not fit in ${dtype}`);
    }
  }
  return values;
}

function cast(source: ConcreteTensor, dtype: DType): TensorData {
  if (isComplexType(source.dtype) === isComplexType(dtype)) return castReal(source.values, dtype);
  if (!isComplexType(dtype)) {
    throw new GyreError('type', `tensor: ${dtype} would drop the imaginary part of ${source.dtype} data`);
  }
  const values = allocate(dtype, 2 * source.values.length);
  for (let index = 0; index < source.values.length; index++) values[2 * index] = source.values[index];
  return values;
}

function asShape(shape: unknown): number[] {
  if (!isArray(shape)) throw wrongKind('tensor: shape', 'an array of sizes', shape);
  const sizes = Array.from(shape, (size) => asLength('tensor: a size', size));
  checkedElements('tensor: the result', sizes);
  return sizes;
}

/**
 * Copies a number, boolean, nested array or typed array into a tensor. A typed array keeps its type, and
 * plain numbers are `float64`. Complex data is a typed array of interleaved real and imaginary parts with a
 * complex `dtype`, or a nested array of `{ re, im }`.
 */
export function tensor(data: TensorLike, options: TensorOptions = {}): Tensor {
  checkOptions('tensor', options, ['shape', 'dtype']);
  const source = asConcrete('tensor: the data', data);
  const dtype = asDType('tensor: dtype', options.dtype ?? source.dtype);
  const given = options.shape === undefined ? undefined : asShape(options.shape);
  const hasPairs = isTypedArray(data) || (given && 2 * elementsIn(given) === elementsIn(source.shape));
  const interleaved = hasPairs === true && isComplexType(dtype) && !isComplexType(source.dtype);
  const values = interleaved ? copyOf(dtype, source.values) : cast(source, dtype);
  const count = values.length / partsOf(dtype);
  if (!Number.isInteger(count)) {
    throw new GyreError(
      'shape',
      `tensor: complex data is interleaved, so its length cannot be ${values.length}`,
    );
  }
  const shape = given ?? (interleaved ? [count] : source.shape);
  if (elementsIn(shape) !== count) {
    const what = interleaved ? 'interleaved complex elements' : 'elements';
    throw new GyreError('shape', `tensor: ${count} ${what} do not fill the shape [${shape.join(', ')}]`);
  }
  return new ConcreteTensor(dtype, shape, values, Weakness.strong, source.fromVariable);
}
