// Models for ONNX Runtime Web: the scalar workload as a `Loop`, and one FFT.
import { createRequire } from 'node:module';

import * as ort from 'onnxruntime-web';

// The package ships the format's schema, but does not export it.
const { onnx } = createRequire(import.meta.url)(
  '../node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js',
);
const { BOOL, DOUBLE, FLOAT, INT64 } = onnx.TensorProto.DataType;

const scalarOf = (elemType, name) => ({ name, type: { tensorType: { elemType, shape: { dim: [] } } } });
const constant = (name, value) => ({ name, dataType: DOUBLE, dims: [], doubleData: [value] });
const node = (opType, input, output, attribute) => ({ opType, input, output: [output], attribute });

const encode = (graph) =>
  onnx.ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();

/** The bytes of a model that takes `signal`, as `[1, points, 2]`, and gives `spectrum`. */
export function onnxFftModel() {
  const floats = (name) => ({ name, type: { tensorType: { elemType: FLOAT } } });
  return encode({
    name: 'fft',
    input: [floats('signal')],
    output: [floats('spectrum')],
    node: [node('DFT', ['signal'], 'spectrum')],
  });
}

function scalarModel() {
  const body = {
    name: 'trip',
    input: [scalarOf(INT64, 'index'), scalarOf(BOOL, 'go'), scalarOf(DOUBLE, 'x')],
    output: [scalarOf(BOOL, 'again'), scalarOf(DOUBLE, 'next')],
    initializer: [constant('rate', 3.7), constant('one', 1)],
    node: [
      node('Identity', ['go'], 'again'),
      node('Mul', ['x', 'rate'], 'grown'),
      node('Sub', ['one', 'x'], 'room'),
      node('Mul', ['grown', 'room'], 'next'),
    ],
  };
  const type = onnx.AttributeProto.AttributeType.GRAPH;
  const graph = {
    name: 'scalar',
    input: [scalarOf(INT64, 'trips'), scalarOf(DOUBLE, 'start')],
    output: [scalarOf(DOUBLE, 'last')],
    node: [node('Loop', ['trips', '', 'start'], 'last', [{ name: 'body', type, g: body }])],
  };
  return encode(graph);
}

export async function onnxScalar({ start, trips }) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(scalarModel());
  const feeds = {
    start: new ort.Tensor('float64', [start], []),
    trips: new ort.Tensor('int64', [BigInt(trips)], []),
  };
  return async () => (await session.run(feeds)).last.data;
}
