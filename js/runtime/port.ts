// The inputs and outputs of a graph.
import type { CorePort, Weakness } from '../core/bindings.js';
import { type DType, DTYPES, elementsIn, isComplexType, STORAGE } from '../tensor/dtype.js';
import { Operand } from '../tensor/tensor.js';
import type { Leaf } from '../tree/types.js';
import { rankOf, sizeOf } from './leaf.js';

export class Port {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly (number | null)[];
  readonly weakness: Weakness;
  readonly fromVariable: boolean;
  /** The kind of typed array that holds it. */
  readonly storageName: string;
  /** The length of its interleaved data, if it is complex and no size is open. */
  readonly #interleavedLength: number | undefined;

  constructor({ name, dtype, shape, weakness, fromVariable }: CorePort) {
    this.name = name;
    this.dtype = DTYPES[dtype];
    this.shape = shape;
    this.weakness = weakness;
    this.fromVariable = fromVariable;
    this.storageName = STORAGE[this.dtype].name;
    const isFixed = shape.every((size) => size !== null);
    this.#interleavedLength = isFixed && isComplexType(this.dtype) ? 2 * elementsIn(shape) : undefined;
  }

  /** A typed array holds real numbers, unless it has two of them for each element of a complex input. */
  isInterleaved(leaf: Leaf): boolean {
    return typeof leaf === 'object' && !(leaf instanceof Operand) && leaf.length === this.#interleavedLength;
  }

  /** The rank of an argument for this input. */
  rankOf(leaf: Leaf): number {
    return this.isInterleaved(leaf) ? this.shape.length : rankOf(leaf);
  }

  sizeOf(leaf: Leaf, axis: number): number {
    return this.isInterleaved(leaf) ? (this.shape[axis] ?? 0) : sizeOf(leaf, axis);
  }
}
