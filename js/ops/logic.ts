// Comparisons and logic, elementwise.
import type { Tensor, TensorLike } from '../tensor/tensor.js';
import { op } from './dispatch.js';
import type { Binary, Unary } from './types.js';

/** `a == b`. */
export const equal: Binary = op('equal');

/** `a != b`. */
export const notEqual: Binary = op('notEqual');

/** `a < b`. */
export const less: Binary = op('less');

/** `a <= b`. */
export const lessEqual: Binary = op('lessEqual');

/** `a > b`. */
export const greater: Binary = op('greater');

/** `a >= b`. */
export const greaterEqual: Binary = op('greaterEqual');

/** Whether both are true. */
export const logicalAnd: Binary = op('logicalAnd');

/** Whether either is true. */
export const logicalOr: Binary = op('logicalOr');

/** Whether `x` is false. */
export const logicalNot: Unary = op('logicalNot');

/** Whether `x` is NaN. */
export const isNaN: Unary = op('isNaN');

/** Whether `x` is neither infinite nor NaN. */
export const isFinite: Unary = op('isFinite');

/** `a` where `pred` is true, and `b` elsewhere. Both are computed; `cond` computes only one. */
export const where: (pred: TensorLike, a: TensorLike, b: TensorLike) => Tensor = op('where');
