// Callers' unknowns are trees, and the solvers work on one vector.
import * as gy from '../index.js';

/** A function of one vector. */
export type VectorFunction = (x: gy.Tensor) => gy.Tensor;

export const isComplex = (x: gy.Tensor | gy.Variable): boolean => x.dtype.startsWith('complex');
export const isSingle = (x: gy.Tensor): boolean => x.dtype === 'float32' || x.dtype === 'complex64';
export const isWeak = (x: gy.Tensor): boolean => !isSingle(x) && isSingle(x.add(gy.zeros([], { dtype: 'float32' })));

/** The distance from 1 to the next number of `x`'s precision. */
export const epsilonOf = (x: gy.Tensor): number => (isSingle(x) ? 2 ** -23 : 2 ** -52);

/** A real scalar of `x`'s precision. */
export const scalarLike = (x: gy.Tensor, value: gy.TensorLike): gy.Tensor =>
  gy.astype(value, isSingle(x) ? 'float32' : 'float64');

/** The largest magnitude in a vector, which may be empty. */
export const largest = (x: gy.Tensor): gy.Tensor =>
  (typeof x.size === 'number' && x.size > 0 ? x : x.pad([0, 1])).abs().max();

/** Norms that are fit to divide by: 1 in place of 0. */
export const nonzero = (norms: gy.Tensor): gy.Tensor => gy.where(norms.greater(0), norms, 1);

/** The length of a vector, which may be open, brought between 1 and `most`. */
export const lengthUpTo = (x: gy.Tensor, most: number): gy.Size =>
  typeof x.size === 'number' ? Math.max(1, Math.min(x.size, most)) : gy.clip(x.size, 1, most);

/** Calls `fn` inside the graph that is being recorded. If there is none, it makes one for this call. */
export function inOneGraph<T, R>(tree: T, fn: (tree: gy.Tensors<T>) => R): R {
  const compiled = gy.compile(fn as (tree: gy.Leaf) => unknown);
  try {
    return compiled(tree as gy.Leaf) as R;
  } finally {
    compiled.dispose();
  }
}

/** A leaf as a tensor of floats. Integers become weak ones. */
export const asFloats = (leaf: gy.Leaf): gy.Tensor => gy.div(leaf, 1);
const floatsIn = (tree: unknown): gy.Tensor[] => (gy.tree.leaves(tree) as gy.Leaf[]).map(asFloats);
const partsOf = (x: gy.Tensor): gy.Tensor[] => (isComplex(x) ? [x.real(), x.imag()] : [x]);
const asComplex = (x: gy.Tensor): gy.Tensor => (isComplex(x) ? x : x.add({ re: 0, im: 0 }));

/** The real and imaginary parts of all the entries of a tree, as one vector. */
export const realVectorOf = (tree: unknown): gy.Tensor => gy.tree.ravel(floatsIn(tree).map(partsOf))[0];

export const describeShape = ({ shape }: gy.Tensor): string =>
  `[${shape.map((size) => (typeof size === 'number' ? size : '?')).join(', ')}]`;

/** Whether two sizes are known, and differ. */
export const differ = (a: gy.Size, b: gy.Size): boolean => typeof a === 'number' && typeof b === 'number' && a !== b;

export const shapesDiffer = (a: gy.Tensor, b: gy.Tensor): boolean =>
  a.ndim !== b.ndim || a.shape.some((size, axis) => differ(size, b.shape[axis]));

/** Converts between trees like a given one and vectors. */
export class Unknowns<T> {
  /** The given tree, as a vector. */
  readonly vector: gy.Tensor;
  /** Whether any leaf has single precision, which then limits the accuracy of all. */
  readonly isSingle: boolean;
  readonly #like: gy.Tensors<T>;
  readonly #leaves: gy.Tensor[];
  readonly #split: (leaf: gy.Tensor) => gy.Tensor[];
  readonly #unravel: (vector: gy.Tensor) => gy.Tensor[][];

  /**
   * The vector is real, with the two parts of complex leaves apart, unless the problem is linear. Then it is complex if
   * `like` or the result of `f` is. Bare numbers take the precision of that result.
   */
  constructor(like: gy.Tensors<T>, f: (x: gy.Tensors<T>) => unknown, { isLinear = false } = {}) {
    this.#like = like;
    const leaves = (this.#leaves = floatsIn(like));
    const results = isLinear || leaves.every(isWeak) ? floatsIn(f(this.#arrange(leaves))) : [];
    this.#split = isLinear && [...leaves, ...results].some(isComplex) ? (leaf) => [asComplex(leaf)] : partsOf;
    const [vector, unravel] = gy.tree.ravel(leaves.map(this.#split));
    const single = isComplex(vector) ? 'complex64' : 'float32';
    this.vector = vector.astype(leaves.every(isWeak) && results.some(isSingle) ? single : vector.dtype);
    this.isSingle = [this.vector, ...leaves].some(isSingle);
    this.#unravel = unravel;
  }

  toTree(vector: gy.Tensor): gy.Tensors<T> {
    return this.#arrange(this.#unravel(vector).map(([re, im]) => (im === undefined ? re : gy.complex(re, im))));
  }

  /** `subject` names the tree in errors, as in `cg: x0`. */
  toVector(subject: string, tree: unknown): gy.Tensor {
    const parts = floatsIn(this.#inOrder(subject, tree)).map((leaf, place) => {
      const model = this.#leaves[place];
      if (shapesDiffer(leaf, model))
        throw new gy.GyreError(
          'shape',
          `${subject} has the shape ${describeShape(leaf)} where the unknown has ${describeShape(model)}`,
        );
      if (isComplex(leaf) && !isComplex(model) && !isComplex(this.vector))
        throw new gy.GyreError('type', `${subject} is complex where the unknown is real`);
      return this.#split(isComplex(model) ? asComplex(leaf) : leaf);
    });
    return gy.tree.ravel(parts)[0].astype(this.vector.dtype).reshape(this.vector.shape);
  }

  /** A function from trees to such trees, as one of vectors. */
  onVectors(subject: string, f: (x: gy.Tensors<T>) => unknown): VectorFunction {
    return (x) => this.toVector(subject, f(this.toTree(x)));
  }

  #arrange(leaves: gy.Tensor[]): gy.Tensors<T> {
    let next = 0;
    return gy.tree.map(() => leaves[next++], this.#like) as gy.Tensors<T>;
  }

  #inOrder(subject: string, tree: unknown): unknown {
    try {
      return gy.tree.map((_, leaf) => leaf, this.#like, tree);
    } catch (cause) {
      if (!(cause instanceof gy.GyreError)) throw cause;
      const detail = cause.message.replace('tree.map: ', '').replace('tree 0', 'the unknown').replace('tree 1', 'that given');
      throw new gy.GyreError(cause.code, `${subject} must be a tree like the unknown: ${detail}`, { cause });
    }
  }
}
