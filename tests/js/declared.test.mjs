// Functions with declared inputs, open sizes, and files.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertFails, assertValues, f32, f64, i32, typed } from './support.mjs';

await gy.init();

const identity = (type) => gy.compile(({ x }) => x, { inputs: { x: type } });
const reloaded = (f) => gy.load(f.save());

test('it traces once, for any open size', () => {
  let traces = 0;
  const fn = ({ x, n }) => {
    traces++;
    assert.ok(x.shape[0] instanceof gy.Tensor);
    assert.equal(x.shape[1], 2);
    const last = x.slice(x.shape[0].sub(1));
    return { zeros: gy.zeros(x.shape), flat: x.reshape([gy.dim(x, 0).mul(2)]).mul(n), last };
  };
  const f = gy.compile(fn, { inputs: { x: typed('float32', null, 2), n: typed('int32') } });
  for (const g of [f, reloaded(f)]) {
    assertValues(g({ x: [[1, 2]], n: 2 }), { zeros: [[0, 0]], flat: [2, 4], last: [[1, 2]] });
    assertValues(
      g({
        n: 1,
        x: [
          [1, 2],
          [3, 4],
        ],
      }).last,
      [[3, 4]],
    );
  }
  assert.equal(traces, 1);
});

test('values are cast unless that would drop something', () => {
  const accepted = [
    [typed('int32'), 3, 3],
    [typed('int32', 2), [1, -2], [1, -2]],
    [typed('uint32', null), Int16Array.of(4), [4]],
    [typed('float32'), 0.1, Math.fround(0.1)],
    [typed('float32', 1), i32(7), [7]],
    [typed('bool'), true, true],
    [typed('complex64'), 2, { re: 2, im: 0 }],
    [typed('complex64', null), Float32Array.of(1), [{ re: 1, im: 0 }]],
    [typed('complex64', 1), Float32Array.of(1, 2), [{ re: 1, im: 2 }]],
    [typed('float32'), gy.variable(5), 5],
  ];
  for (const [type, x, expected] of accepted) {
    const f = identity(type);
    for (const result of [f({ x }), gy.compile(() => f({ x }))()]) {
      assert.deepEqual([result.dtype, result.toArray()], [type.dtype, expected]);
    }
  }
  assertValues(identity(typed('float64'))({ x: { re: 2, im: 0 } }), 2);
  const refused = [
    [typed('int32'), 1.5],
    [typed('int32'), NaN],
    [typed('int32'), 2 ** 31],
    [typed('uint32', 1), i32(-1)],
    [typed('bool'), 2],
    [typed('int32', 2), [1, 2.5]],
    [typed('float64'), { re: 1, im: 1 }],
  ];
  for (const [type, x] of refused) assertFails(() => identity(type)({ x }), 'type', /input 'x'/);
});

test('missing, unknown and misshapen inputs are named', () => {
  const f = gy.compile(({ a, b }) => a.add(b), {
    inputs: { a: typed('float32', null), b: typed('float32', null) },
  });
  assertFails(() => f({ a: [1] }), 'value', /'b' is missing/);
  assertFails(() => f({ a: [1], b: [1], c: [1] }), 'value', /no input 'c'/);
  assertFails(() => f(), 'value', /'a' is missing/);
  assertFails(() => f(f32(1)), 'type', /\{a, b}/);
  assertFails(() => f({ a: [1], b: 'x' }), 'type', /input 'b'/);
  assertFails(() => f({ a: [1], b: [[1]] }), 'shape', /input 'b'/);
  assertFails(() => f({ a: [1, 2], b: [1, 2, 3] }), 'shape', /^add/, /\[2]/, /\[3]/);
  assertValues(f({ a: [1], b: [2] }), [3]);
});

