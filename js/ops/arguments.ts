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
import { type CoreParameter, MAX_RANK } from '../core/bindings.js';
import { core } from '../core/module.js';
import { GyreError } from '../error.js';
import { ConcreteTensor } from '../tensor/concrete.js';
import { asOperand } from '../tensor/create.js';
import { asDType, isComplexType, isTypedArray } from '../tensor/dtype.js';
import { isComplexNumber } from '../tensor/nested.js';
import { Operand, Tensor, type TensorLike } from '../tensor/tensor.js';

/** Each axis may be dropped and another added, beside one `...`. */
const MAX_INDEX_ITEMS = 2 * MAX_RANK + 1;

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

function asIntegers(subject: string, value: unknown): number | number[] {
  return asList(value)?.map((item) => asInteger(`${subject}: each entry`, item)) ?? asInteger(subject, value);
}

function asTwoLists(subject: string, value: readonly unknown[]): number[] {
  const lists = value.map((list) => [asIntegers(subject, list)].flat());
  if (lists.length === 2 && lists[0].length === lists[1].length) return lists.flat();
  throw new GyreError('value', `${subject} must be two lists of one length, not ${JSON.stringify(value)}`);
}

function asSetting({ kind, typing, choices, subject }: Parameter, value: unknown): Setting['value'] {
  if (typing === 'orText' && typeof value === 'string') return value;
  switch (kind) {
    case 'tensors':
      return asList(value)?.map((entry) => asScalar(`${subject}: each entry`, entry)) ?? asScalar(subject, value);
    case 'size':
    case 'scalar':
      return asScalar(subject, value);
    case 'sizes':
      return asSizes(subject, value);
    case 'integer':
      return asInteger(subject, value);
    case 'integers':
      return typing === 'twoLists' && isArray(value) ? asTwoLists(subject, value) : asIntegers(subject, value);
    case 'flag':
      return Number(asFlag(subject, value));
    case 'text':
      if (typing !== 'numbered' || typeof value !== 'number') return asText(subject, value);
      return value in choices ? choices[value] : String(value);
    case 'dtype':
      return asDType(subject, value);
    default:
      if (typing === 'count' && value instanceof Operand) return asScalar(subject, value);
      return kind === 'textOrTensor' && typeof value === 'string' ? value : asEntry(subject, value);
  }
}

function asOperands(subject: string, value: unknown): Entry[] {
  if (!isArray(value) || value.length === 0)
    throw wrongKind(subject, 'an array of one or more tensors', value);
  return Array.from(value, (item, index) => asEntry(`${subject}[${index}]`, item));
}

function listsRecorded(value: unknown, depth = MAX_RANK): value is readonly unknown[] {
  const isRecorded = (item: unknown) => item instanceof Operand && !(item instanceof ConcreteTensor);
  return depth > 0 && isArray(value) && value.some((item) => isRecorded(item) || listsRecorded(item, depth - 1));
}

export class Signature {
  readonly #op: string;
  readonly #positional: Parameter[];
  /** What the last object may hold: the options, and the optional parameters by name. */
  readonly #named: Map<string, Parameter>;
  readonly #required: number;
  readonly #writesAtIndex: boolean;

  readonly #stack: (scalars: readonly TensorLike[]) => Operand;

