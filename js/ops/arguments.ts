// Sorts the arguments of an op into operands and settings, by the parameters that the core lists for it.
import {
  asFlag,
  asInteger,
  asText,
  isArray,
  isPlainObject,
  plural,
  unknownOption,
  wrongKind,
} from '../check.js';
import type { CoreParameter } from '../core/bindings.js';
import { core } from '../core/module.js';
import { GyreError } from '../error.js';
import { ConcreteTensor } from '../tensor/concrete.js';
import { asOperand } from '../tensor/create.js';
import { asDType, isComplexType, isTypedArray } from '../tensor/dtype.js';
import { isComplexNumber } from '../tensor/nested.js';
import { Operand } from '../tensor/tensor.js';

/** A bare number stays one, since it is weak and may be whole. */
export type Entry = number | Operand;

export interface Setting {
  name: string;
  value: string | Entry | Entry[];
}

export interface Call {
  operands: Entry[];
  settings: Setting[];
}

interface Parameter extends CoreParameter {
  /** Such as `fft: n`. */
  subject: string;
}

export function asEntry(subject: string, value: unknown): Entry {
  return typeof value === 'number' ? value : asOperand(subject, value);
}

/** A size or another number that is known before the run. A scalar that has data is as good as its value. */
export function asScalar(subject: string, value: unknown): Entry {
  if (typeof value === 'number') return value;
  if (!(value instanceof Operand)) throw wrongKind(subject, 'a number', value);
  const isNumber = value instanceof ConcreteTensor && value.shape.length === 0 && !isComplexType(value.dtype);
  return isNumber ? value.values[0] : value;
}

function asList(value: unknown): readonly unknown[] | undefined {
  if (isArray(value) || isTypedArray(value)) return Array.from<unknown>(value);
  return value instanceof ConcreteTensor && value.shape.length === 1 ? [...value] : undefined;
}

/** A list of pairs, as `pad` takes, is read as one list. */
function asSizes(subject: string, value: unknown): Entry | Entry[] {
  const list = asList(value);
  if (list === undefined) return asScalar(subject, value);
  const isPairs = list.every((item) => isArray(item) && item.length === 2);
  return (isPairs ? list.flat() : list).map((size) => asScalar(`${subject}: each size`, size));
}

function asSetting({ kind, subject }: Parameter, value: unknown): Setting['value'] {
  switch (kind) {
    case 'size':
    case 'scalar':
      return asScalar(subject, value);
    case 'sizes':
      return asSizes(subject, value);
    case 'integer':
      return asInteger(subject, value);
    case 'integers':
      return (
        asList(value)?.map((item) => asInteger(`${subject}: each entry`, item)) ?? asInteger(subject, value)
      );
    case 'flag':
      return Number(asFlag(subject, value));
    case 'text':
      return asText(subject, value);
    case 'dtype':
      return asDType(subject, value);
    default:
      return kind === 'textOrTensor' && typeof value === 'string' ? value : asEntry(subject, value);
  }
}

function asOperands(subject: string, value: unknown): Entry[] {
  if (!isArray(value) || value.length === 0)
    throw wrongKind(subject, 'an array of one or more tensors', value);
  return Array.from(value, (item, index) => asEntry(`${subject}[${index}]`, item));
}

export class Signature {
  readonly #op: string;
  readonly #positional: Parameter[];
  /** What the last object may hold: the options, and the optional parameters by name. */
  readonly #named: Map<string, Parameter>;
  readonly #required: number;

  constructor(op: string) {
    const parameters = core()
      .parameters(op)
      .map((parameter) => ({ ...parameter, subject: `${op}: ${parameter.name}` }));
    this.#op = op;
    this.#positional = parameters.filter(({ use }) => use !== 'option');
    this.#named = new Map(
      parameters.filter(({ use }) => use !== 'required').map((item) => [item.name, item]),
    );
    this.#required = parameters.length - this.#named.size;
  }

  /** `null` and `undefined` leave an optional setting out. */
  read(args: readonly unknown[]): Call {
    let count = args.length;
    while (count > this.#required && args[count - 1] === undefined) count--;
    const last = args[count - 1];
    const options =
      count > this.#required && isPlainObject(last) && !isComplexNumber(last) ? last : undefined;
    if (options !== undefined) count--;
    if (count < this.#required || count > this.#positional.length) throw this.#wrongCount(count);

    const call: Call = { operands: [], settings: [] };
    for (let index = 0; index < count; index++) this.#add(call, this.#positional[index], args[index]);
    for (const [key, value] of options === undefined ? [] : Object.entries(options)) {
      const parameter = this.#named.get(key);
      if (parameter === undefined) throw unknownOption(this.#op, key, [...this.#named.keys()]);
      this.#add(call, parameter, value);
    }
    return call;
  }

  #add(call: Call, parameter: Parameter, value: unknown): void {
    const { name, subject, kind, use } = parameter;
    if (kind === 'operand') {
      call.operands.push(asEntry(subject, value));
    } else if (kind === 'operands') {
      call.operands = asOperands(subject, value);
    } else if (use === 'required' || (value !== undefined && value !== null)) {
      if (call.settings.some((setting) => setting.name === name))
        throw new GyreError('value', `${subject} is given twice`);
      call.settings.push({ name, value: asSetting(parameter, value) });
    }
  }

  #wrongCount(count: number): GyreError {
    const names = this.#positional.map(({ name, use }) => (use === 'optional' ? `${name}?` : name));
    const options = [...this.#named.values()].filter(({ use }) => use === 'option').map(({ name }) => name);
    if (options.length > 0) names.push(`{ ${options.join(', ')} }`);
    const usage = `${this.#op}(${names.join(', ')})`;
    return new GyreError(
      'value',
      `${this.#op}: it is called as ${usage}, not with ${plural(count, 'positional argument')}`,
    );
  }
}
