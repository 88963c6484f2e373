// The core's table of ops, and what the generators read from it alike.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/**
 * As in core/ops/parameter.hpp.
 * @typedef {object} Parameter
 * @property {string} name
 * @property {'operand' | 'operands' | 'tensor' | 'textOrTensor' | 'size' | 'sizes' | 'scalar' | 'integer'
 *   | 'integers' | 'flag' | 'text' | 'dtype' | 'tensors'} kind
 * @property {'required' | 'optional' | 'option'} use
 * @property {'usual' | 'list' | 'pairs' | 'needed' | 'rest' | 'twoLists' | 'numbered' | 'count'
 *   | 'index' | 'ofIndex' | 'window' | 'ofWindow' | 'orText'} typing
 * @property {string} description
 * @property {number | string} [default]
 * @property {string[]} choices
 */

/**
 * As in core/ops/composite.hpp.
 * @typedef {object} Op
 * @property {string} name
 * @property {string} topic
 * @property {string} topicSummary
 * @property {string} description
 * @property {boolean} isMethod
 * @property {boolean} givesLoneResultBare
 * @property {boolean} needsOptions
 * @property {boolean} takesOptionsEarly
 * @property {string} [loneParameter]
 * @property {string[]} [results] Only if it gives several.
 * @property {{ option?: string, value?: string, results: string[] }[]} resultCases
 * @property {Parameter[]} parameters
 */

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const NOTICE = '// Written by ./dev generate from the table of ops in core/ops. Do not edit.';
const WIDTH = 110;
/** A reserved word can name an export but not a constant. The constant's name is exported too. */
export const UNRESERVED = new Map([['var', 'variance']]);

/** Each type of options serves all ops whose options have the names and kinds of this op's. */
const SHARED_OPTIONS = {
  ArgReduceOptions: 'argmin',
  AxesOptions: 'fftshift',
  AxisOptions: 'concat',
  ConvolveOptions: 'fftconvolve',
  CorrelateOptions: 'correlate',
  DctOptions: 'dct',
  DTypeOptions: 'zeros',
  FftnOptions: 'fftn',
  FftOptions: 'fft',
  FrequencyOptions: 'fftfreq',
  IndexOptions: 'get',
  ReduceOptions: 'sum',
};

/** @returns {Op[]} In the order of their topics. */
export const readTable = () => JSON.parse(execFileSync(`${root}build/list_ops`, { encoding: 'utf8' }));

/** @param {Op} op */
export const positionalOf = (op) =>
  op.parameters.filter(({ use, typing }) => use !== 'option' && typing !== 'ofIndex');
/** @param {Op} op */
export const optionsOf = (op) => op.parameters.filter(({ use }) => use === 'option');
/** JavaScript gives a window's number with its name. @param {Op} op */
export const scriptOptionsOf = (op) => optionsOf(op).filter(isInScript);
/** @param {Parameter} parameter */
export const isInScript = ({ typing }) => typing !== 'ofWindow';
/** @param {Op} op */
export const needsOptions = (op) =>
  op.needsOptions || op.parameters.some(({ typing }) => typing === 'needed');
/** `random` for `random.key`. @param {Op} op */
export const namespaceOf = (op) => op.name.slice(0, Math.max(op.name.indexOf('.'), 0));
/** `key` for `random.key`. @param {Op} op */
export const shortNameOf = (op) => op.name.slice(op.name.indexOf('.') + 1);

/**
 * @template T
 * @param {T[]} items @param {(item: T) => string} keyOf
 * @returns {[string, T[]][]} In the order in which the keys first come.
 */
export function groups(items, keyOf) {
  return [...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

/**
 * The ways to call an op, each as its positional parameters. `standsFor` is what the core calls one of them.
 * @param {Op} op
 * @returns {(Parameter & { standsFor: string })[][]}
 */
export function formsOf(op) {
  const all = positionalOf(op).map((parameter) => ({ ...parameter, standsFor: parameter.name }));
  if (!op.takesOptionsEarly) return [all];
  const fewest = all.filter(({ use }) => use === 'required').length;
  return Array.from({ length: all.length - fewest + 1 }, (_, more) =>
    all.slice(0, fewest + more).map((parameter) => ({
      ...parameter,
      name: fewest + more === 1 ? (op.loneParameter ?? parameter.name) : parameter.name,
      use: /** @type {const} */ ('required'),
    })),
  );
}

/** The name of the type of an op's options. @param {Op} op @param {Op[]} table */
export function optionsTypeOf(op, table) {
  const shapeOf = (/** @type {Op} */ any) =>
    optionsOf(any)
      .map(({ name, kind }) => `${name} ${kind}`)
      .join();
  const shared = Object.entries(SHARED_OPTIONS).find(([, model]) =>
    table.some((other) => other.name === model && shapeOf(other) === shapeOf(op)),
  );
  return shared?.[0] ?? `${shortNameOf(op).replace(/^./, (first) => first.toUpperCase())}Options`;
}

/**
 * Each type of options, with its ops. A field has a default only if all of them agree on it.
 * @param {Op[]} table
 * @returns {{ name: string, ops: Op[], fields: Parameter[] }[]}
 */
export function optionTypes(table) {
  const withOptions = table.filter((op) => optionsOf(op).length > 0);
  return groups(withOptions, (op) => optionsTypeOf(op, table)).map(([name, ops]) => ({
    name,
    ops,
    fields: optionsOf(ops[0]).map((field, index) =>
      ops.every((op) => optionsOf(op)[index].default === field.default)
        ? field
        : { ...field, default: undefined },
    ),
  }));
}

/** A default or a choice, as it is written in JavaScript. @param {Parameter} parameter @param {number | string} value */
export function literal({ kind, typing }, value) {
  if (typing === 'orText' && typeof value === 'string') return `'${value}'`;
  if (kind === 'flag') return String(value !== 0);
  return ['text', 'textOrTensor', 'dtype'].includes(kind) ? `'${value}'` : String(value);
}

/** Breaks text into lines that each begin with `prefix`. @param {string} prefix @param {string} text */
export function wrapped(prefix, text) {
  const line = new RegExp(`\\S(?:.{0,${WIDTH - prefix.length - 2}}\\S)?(?= |$)|\\S+`, 'g');
  return (text.match(line) ?? []).map((words) => prefix + words);
}
