// Making tensors, and reading them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';

import * as gy from 'gyre';

import { assertFails, assertValues, f32, i32 } from './support.mjs';

await gy.init();

test('tensor copies numbers, booleans, nested arrays and typed arrays', () => {
  const cases = [
    [2.5, 'float64', [], 2.5],
    [true, 'bool', [], true],
    [{ re: 1, im: -2 }, 'complex128', [], { re: 1, im: -2 }],
    [[], 'float64', [0], []],
    [[[], []], 'float64', [2, 0], [[], []]],
    [[[1], [2]], 'float64', [2, 1], [[1], [2]]],
    [[true, false], 'bool', [2], [true, false]],
    [[true, 2], 'float64', [2], [1, 2]],
    [
      [3, { re: 0, im: 1 }],
      'complex128',
      [2],
      [
        { re: 3, im: 0 },
        { re: 0, im: 1 },
      ],
    ],
    [[Float32Array.of(1), Float32Array.of(2)], 'float32', [2, 1], [[1], [2]]],
    [[i32(1), i32(2)], 'int32', [2, 1], [[1], [2]]],
  ];
  for (const [data, dtype, shape, values] of cases) {
    const t = gy.tensor(data);
    assert.deepEqual([t.dtype, t.shape, t.toArray()], [dtype, shape, values]);
  }
});

test('a typed array keeps its type, and narrow integers become int32', () => {
  const narrow = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array];
  const cases = [
    ...narrow.map((kind) => [kind, 'int32']),
    [Uint32Array, 'uint32'],
    [Float32Array, 'float32'],
    [Float64Array, 'float64'],
  ];
  for (const [kind, dtype] of cases) {
    const t = gy.tensor(kind.of(9, 1, 127).subarray(1));
    assert.deepEqual([t.dtype, t.toArray()], [dtype, [1, 127]]);
    assertValues(gy.compile((x) => x.add(1))(kind.of(1, 127)), [2, 128]);
  }
});

test('arrays and objects of another realm are accepted', () => {
  const foreign = runInNewContext('({ x: new Float32Array([1, 2]), y: [[3], [4]] })');
  assertValues(gy.add(foreign.x, foreign.y), [
    [4, 5],
    [5, 6],
  ]);
  assertValues(gy.compile(({ x }) => x.sum())(foreign), 3);
});

test('shape and dtype arrange and cast the data', () => {
  assertValues(gy.tensor([1, 2, 3, 4], { shape: [2, 2] }), [
    [1, 2],
    [3, 4],
  ]);
  assertValues(gy.tensor([1.9, -1.9], { dtype: 'int32' }), [1, -1]);
  assertValues(gy.tensor([0, 0.5, 256], { dtype: 'bool' }), [false, true, true]);
  assertValues(gy.tensor(0.1, { dtype: 'float32' }), Math.fround(0.1));
  assertValues(gy.tensor([7], { dtype: 'complex64' }), [{ re: 7, im: 0 }]);
  assert.equal(gy.tensor([1], { shape: Array(8).fill(1) }).add(1).shape.length, 8);
});

test('complex data is interleaved', () => {
  const z = gy.tensor(Float32Array.of(1, 2, 3, 4), { dtype: 'complex64' });
  assert.deepEqual([z.shape, z.data], [[2], Float32Array.of(1, 2, 3, 4)]);
  assertValues(z.conj(), [
    { re: 1, im: -2 },
    { re: 3, im: -4 },
  ]);
  assert.deepEqual(gy.tensor([5, 6], { dtype: 'complex128', shape: [] }).item(), { re: 5, im: 6 });
});

