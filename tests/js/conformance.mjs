// Runs tests/conformance/cases.jsonl through the public interface. It needs no Node, so browsers run it too.

const STORAGE = {
  bool: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** JSON holds NaN and the infinities as text. */
function dataOf({ dtype, data }) {
  return STORAGE[dtype].from(data, Number);
}

function inputOf(gy, input) {
  return input.weak
    ? Number(input.data[0])
    : gy.tensor(dataOf(input), { dtype: input.dtype, shape: input.shape });
}

function bind(params, values) {
  return params.flatMap((param, index) =>
    Array.isArray(param) ? bind(param, values[index]) : [[param, values[index]]],
  );
}

function evaluate(gy, node, inputs, scope = {}) {
  const inner = (child) => evaluate(gy, child, inputs, scope);
  if (Array.isArray(node)) return node.map(inner);
  if (node === null || typeof node !== 'object') return node;
  if ('input' in node) return inputs[node.input];
  if ('ref' in node) return scope[node.ref];
  if ('item' in node) return inner(node.of)[node.item];
  if ('params' in node) {
    return (...values) =>
      evaluate(gy, node.body, inputs, { ...scope, ...Object.fromEntries(bind(node.params, values)) });
  }
  if (!('op' in node)) return node;
  const op = node.op.split('.').reduce((holder, name) => holder[name], gy);
  const options = Object.entries(node.options ?? {}).map(([name, value]) => [name, inner(value)]);
  return op(...inner(node.args), ...(options.length > 0 ? [Object.fromEntries(options)] : []));
}

function disposing(f, ...args) {
  try {
    return f(...args);
  } finally {
    f.dispose();
  }
}

/** The ways to run a case. Each gives its result, or nothing if the case cannot be run that way. */
export const MODES = {
  eager(gy, { program, inputs }, values) {
    // Outside `compile` there are no arguments, and a bare number would be taken as it is written.
    return inputs.some(({ weak }) => weak) ? undefined : evaluate(gy, program, values);
  },
  compiled: (gy, { program }, values) =>
    disposing(
      gy.compile((...given) => evaluate(gy, program, given)),
      ...values,
    ),
  file(gy, { program, inputs, fixed, error }, values) {
    if (inputs.some(({ weak }) => weak)) return undefined;
    const declare = ({ dtype, shape }) => ({ dtype, shape: fixed || error ? shape : shape.map(() => null) });
    const f = gy.compile((given) => evaluate(gy, program, given), { inputs: { ...inputs.map(declare) } });
    const bytes = f.save();
    f.dispose();
    return disposing(gy.load(bytes), { ...values });
  },
};

function differenceOf(tensor, expected, { epsilons, ofLargest }) {
  const [type, wantedType] = [tensor, expected].map(({ dtype, shape }) => `${dtype}[${shape}]`);
  if (type !== wantedType) return `it is ${type}, not ${wantedType}`;
  const [actual, wanted] = [tensor.data, dataOf(expected)];
  const [epsilon, tiniest] =
    wanted instanceof Float32Array ? [2 ** -23, 2 ** -149] : [2 ** -52, Number.MIN_VALUE];
  const magnitude = (value) => (Number.isFinite(value) ? Math.abs(value) : 0);
  const isComplex = expected.dtype.startsWith('complex');
  const otherPart = (index) => (isComplex ? wanted[index ^ 1] : 0);
  const sizes = Array.from(wanted, (value, index) => Math.max(magnitude(value), magnitude(otherPart(index))));
  const largest = sizes.reduce((most, size) => Math.max(most, size), 0);
  const keepsSignOfZero = !ofLargest && !isComplex;
  const isRight = (value, index) =>
    Object.is(value, wanted[index]) ||
    (epsilons > 0 &&
      !(keepsSignOfZero && value === wanted[index]) &&
      Math.abs(value - wanted[index]) <=
        epsilons * (epsilon * (ofLargest ? largest : sizes[index]) + tiniest));
  const index = actual.findIndex((value, at) => !isRight(value, at));
  return index < 0 ? undefined : `entry ${index} is ${actual[index]}, not ${wanted[index]}`;
}

function faultOfError(gy, error, { program, error: code, mentions }) {
  const words = [`${(program.of ?? program).op}:`, ...(mentions ?? [])];
  const isExpected =
    error instanceof gy.GyreError &&
    error.code === code &&
    words.every((word) => error.message.includes(word));
  return isExpected ? undefined : `${error.code} error: ${error.message}`;
}

/** Gives how many cases were run, and a line for each that went wrong. */
export function runCases(gy, text, mode) {
  const report = { count: 0, failures: [] };
  for (const line of text.trim().split('\n')) {
    const item = JSON.parse(line);
    let fault;
    try {
      const result = MODES[mode](
        gy,
        item,
        item.inputs.map((input) => inputOf(gy, input)),
      );
      if (result === undefined) continue;
      const outputs = [result].flat(Infinity);
      if (item.error) fault = `no ${item.error} error`;
      else if (outputs.length !== item.outputs.length) fault = `${outputs.length} outputs`;
      else
        fault = outputs.map((output, index) => differenceOf(output, item.outputs[index], item)).find(Boolean);
    } catch (error) {
      fault = faultOfError(gy, error, item);
    }
    report.count++;
    if (fault !== undefined) report.failures.push(`${item.name}: ${fault}`);
  }
  return report;
}
