// The ops' functions in JavaScript, with their types.
import {
  formsOf,
  groups,
  isInScript,
  literal,
  namespaceOf,
  needsOptions,
  NOTICE,
  optionTypes,
  positionalOf,
  scriptOptionsOf,
  shortNameOf,
  UNRESERVED,
  wrapped,
} from './table.mjs';

/** @import { Op, Parameter } from './table.mjs' */

const FOLDER = 'js/ops/generated';

/** The types of options that the package exports by name. */
const NAMED_OPTIONS = ['AxisOptions', 'DTypeOptions', 'FftnOptions', 'FftOptions', 'StftOptions'];
/** Likewise for choices: an op that has them, its parameter, and a description. */
const NAMED_CHOICES = {
  Norm: ['fft', 'norm', 'Which direction of a transform is scaled, as in NumPy.'],
  WindowName: ['window', 'name', 'The windows that are known by name.'],
};

/** @type {Record<Parameter['kind'], string>} */
const TYPES = {
  operand: 'TensorLike',
  operands: 'readonly TensorLike[]',
  tensor: 'TensorLike',
  tensors: 'TensorLike | readonly TensorLike[]',
  textOrTensor: 'string | TensorLike',
  size: 'Size',
  sizes: 'Shape | Int32Array',
  scalar: 'Size',
  integer: 'number',
  integers: 'Axes',
  flag: 'boolean',
  text: 'string',
  dtype: 'DType',
};

/** The names that generated code may use, by the module that has them. */
const IMPORTS = {
  '../../tensor/dtype.js': ['type DType'],
  '../../tensor/tensor.js': ['type Shape', 'type Size', 'type Tensor', 'type TensorLike'],
  '../dispatch.js': ['op', 'opWithOneOrSeveralResults', 'opWithSeveralResults'],
  '../types.js': ['type Axes', 'type Binary', 'type Index', 'type Unary', 'type Window'],
};

/** @param {Parameter} parameter */
function typeOf(parameter) {
  const { kind, typing, choices } = parameter;
  if (typing === 'index') return 'Index';
  if (typing === 'twoLists') return 'number | readonly Axes[]';
  if (typing === 'list' && kind !== 'operand') return `readonly ${kind === 'sizes' ? 'Size' : 'number'}[]`;
  if (typing === 'pairs') return `${TYPES[kind]} | readonly (readonly Size[])[]`;
  if (typing === 'window') return kind === 'textOrTensor' ? 'Window | TensorLike' : 'Window';
  if (choices.length === 0) return TYPES[kind];
  const union = choices.map((choice) => literal(parameter, choice)).join(' | ') + (choices.includes('none') ? ' | null' : '');
  if (typing === 'orText') return `${TYPES[kind]} | ${union}`;
  if (typing === 'numbered') return [union, ...choices.keys()].join(' | ');
  return kind === 'textOrTensor' ? `${union} | TensorLike` : union;
}

/** @param {string} indent @param {string} text */
function docComment(indent, text) {
  const lines = wrapped(`${indent} * `, text);
  return lines.length === 1
    ? `${indent}/** ${text} */`
    : [`${indent}/**`, ...lines, `${indent} */`].join('\n');
}

/** @param {Parameter} parameter @param {string} subject */
function defaultOf(parameter, subject) {
  return parameter.default === undefined ? '' : ` ${subject} \`${literal(parameter, parameter.default)}\`.`;
}

/** @param {Parameter[]} fields @param {string} indent @param {(field: Parameter) => string} typeOfField */
function objectType(fields, indent, typeOfField) {
  const lines = fields.flatMap((field) => [
    docComment(`${indent}  `, field.description + defaultOf(field, 'The default is')),
    `${indent}  ${field.name}${field.typing === 'needed' ? '' : '?'}: ${typeOfField(field)};`,
  ]);
  return ['{', ...lines, `${indent}}`].join('\n');
}

/** An axis that has no default may be `null`, as NumPy's may be `None`. @param {Parameter} option */
const optionType = (option) =>
  typeOf(option) + (option.name === 'axis' && option.default === undefined ? ' | null' : '');

/** @param {Op} op @param {Parameter[]} form @param {string} indent */
function parameterList(op, form, indent, options = scriptOptionsOf(op)) {
  const optional = form.filter(({ use }) => use === 'optional');
  const texts = form.map((parameter) => {
    const { name, use, typing } = parameter;
    const type = typeOf(parameter);
    if (typing === 'rest') return `...${name}: TensorLike[]`;
    if (use === 'required') return `${name}: ${type}`;
    // A lone optional parameter is often given by name.
    const byName = optional.length === 1 && options.length === 0 ? ` | { ${name}?: ${type} }` : '';
    return `${name}?: ${type} | null${byName}`;
  });
  if (options.length > 0) {
    const object = objectType(options, `${indent}  `, optionType);
    const last = form.at(-1);
    if (last?.typing === 'rest') {
      texts.splice(-1, 1, `...${last.name}: TensorLike[] | [...TensorLike[], ${object}]`);
    } else {
      texts.push(`options${needsOptions({ ...op, parameters: options }) ? '' : '?'}: ${object}`);
    }
  }
  const line = texts.join(', ');
  if (!line.includes('\n') && line.length < 70) return `(${line})`;
  return `(\n${texts.map((text) => `${indent}  ${text}${text.startsWith('...') ? '' : ','}\n`).join('')}${indent})`;
}

/** @param {Op} op */
function resultType({ results, givesLoneResultBare }) {
  if (results === undefined) return 'Tensor';
  // Which it is depends on a rank, which types do not show.
  if (givesLoneResultBare) return 'Tensor & readonly Tensor[]';
  return results.length === 0 ? 'Tensor[]' : tupleOf(results);
}