test('bad data is refused', () => {
  const cyclic = [];
  cyclic.push(cyclic);
  assertFails(() => gy.tensor([[1, 2], [3]]), 'shape', /ragged/);
  assertFails(() => gy.tensor([1, [2]]), 'shape', /ragged/);
  assertFails(() => gy.tensor([[1], 2]), 'shape', /ragged/);
  assertFails(() => gy.tensor([1, '2']), 'type', /the string '2'/);
  assertFails(() => gy.tensor(new Array(3)), 'type', /undefined/);
  assertFails(() => gy.tensor(null), 'type', /null/);
  assertFails(() => gy.tensor(new BigInt64Array(1)), 'type', /BigInt64Array/);
  assertFails(() => gy.tensor(cyclic), 'limit', /8 axes/);
  assertFails(() => gy.tensor([1, 2, 3], { shape: [2, 2] }), 'shape', /3 elements.*\[2, 2]/);
  assertFails(() => gy.tensor([1], { shape: [-1] }), 'shape', /negative/);
  assertFails(() => gy.tensor([1], { shape: [2 ** 20, 2 ** 20] }), 'limit');
  assertFails(() => gy.tensor(new Float32Array(3), { dtype: 'complex64' }), 'shape', /interleaved/);
  assertFails(() => gy.tensor({ re: 1, im: 1 }, { dtype: 'float32' }), 'type', /imaginary/);
  assertFails(() => gy.tensor([2 ** 31], { dtype: 'int32' }), 'value', /fit/);
  assertFails(() => gy.tensor([NaN], { dtype: 'uint32' }), 'value', /fit/);
  assertFails(() => gy.tensor(1, { dtype: 'float16' }), 'type', /float16/);
  assertFails(() => gy.tensor(1, { type: 'int32' }), 'value', /'type'/);
});

test('a tensor never changes, whatever happens to its source or its data', () => {
  const source = Float32Array.of(1, 2);
  const tensors = [gy.tensor(source), gy.snapshot(source), gy.reshape(source, [2])];
  source[0] = 9;
  for (const t of tensors) {
    t.data.fill(7);
    const { buffer } = t.data;
    structuredClone(buffer, { transfer: [buffer] });
    assert.throws(() => t.shape.push(1), TypeError);
    assert.deepEqual([t.data, t.sum().item()], [Float32Array.of(1, 2), 3]);
  }
});

test('results outlive the growth of the heap', () => {
  const t = gy.arange(4).mul(2);
  const { data } = t;
  const before = gy.memory().heapBytes;
  gy.ones([before / 4], { dtype: 'float32' }).cumsum();
  assert.ok(gy.memory().heapBytes > before);
  assert.deepEqual([data, t.data], [Int32Array.of(0, 2, 4, 6), Int32Array.of(0, 2, 4, 6)]);
});

test('item needs exactly one element', () => {
  assert.equal(gy.tensor([[4]]).item(), 4);
  assert.equal(gy.less(1, 2).item(), true);
  assertFails(() => f32(1, 2).item(), 'shape', /float32\[2]/);
});

test('a tensor iterates over its first axis, recorded or not', () => {
  const swap = ([a, b]) => [b, a];
  const matrix = gy.tensor([
    [1, 2],
    [3, 4],
  ]);
  for (const fn of [swap, gy.compile(swap)]) {
    assertValues(fn(matrix), [
      [3, 4],
      [1, 2],
    ]);
    assertFails(() => fn(gy.tensor(1)), 'shape', /no axis/);
  }
});

test('a tensor is readable, and a scalar serves as a number', () => {
  assert.equal(inspect({ t: f32(1, 0.1) }), '{ t: Tensor float32[2] [1, 0.1] }');
  assert.ok(inspect(gy.zeros([1000, 1000])).length < 1000);
  assert.equal(JSON.stringify({ t: i32(1, 2) }), '{"t":[1,2]}');
  assert.equal(gy.tensor(3) * 2, 6);
  assertFails(() => f32(1, 2) * 2, 'type', /not a number/);
});

test('empty tensors work', () => {
  const empty = gy.zeros([0, 3]);
  assert.deepEqual(empty.add(1).shape, [0, 3]);
  assertValues(empty.sum({ axis: 0 }), [0, 0, 0]);
  assert.deepEqual(gy.compile((x) => x.fft())(empty).shape, [0, 3]);
  assert.deepEqual([...empty], []);
});

test('.npy bytes are written as NumPy lays them out, and read back', () => {
  const bytes = gy.toNpy(gy.tensor([[1, 2, 3]], { dtype: 'float32' }));
  const header = new TextDecoder().decode(bytes.subarray(10, -12));
  assert.match(header, /'descr': '<f4'.*'fortran_order': False.*'shape': \(1, 3\)/);
  assert.deepEqual(new Float32Array(bytes.slice(-12).buffer), Float32Array.of(1, 2, 3));
  for (const dtype of ['bool', 'int32', 'uint32', 'float32', 'float64', 'complex64', 'complex128']) {
    const t = gy.tensor([[0], [1]], { dtype });
    assert.deepEqual(gy.fromNpy(gy.toNpy(t).buffer), t);
  }
  assertFails(() => gy.fromNpy(bytes.subarray(0, -1)), 'file');
  assertFails(() => gy.fromNpy('x.npy'), 'type', /Uint8Array/);
});