test('bad declarations are refused', () => {
  assertFails(() => identity({ dtype: 'float32' }), 'type', /input 'x': shape/);
  assertFails(() => identity(typed('real')), 'type', /input 'x': dtype/);
  assertFails(() => identity(typed('float32', -1)), 'shape', /negative/);
  assertFails(() => gy.compile(() => 1, { input: {} }), 'value', /'input'/);
  assertFails(
    () => gy.compile(({ n }) => gy.zeros([n]), { inputs: { n: typed('int32') } }),
    ['shape', 'value'],
    /^zeros/,
  );
  assertFails(() => gy.compile(({ x }) => [...x], { inputs: { x: typed('int32', null) } }), 'shape', /scan/);
  assertFails(() => gy.compile((x) => x).save(), 'value', /declared inputs/);
});

test('a loaded function gives the tree that was saved', () => {
  const trees = [
    (x) => x,
    (x) => ({ y: x }),
    (x) => [x, x.add(1)],
    (x) => ({ a: { b: x, c: [x.neg(), { d: x }] }, e: x.add(2) }),
    (x) => ({ a: x, 'a.b': x.neg() }),
    () => undefined,
  ];
  for (const tree of trees) {
    const f = gy.compile(({ x }) => tree(x), { inputs: { x: typed('float64') } });
    assert.deepEqual(reloaded(f)({ x: 3 }), f({ x: 3 }));
  }
});

test('names from a file stay text', () => {
  const name = '__proto__';
  const v = gy.variable(2, { name });
  const f = reloaded(
    gy.compile((given) => ({ [name]: { x: given[name].mul(v) } }), { inputs: { [name]: typed('float64') } }),
  );
  const result = f({ [name]: 3 });
  assert.deepEqual([Object.keys(result), result.x, result[name].x.item()], [[name], undefined, 6]);
  assert.deepEqual(Object.keys(f.variables), [name]);
});

test('a loaded function can be inlined, differentiated and batched', () => {
  const power = ({ x, n }) => gy.forLoop(n, (_, y) => y.mul(x), gy.onesLike(x));
  const f = reloaded(gy.compile(power, { inputs: { x: typed('float64'), n: typed('int32') } }));
  assertValues(gy.compile((x) => f({ x, n: 2 }).add(1))(3), 10);
  assertValues(gy.grad((x) => f({ x, n: 3 }))(2), 12);
  assertValues(gy.vmap(f)({ x: f64(2, 3), n: i32(3, 2) }), [8, 9]);
  assertValues(gy.vmap(f, { inAxes: { x: null, n: 0 } })({ x: 2, n: i32(0, 4) }), [1, 16]);
  assertValues(reloaded(f)({ x: 2, n: 5 }), 32);
});

test('variables are saved with their values, and loaded as new ones', () => {
  const [named, first, second] = [gy.variable(1, { name: 'total' }), gy.variable(f32(2)), gy.variable(3)];
  const f = gy.compile(() => named.assignAdd(first.sum().add(second)), { inputs: {} });
  f({});
  const loaded = reloaded(f);
  loaded.variables.v1.assign(10);
  loaded();
  const values = (g) =>
    Object.fromEntries(Object.entries(g.variables).map(([name, v]) => [name, v.read().toArray()]));
  assert.deepEqual(values(loaded), { total: 18, v0: [2], v1: 10 });
  assert.deepEqual(values(f), { total: 6, v0: [2], v1: 3 });
  assert.equal(f.variables.total, named);
});

test('a damaged file is refused, and the runtime works on', () => {
  const bytes = identity(typed('float32', null)).save();
  for (let index = 0; index < bytes.length; index++) {
    assertFails(() => gy.load(bytes.with(index, bytes[index] ^ 0x10)), 'file');
    assertFails(() => gy.load(bytes.subarray(0, index)), 'file');
  }
  assertFails(() => gy.load('graph.gyre'), 'type', /Uint8Array/);
  const shifted = Uint8Array.of(0, ...bytes).subarray(1);
  for (const form of [shifted, bytes.buffer, Buffer.from(bytes)])
    assertValues(gy.load(form)({ x: [1] }), [1]);
});
