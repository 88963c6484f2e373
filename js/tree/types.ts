// Types that follow trees: tensors nested in arrays and plain objects.
import type { Variable } from '../state/variable.js';
import type { TypedArray } from '../tensor/dtype.js';
import type { Operand, Tensor, TensorLike } from '../tensor/tensor.js';

/** What a tree can hold. A plain array or object is always a branch, so a vector is a typed array or a tensor. */
export type Leaf = Operand | number | boolean | TypedArray;

/** A tree like `T` with `L` at every leaf. `null` and `undefined` are empty branches. */
export type MapLeaves<T, L> = [TensorLike] extends [T]
  ? L
  : T extends Leaf
    ? L
    : T extends object
      ? { -readonly [K in keyof T]: MapLeaves<T[K], L> }
      : T;

/** Whatever a tree like `T` has at its leaves. */
export type LeafOf<T> = [TensorLike] extends [T]
  ? Leaf
  : T extends Leaf
    ? T
    : T extends readonly unknown[]
      ? LeafOf<T[number]>
      : T extends object
        ? LeafOf<T[keyof T]>
        : never;

/** A tree like `T`, of tensors. */
export type Tensors<T> = MapLeaves<T, Tensor>;

/** A tree like `T` with anything at its leaves that can stand for a tensor there. */
export type Like<T> = [TensorLike] extends [T]
  ? Leaf
  : T extends Leaf
    ? Leaf
    : T extends object
      ? { readonly [K in keyof T]: Like<T[K]> }
      : T;

/** As {@link Like}, but `null` may stand for any leaf or branch. */
export type LikeOrNull<T> =
  | null
  | ([TensorLike] extends [T]
      ? Leaf
      : T extends Leaf
        ? Leaf
        : T extends object
          ? { readonly [K in keyof T]: LikeOrNull<T[K]> }
          : T);

/** The arguments that a function with the parameters `A` can be called with. */
export type Arguments<A extends readonly unknown[]> = { [K in keyof A]: Like<A[K]> };

/** A tree like `T`, of typed arrays for `runInto` to fill. */
export type Outputs<T> = MapLeaves<T, TypedArray>;

/** A loop's state that began as `T`: tensors, and the variables that are passed by reference. */
export type State<T> = T extends Variable
  ? Variable
  : T extends Leaf
    ? Tensor
    : T extends object
      ? { -readonly [K in keyof T]: State<T[K]> }
      : T;