/** @param {string[]} results */
const tupleOf = (results) => `[${results.map((name) => `${name}: Tensor`).join(', ')}]`;

/** An overload for each way in which the options decide the results. @param {Op} op @param {string} doc */
function typeByCases(op, doc) {
  const overloads = op.resultCases.map(({ option, value, results }) => {
    const options = scriptOptionsOf(op).flatMap((field) => {
      const others = op.resultCases.filter((other) => other.option === field.name).map((other) => other.value);
      if (field.name === option)
        return [{ ...field, typing: /** @type {const} */ ('needed'), choices: value ? [value] : field.choices }];
      if (others.includes(undefined)) return [];
      return [{ ...field, choices: field.choices.filter((choice) => !others.includes(choice)) }];
    });
    const type = results.length === 1 ? 'Tensor' : tupleOf(results);
    return `${docComment('  ', doc)}\n  ${parameterList(op, formsOf(op)[0], '  ', options)}: ${type};\n`;
  });
  return `{\n${overloads.join('')}}`;
}

/** @param {Op} op @param {string} doc */
function functionType(op, doc) {
  if (op.resultCases.length > 0) return typeByCases(op, doc);
  const forms = formsOf(op);
  // A sampler's options may also follow its parameters directly.
  if (namespaceOf(op) !== '' && scriptOptionsOf(op).length > 0 && forms[0].some(({ use }) => use === 'optional'))
    forms.unshift(forms[0].filter(({ use }) => use === 'required'));
  const lists = forms.map((form) => parameterList(op, form, '  '));
  // Optional parameters may also be given by name, among the options.
  const named = forms[0].filter(({ use, typing }) => use === 'optional' && typing !== 'rest');
  if (named.length > 0 && scriptOptionsOf(op).length > 0) {
    const fields = named.map((each) => ({ ...each, description: `As the argument \`${each.name}\`.` }));
    lists.unshift(parameterList(op, forms[0].slice(0, -named.length), '  ', [...fields, ...scriptOptionsOf(op)]));
  }
  if (lists.length > 1) {
    const overloads = lists.map((list) => `${docComment('  ', doc)}\n  ${list}: ${resultType(op)};\n`);
    return `{\n${overloads.join('')}}`;
  }
  const type = `${parameterList(op, forms[0], '')} => ${resultType(op)}`;
  if (type === '(x: TensorLike) => Tensor') return 'Unary';
  return type === '(a: TensorLike, b: TensorLike) => Tensor' ? 'Binary' : type;
}

/** @param {Op} op */
function declaration(op) {
  const optional = op.parameters.filter(({ use }) => use === 'optional');
  const doc =
    op.description + optional.map((each) => defaultOf(each, `\`${each.name}\` defaults to`)).join('');
  const several = op.givesLoneResultBare || op.resultCases.length > 0 ? 'opWithOneOrSeveralResults' : 'opWithSeveralResults';
  const maker = op.results === undefined ? 'op' : several;
  const name = UNRESERVED.get(op.name) ?? shortNameOf(op);
  const alias = UNRESERVED.has(op.name) ? `\nexport { ${name} as ${op.name} };` : '';
  return `${docComment('', doc)}\nexport const ${name}: ${functionType(op, doc)} = ${maker}('${op.name}');${alias}`;
}

/** @param {string[]} declarations */
function moduleOf(declarations) {
  const words = new Set(
    declarations
      .join('\n')
      .replace(/\/\*\*[^]*?\*\//g, '')
      .match(/\w+/g),
  );
  const imports = Object.entries(IMPORTS).flatMap(([path, names]) => {
    const used = names.filter((name) => words.has(name.replace('type ', ''))).join(', ');
    if (used === '') return [];
    const clause = used.startsWith('type ') ? `type { ${used.replaceAll('type ', '')} }` : `{ ${used} }`;
    return [`import ${clause} from '${path}';`];
  });
  return `${[[NOTICE, ...imports].join('\n'), ...declarations].join('\n\n')}\n`;
}

/** @param {Op[]} table */
function namedTypes(table) {
  const choices = Object.entries(NAMED_CHOICES).flatMap(([name, [opName, parameterName, description]]) =>
    table
      .flatMap((op) => (op.name === opName ? op.parameters : []))
      .filter((parameter) => parameter.name === parameterName)
      .map((parameter) => `${docComment('', description)}\nexport type ${name} = ${typeOf({ ...parameter, typing: 'usual' })};`),
  );
  const options = optionTypes(table)
    .filter(({ name }) => NAMED_OPTIONS.includes(name))
    .map(({ name, ops, fields }) => {
      const doc = `The options of \`${ops[0].name}\`${ops.length > 1 ? ' and the ops like it' : ''}.`;
      return `${docComment('', doc)}\nexport interface ${name} ${objectType(fields.filter(isInScript), '', typeOf)}`;
    });
  return [...choices, ...options];
}

/** js/ops/methods.ts makes methods from two of these modules. @param {Op} op */
function moduleNameOf(op) {
  if (namespaceOf(op) !== '') return namespaceOf(op);
  if (op.isMethod && op.parameters[0].kind === 'operand') return 'of-tensor';
  const takesOnlyList = op.parameters[0].kind === 'operands' && positionalOf(op).length === 1;
  return op.isMethod && takesOnlyList ? 'of-list' : 'others';
}

/** @param {Op[]} table @returns {Record<string, string>} Each file's text, by its path. */
export function typescriptFiles(table) {
  return Object.fromEntries([
    ...groups(table, moduleNameOf).map(([name, ops]) => [
      `${FOLDER}/${name}.ts`,
      moduleOf(ops.map(declaration)),
    ]),
    [`${FOLDER}/options.ts`, moduleOf(namedTypes(table))],
  ]);
}
