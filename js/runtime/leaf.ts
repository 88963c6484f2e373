// The types of leaves, found without making tensors of them.
import { type CoreType, Weakness } from '../core/bindings.js';
import { ConcreteTensor } from '../tensor/concrete.js';
import { type DType, dtypeOfArray, DTYPES } from '../tensor/dtype.js';
import { Operand } from '../tensor/tensor.js';
import { RecordedTensor } from '../trace/recorded.js';
import type { Leaf } from '../tree/types.js';

export function dtypeOfLeaf(leaf: Leaf): DType {
  if (typeof leaf === 'number') return 'float64';
  if (typeof leaf === 'boolean') return 'bool';
  return leaf instanceof Operand ? leaf.dtype : dtypeOfArray(leaf);
}

export function rankOf(leaf: Leaf): number {
  if (typeof leaf !== 'object') return 0;
  return leaf instanceof Operand ? leaf.shape.length : 1;
}

export function sizeOf(leaf: Leaf, axis: number): number {
  if (typeof leaf !== 'object') return 1;
  return leaf instanceof Operand ? leaf.shape[axis] : leaf.length;
}

/** As an argument, a number is a weak float even if it is whole. */
function weaknessOf(leaf: Leaf): Weakness {
  const isWeak =
    typeof leaf === 'number' || (leaf instanceof ConcreteTensor && leaf.weakness !== Weakness.strong);
  return isWeak ? Weakness.weak : Weakness.strong;
}

/** The type of the input that takes this argument. */
export function typeOfLeaf(subject: string, leaf: Leaf): CoreType {
  if (leaf instanceof RecordedTensor) leaf.toConcrete(subject);
  const shape = Array.from({ length: rankOf(leaf) }, (_, axis) => sizeOf(leaf, axis));
  return { dtype: DTYPES.indexOf(dtypeOfLeaf(leaf)), shape, weakness: weaknessOf(leaf) };
}

/** Whether `typeOfLeaf` would give this type. It allocates nothing. */
export function leafHasType(leaf: Leaf, { dtype, shape, weakness }: CoreType): boolean {
  if (leaf instanceof RecordedTensor) return false;
  if (dtypeOfLeaf(leaf) !== DTYPES[dtype] || weaknessOf(leaf) !== weakness || rankOf(leaf) !== shape.length)
    return false;
  for (let axis = 0; axis < shape.length; axis++) if (sizeOf(leaf, axis) !== shape[axis]) return false;
  return true;
}
