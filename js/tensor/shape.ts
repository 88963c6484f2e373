// Checks of shapes that callers write out.
import { asInteger } from '../check.js';
import { MAX_RANK } from '../core/bindings.js';
import { GyreError } from '../error.js';
import { elementsIn } from './dtype.js';

const MAX_ELEMENTS = 2 ** 31;

export function asLength(subject: string, size: unknown): number {
  const length = asInteger(subject, size);
  if (length < 0) throw new GyreError('shape', `${subject} must not be negative, but is ${length}`);
  return length;
}

/** The number of elements, once the shape is found to be within the limits. */
export function checkedElements(subject: string, shape: readonly number[]): number {
  if (shape.length > MAX_RANK) throw new GyreError('limit', `${subject} has more than ${MAX_RANK} axes`);
  if (elementsIn(shape.map((size) => Math.max(size, 1))) > MAX_ELEMENTS) {
    throw new GyreError(
      'limit',
      `${subject} has the shape [${shape.join(', ')}], past the limit of 2^31 elements`,
    );
  }
  return elementsIn(shape);
}
