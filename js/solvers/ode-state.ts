// The state of an ODE: a tree of real or complex leaves to its caller, and one real vector to the methods.
import * as gy from '../index.js';
import { asFloat, isComplex, isSingle, mapLeaves, naming, precisionOf } from './leaves.js';

/** `mapLeaves` over `y0` and another tree, with an error that names that tree. */
function pairUp(subject: string, y0: unknown, other: unknown, fn: (leaf: gy.Tensor, other: gy.Tensor) => gy.Tensor): unknown {
  return naming(`odeint: ${subject} must be like y0`, () => mapLeaves((leaf, given) => fn(leaf, asFloat(given)), y0, other));
}

/** `dy` is the slope at `y0`. It makes a real leaf complex if it is, and may give plain numbers their precision. */
export function flattenState(y0: unknown, dy: unknown, times: gy.Tensor) {
  const subject = "the function's result";
  const like = pairUp(subject, y0, dy, (leaf, slope) => {
    const differs = (size: number, axis: number) =>
      typeof size === 'number' && typeof slope.shape[axis] === 'number' && size !== slope.shape[axis];
    if (slope.ndim > 0 && (slope.ndim !== leaf.ndim || leaf.shape.some(differs)))
      throw new gy.GyreError('shape', `a leaf has the shape [${slope.shape.join(', ')}], not [${leaf.shape.join(', ')}]`);
    return isComplex(slope) && !isComplex(leaf) ? gy.complex(leaf, 0) : leaf;
  });
  const dtype = precisionOf(y0, dy, times);

  const split = (leaf: gy.Tensor, value: gy.Tensor) => {
    const whole = value.broadcastTo(leaf.shape);
    return (isComplex(leaf) ? gy.stack([whole.real(), whole.imag()]) : whole).astype(dtype);
  };
  const join = (leaf: gy.Tensor, parts: gy.Tensor) => (isComplex(leaf) ? gy.complex(parts.get(0), parts.get(1)) : parts);
  const [start, unravel] = gy.tree.ravel(mapLeaves(split, like, like));
  const toTree = (y: gy.Tensor) => mapLeaves(join, like, unravel(y));
  const narrow = (leaf: gy.Tensor, value: gy.Tensor) => (isSingle(leaf) ? value.astype(leaf.dtype) : value);
  const spread = (leaf: gy.Tensor, value: gy.Tensor) => split(leaf, isComplex(leaf) ? gy.complex(value, value) : value);

  return {
    start,
    toTree,
    toVector: (slope: unknown) => gy.tree.ravel(pairUp(subject, like, slope, split))[0],
    /** Each leaf gets its own precision back. */
    toRows: (ys: gy.Tensor) => gy.vmap((y) => mapLeaves(narrow, like, toTree(y)))(ys),
    /** A tolerance for each entry, from a tree of them. */
    toTolerances: (atol: unknown) => gy.tree.ravel(pairUp('atol', like, atol, spread))[0],
  };
}