  constructor(op: string, stack: (scalars: readonly TensorLike[]) => Operand) {
    const parameters = core()
      .parameters(op)
      .filter(({ typing }) => typing !== 'ofIndex')
      .map((parameter) => ({ ...parameter, subject: `${op}: ${parameter.name}` }));
    this.#op = op;
    this.#stack = stack;
    this.#positional = parameters.filter(({ use }) => use !== 'option');
    this.#named = new Map(
      parameters
        .filter(({ use, typing }) => use !== 'required' && typing !== 'rest' && typing !== 'ofWindow')
        .map((item) => [item.name, item]),
    );
    this.#writesAtIndex = parameters.at(1)?.typing === 'index' && parameters[2].kind === 'operand';
    this.#required = parameters.filter(({ use }) => use === 'required').length;
  }

  /** `null` and `undefined` leave an optional setting out, but `null` is the choice `'none'` if there is one. */
  read(args: readonly unknown[]): Call {
    let count = args.length;
    while (count > this.#required && args[count - 1] === undefined) count--;
    const last = args[count - 1];
    const options =
      count > this.#required && isPlainObject(last) && !isComplexNumber(last) ? last : undefined;
    if (options !== undefined) count--;
    const lastPlace = this.#positional.length - 1;
    const isOpenEnded = this.#positional.at(-1)?.typing === 'rest';
    if (count < this.#required || (count > lastPlace + 1 && !isOpenEnded)) throw this.#wrongCount(count);

    if (this.#writesAtIndex && args[0] instanceof Operand && !(args[0] instanceof Tensor)) {
      throw new GyreError(
        'type',
        `${this.#op}: it gives a new tensor, and would leave the variable as it is. Write ` +
          `v.assign(v.read().${this.#op}(index, value))`,
      );
    }
    const call: Call = { operands: [], settings: [] };
    const arrays: Entry[] = [];
    for (let place = 0; place < count; place++) {
      const parameter = this.#positional[Math.min(place, lastPlace)];
      const isIndex = parameter.typing === 'index';
      this.#add(call, parameter, isIndex ? this.#readIndex(parameter.subject, args[place], arrays) : args[place]);
    }
    call.operands.push(...arrays);
    for (const [key, value] of options === undefined ? [] : Object.entries(options)) {
      const parameter = this.#named.get(key);
      if (parameter === undefined) throw unknownOption(this.#op, key, [...this.#named.keys()]);
      this.#add(call, parameter, value === null && parameter.choices.includes('none') ? 'none' : value);
    }
    return call;
  }

  /** Gives the text of an index, with a `?` for each of the arrays that it adds to `arrays`. */
  #readIndex(subject: string, index: unknown, arrays: Entry[]): string {
    const textOf = (item: unknown) => {
      if (item === null) return 'None';
      if (typeof item === 'string') return item;
      arrays.push(asEntry(subject, this.#stacked(item)));
      return '?';
    };
    if (!isArray(index)) return textOf(index);
    if (index.length > MAX_INDEX_ITEMS) {
      throw new GyreError(
        'shape',
        `${subject} has ${index.length} items, one for each axis. To list entries of the first axis, write [list]`,
      );
    }
    return Array.from(index, textOf).join(', ');
  }

  /** A list of places, bounds or the like may hold tensors that have no data to read yet. */
  #stacked(value: unknown): unknown {
    return listsRecorded(value) ? this.#stack(value.map((item) => this.#stacked(item)) as TensorLike[]) : value;
  }

  #add(call: Call, parameter: Parameter, value: unknown): void {
    const { name, subject, kind, use, typing } = parameter;
    if (kind === 'operand' || typing === 'rest') {
      call.operands.push(asEntry(subject, typing === 'list' ? this.#stacked(value) : value));
    } else if (kind === 'operands') {
      call.operands = call.operands.concat(asOperands(subject, value));
    } else if (typing === 'window' && isArray(value) && typeof value[0] === 'string') {
      if (value.length !== 2) throw wrongKind(subject, "a name, or a name and a number such as ['kaiser', 8]", value);
      call.settings.push({ name, value: value[0] }, { name: 'windowNumber', value: asEntry(subject, value[1]) });
    } else if (use === 'required' || (value !== undefined && value !== null)) {
      if (call.settings.some((setting) => setting.name === name))
        throw new GyreError('value', `${subject} is given twice`);
      call.settings.push({ name, value: asSetting(parameter, kind === 'tensor' ? this.#stacked(value) : value) });
    }
  }

  #wrongCount(count: number): GyreError {
    const names = this.#positional.map(({ name, use, typing }) => {
      if (typing === 'rest') return `...${name}`;
      return use === 'optional' ? `${name}?` : name;
    });
    const options = [...this.#named.values()].filter(({ use }) => use === 'option').map(({ name }) => name);
    if (options.length > 0) names.push(`{ ${options.join(', ')} }`);
    const usage = `${this.#op}(${names.join(', ')})`;
    return new GyreError(
      'value',
      `${this.#op}: it is called as ${usage}, not with ${plural(count, 'positional argument')}`,
    );
  }
}
