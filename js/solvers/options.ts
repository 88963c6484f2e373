// Checks of what callers hand to a solver.
import * as gy from '../index.js';

/** A number, or a scalar tensor or variable. A tensor may be an argument of a compiled function, or differ by lane. */
export type Scalar = number | gy.Tensor | gy.Variable;

const MOST_TRIPS = 2 ** 31 - 1;

function isTensor(value: unknown): value is gy.Tensor | gy.Variable {
  return value instanceof gy.Tensor || value instanceof gy.Variable;
}

function describe(value: unknown): string {
  if (isTensor(value)) return `a ${value.dtype} tensor of rank ${value.ndim}`;
  if (typeof value === 'string') return `the string '${value}'`;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return 'an array';
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

function refusal(code: gy.ErrorCode, subject: string, expected: string, value: unknown): gy.GyreError {
  return new gy.GyreError(code, `${subject} must be ${expected}, not ${describe(value)}`);
}

function checkNumber(subject: string, value: unknown, expected: string, isValid: (value: number) => boolean): void {
  if (typeof value !== 'number') throw refusal('type', subject, expected, value);
  if (!isValid(value)) throw refusal('value', subject, expected, value);
}

/** A tensor's value is not known while recording, so only its type is checked. */
function checkScalar(subject: string, value: unknown, expected: string, isValid: (value: number) => boolean): void {
  if (!isTensor(value)) checkNumber(subject, value, expected, isValid);
  else if (value.ndim !== 0) throw refusal('shape', subject, 'a scalar', value);
  else if (!/float|int/.test(value.dtype)) throw refusal('type', subject, 'a real number', value);
}

/** Throws unless `value` is fit for `subject`, which is such as `cg: tol`. */
export type Check = (subject: string, value: unknown) => void;

/** A tolerance or a rate: a {@link Scalar} that is finite and not negative. */
export const nonNegative: Check = (subject, value) =>
  checkScalar(subject, value, 'a finite number that is not negative', (number) => number >= 0 && number < Infinity);

/** A {@link Scalar} from 0 up to, but not including, 1. */
export const fraction: Check = (subject, value) =>
  checkScalar(subject, value, 'at least 0 and less than 1', (number) => number >= 0 && number < 1);

const isWhole = (least: number) => (number: number) =>
  Number.isInteger(number) && number >= least && number <= MOST_TRIPS;

/** A number of trips, as a {@link Scalar}. */
export const count: Check = (subject, value) =>
  checkScalar(subject, value, `a whole number from 0 to ${MOST_TRIPS}`, isWhole(0));

/** A whole number that decides a shape, and so cannot be a tensor. */
export function size(least: number): Check {
  return (subject, value) =>
    checkNumber(subject, value, `a whole number from ${least} to ${MOST_TRIPS}`, isWhole(least));
}

export function oneOf(...choices: readonly string[]): Check {
  return (subject, value) => {
    if (choices.includes(value as string)) return;
    const expected = choices.map((choice) => `'${choice}'`).join(' or ');
    throw refusal(typeof value === 'string' ? 'value' : 'type', subject, expected, value);
  };
}

export const callback: Check = (subject, value) => {
  if (typeof value !== 'function') throw refusal('type', subject, 'a function', value);
};

/** `undefined` is an empty tree, but here it is likelier to be a missing argument or `return`. */
export function given<T>(subject: string, tree: T): T {
  if (tree === undefined) throw refusal('type', subject, 'a tensor or a tree', tree);
  return tree;
}

/** For an option that is checked where it is used, such as a tree. */
export const anything: Check = () => {};

/**
 * Refuses an option that has no entry in `checks`, or that fails its check. One that is `undefined` counts as left out.
 */
export function checkOptions<Options extends object>(
  solver: string,
  options: Options,
  checks: NoInfer<Record<keyof Options, Check>>,
): void {
  if (Object.prototype.toString.call(options) !== '[object Object]')
    throw refusal('type', `${solver}: the options`, 'an object', options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, name)) {
      const known = Object.keys(checks).join(', ');
      throw new gy.GyreError('value', `${solver}: there is no option '${name}'; its options are ${known}`);
    }
    if (value !== undefined) checks[name as keyof Options](`${solver}: ${name}`, value);
  }
}
