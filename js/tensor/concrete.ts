// Tensors with data, which JavaScript owns.
import { type CoreTensor, type Id, Weakness } from '../core/bindings.js';
import { core, isLoaded } from '../core/module.js';
import { GyreError } from '../error.js';
import type { Trace } from '../trace/trace.js';
import {
  type AnyTensorData,
  copyOf,
  describeType,
  type DType,
  DTYPES,
  elementsIn,
  isComplexType,
  partsOf,
  STORAGE,
  type TensorData,
} from './dtype.js';
import { type Element, type NestedArray, Tensor } from './tensor.js';

interface Iteration {
  /** Another was opened before either had begun. */
  isPaired: boolean;
}

let unbegun: Iteration | undefined;

/**
 * Test runners compare tensors by their own enumerable properties, so those are the type, shape and values alone.
 * They also show a difference on copies that lack private members, so `toJSON` uses none.
 */
export class ConcreteTensor extends Tensor {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** Never changed and never handed out, so tensors may share it. */
  readonly values: TensorData;
  readonly #weakness: Weakness;
  readonly #fromVariable: boolean;
  #signature: string | undefined;

  constructor(
    dtype: DType,
    shape: readonly number[],
    values: TensorData,
    weakness: Weakness = Weakness.strong,
    fromVariable = false,
  ) {
    super();
    this.dtype = dtype;
    this.shape = Object.freeze(shape);
    this.values = values;
    this.#weakness = weakness;
    this.#fromVariable = fromVariable;
  }

  static fromCore({ dtype, shape, bytes }: CoreTensor): ConcreteTensor {
    const values = new STORAGE[DTYPES[dtype]](bytes.buffer);
    return new ConcreteTensor(DTYPES[dtype], shape, values);
  }

  get weakness(): Weakness {
    return this.#weakness;
  }

  /** It was computed from a variable outside any graph, so `recompute` could not bring it up to date. */
  get fromVariable(): boolean {
    return this.#fromVariable;
  }

  /** Tells its type, shape and weakness from all others. */
  get signature(): string {
    return (this.#signature ??= `${this.dtype}:${this.weakness}:${this.shape.join()}`);
  }

  get data(): AnyTensorData {
    return copyOf(this.dtype, this.values);
  }

  toCore(): CoreTensor {
    const { buffer, byteOffset, byteLength } = this.values;
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    return { dtype: DTYPES.indexOf(this.dtype), shape: this.shape, weakness: this.weakness, bytes };
  }

  recordIn(trace: Trace): Id {
    return trace.constant(this);
  }

  toConcrete(): this {
    return this;
  }

  item<T extends Element>(): T {
    if (elementsIn(this.shape) === 1) return elementOf(this, 0) as T;
    throw new GyreError(
      'shape',
      `item: ${this.#type} does not have exactly one element; use toArray() or data`,
    );
  }

  toArray<T extends NestedArray>(): T {
    let next = 0;
    const nest = (axis: number): NestedArray =>
      axis === this.shape.length
        ? elementOf(this, next++)
        : Array.from({ length: this.shape[axis] }, () => nest(axis + 1));
    return nest(0) as T;
  }

  toJSON(): NestedArray {
    return this.toArray();
  }

  /**
   * Iterating over a scalar is an error. But Jest and Vitest compare any two iterables side by side before they
   * compare properties, so when two iterations are opened together a scalar just has no rows.
   */
  [Symbol.iterator](): Iterator<Tensor> {
    unbegun = unbegun === undefined ? { isPaired: false } : Object.assign(unbegun, { isPaired: true });
    return this.#rows(unbegun);
  }

  *#rows(iteration: Iteration): Iterator<Tensor> {
    unbegun = undefined;
    if (this.shape.length === 0) {
      if (iteration.isPaired) return;
      throw new GyreError('shape', `${this.#type} has no axis to iterate over`);
    }
    const [rows, ...rowShape] = this.shape;
    const length = this.values.length / rows;
    for (let row = 0; row < rows; row++) {
      const values = copyOf(this.dtype, this.values.subarray(row * length, (row + 1) * length));
      yield new ConcreteTensor(this.dtype, rowShape, values, this.weakness, this.#fromVariable);
    }
  }

  [Symbol.toPrimitive](hint: string): number | string {
    const isNumber = this.shape.length === 0 && !isComplexType(this.dtype);
    if (isNumber && hint !== 'string') return this.values[0];
    if (hint !== 'number') return this.toString();
    throw new GyreError(
      'type',
      `${this.#type} is not a number; use ops such as mul() and less(), or read its data`,
    );
  }

  override toString(): string {
    return `Tensor ${this.#type}${isLoaded() ? ` ${core().format(this.toCore())}` : ''}`;
  }

  get #type(): string {
    return describeType(this.dtype, this.shape);
  }
}

function elementOf({ dtype, values }: ConcreteTensor, index: number): Element {
  const value = values[index * partsOf(dtype)];
  if (isComplexType(dtype)) return { re: value, im: values[2 * index + 1] };
  return dtype === 'bool' ? value !== 0 : value;
}
