// Reads nested arrays into flat data.
import { describe, isArray, isPlainObject } from '../check.js';
import { MAX_RANK } from '../core/bindings.js';
import { GyreError } from '../error.js';
import { ConcreteTensor } from './concrete.js';
import {
  allocate,
  type Complex,
  type DType,
  dtypeOfArray,
  isComplexType,
  isTypedArray,
  partsOf,
  type TensorData,
} from './dtype.js';
import { checkedElements } from './shape.js';
import { Operand } from './tensor.js';

export function isComplexNumber(value: unknown): value is Complex {
  if (!isPlainObject(value)) return false;
  return typeof value.re === 'number' && typeof value.im === 'number' && Object.keys(value).length === 2;
}

/** The shape that the first entry at each depth promises. */
function firstShape(subject: string, data: unknown): number[] {
  const shape = [];
  let item = data;
  while (isArray(item) && shape.length <= MAX_RANK) {
    shape.push(item.length);
    item = item[0];
  }
  if (isTypedArray(item)) shape.push(item.length);
  if (item instanceof Operand) shape.push(...entryTensor(subject, item).shape);
  return shape;
}

function entryTensor(subject: string, operand: Operand): ConcreteTensor {
  if (operand instanceof ConcreteTensor) return operand;
  throw new GyreError(
    'type',
    `${subject} is a plain array of recorded tensors or variables; join them with stack(). In arguments and ` +
      'loop state a plain array is a branch of the tree, so pass a vector as a typed array or a tensor',
  );
}

/** Gathers elements in double precision, and finds the one type that holds them all. */
class Reader {
  readonly shape: number[];
  readonly #subject: string;
  readonly #real: TensorData;
  #imaginary: TensorData | undefined;
  #dtype: DType | undefined;
  #count = 0;
  #fromVariable = false;

  constructor(subject: string, data: unknown) {
    this.#subject = subject;
    this.shape = firstShape(subject, data);
    this.#real = allocate('float64', checkedElements(subject, this.shape));
    this.#visit(data, 0);
  }

  finish(): ConcreteTensor {
    const dtype = this.#dtype ?? 'float64';
    const real = this.#real;
    const values = dtype === 'float64' ? real : allocate(dtype, real.length * partsOf(dtype));
    if (isComplexType(dtype)) {
      for (let index = 0; index < real.length; index++) {
        values[2 * index] = real[index];
        values[2 * index + 1] = this.#imaginary?.[index] ?? 0;
      }
    } else if (values !== real) {
      values.set(real);
    }
    return new ConcreteTensor(dtype, this.shape, values, undefined, this.#fromVariable);
  }

  #visit(item: unknown, axis: number): void {
    if (isArray(item)) {
      if (item.length !== this.shape[axis]) throw this.#ragged(item, axis);
      for (const entry of item) this.#visit(entry, axis + 1);
    } else if (isTypedArray(item)) {
      this.#addBlock(item, axis, dtypeOfArray(item), [item.length], item);
    } else if (item instanceof Operand) {
      const tensor = entryTensor(this.#subject, item);
      this.#fromVariable ||= tensor.fromVariable;
      this.#addBlock(item, axis, tensor.dtype, tensor.shape, tensor.values);
    } else {
      this.#addElement(item, axis);
    }
  }

  #addElement(item: unknown, axis: number): void {
    if (typeof item === 'number' || typeof item === 'boolean') {
      this.#meet(typeof item === 'number' ? 'float64' : 'bool');
      this.#real[this.#count++] = Number(item);
    } else if (isComplexNumber(item)) {
      this.#meet('complex128');
      this.#addComplex(item.re, item.im);
    } else {
      throw new GyreError('type', `${this.#subject} holds ${describe(item)}, which is not a number`);
    }
    if (axis !== this.shape.length) throw this.#ragged(item, axis);
  }

  #addBlock(
    item: unknown,
    axis: number,
    dtype: DType,
    shape: readonly number[],
    values: ArrayLike<number>,
  ): void {
    if (shape.join() !== this.shape.slice(axis).join()) throw this.#ragged(item, axis);
    this.#meet(dtype);
    if (isComplexType(dtype)) {
      for (let index = 0; index < values.length; index += 2)
        this.#addComplex(values[index], values[index + 1]);
    } else {
      this.#real.set(values, this.#count);
      this.#count += values.length;
    }
  }

  #addComplex(re: number, im: number): void {
    this.#imaginary ??= allocate('float64', this.#real.length);
    this.#real[this.#count] = re;
    this.#imaginary[this.#count++] = im;
  }

  #meet(dtype: DType): void {
    const earlier = this.#dtype ?? dtype;
    if (earlier === dtype) this.#dtype = dtype;
    else this.#dtype = isComplexType(earlier) || isComplexType(dtype) ? 'complex128' : 'float64';
  }

  #ragged(item: unknown, axis: number): GyreError {
    const expected = `[${this.shape.slice(axis).join(', ')}]`;
    const found = `${describe(item)} at depth ${axis}, where the first entry has the shape ${expected}`;
    return new GyreError('shape', `${this.#subject} is ragged: it has ${found}`);
  }
}

/** Entries of one type keep it; mixed ones become `float64` or `complex128`. */
export function readNested(subject: string, data: unknown): ConcreteTensor {
  return new Reader(subject, data).finish();
}
