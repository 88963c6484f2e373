// Batching.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertClose, assertFails, assertValues, f32, f64, i32, printedBy, typed } from './support.mjs';

await gy.init();

/** The square root by Newton's method, whose trips depend on `a`. */
const root = (a) =>
  gy.whileLoop(
    (x) => x.square().sub(a).abs().greater(a.mul(1e-14)),
    (x) => x.add(a.div(x)).div(2),
    a,
  );

test('inAxes and outAxes follow trees', () => {
  const matrix = gy.tensor([
    [1, 2, 3],
    [4, 5, 6],
  ]);
  const fn = ({ row, shared }, k) => ({ scaled: row.mul(k), shared: [shared.neg()] });
  const options = { inAxes: [{ row: -1, shared: null }, 0], outAxes: { scaled: 1, shared: null } };
  const expected = {
    scaled: [
      [1, 20, 300],
      [4, 50, 600],
    ],
    shared: [-7],
  };
  for (const f of [gy.vmap(fn, options), gy.compile(gy.vmap(fn, options))]) {
    assertValues(f({ row: matrix, shared: 7 }, f64(1, 10, 100)), expected);
  }
  assertValues(gy.vmap((column) => [column.sum(), 1], { inAxes: 1 })(matrix), [
    [5, 7, 9],
    [1, 1, 1],
  ]);
});

test('vmap nests, and takes no lanes or an open number of them', () => {
  const outer = gy.vmap(
    gy.vmap((a, b) => root(a.mul(b)), { inAxes: [null, 0] }),
    { inAxes: [0, null] },
  );
  assertClose(outer(f64(1, 4), f64(9, 16, 25)), [
    [3, 4, 5],
    [6, 8, 10],
  ]);
  const roots = gy.load(
    gy.compile(({ a }) => gy.vmap(root)(a), { inputs: { a: typed('float64', null) } }).save(),
  );
  assertValues(roots({ a: [] }), []);
  assertClose(roots({ a: [1, 1e6, 4] }), [1, 1000, 2]);
});

test('vmap and grad compose in either order, through loops', () => {
  const a = f64(4, 100, 0.25);
  assertClose(gy.vmap(gy.grad(root))(a), [0.25, 0.05, 1], 1e-9);
  assertClose(gy.grad((x) => gy.vmap(root)(x).sum())(a), [0.25, 0.05, 1], 1e-9);
});

test('a finished lane costs no work', () => {
  const f = gy.compile(gy.vmap((z, n) => gy.forLoop(n, (_, y) => y.fft({ norm: 'ortho' }), z)));
  const trips = Int32Array.from({ length: 256 }, (_, lane) => (lane === 100 ? 500 : 2));
  const { steps } = f.profile(gy.ones([256, 16], { dtype: 'complex64' }), trips);
  const elements = steps
    .filter(({ ops }) => ops.includes('fft'))
    .reduce((sum, step) => sum + step.elements, 0);
  assert.equal(elements, 16 * (500 + 255 * 2));
});

test('a dead lane cannot hang, fail, print or spoil a gradient', (t) => {
  const table = f64(10, 20);
  const guarded = (i) =>
    gy.cond(
      i.less(2),
      () => {
        gy.assert(i.less(2), 'a dead lane ran');
        gy.print('lane', i);
        return table.take(
          gy.whileLoop(
            (k) => k.greater(1),
            (k) => k,
            i,
          ),
        );
      },
      () => -1,
    );
  const lines = printedBy(t, () => assertValues(gy.vmap(guarded)(i32(1, 5, 0)), [20, -1, 10]));
  assert.deepEqual(lines.sort(), ['lane 0', 'lane 1']);

  const squarings = (x, n) => gy.forLoop(n, (_, y) => y.square(), x);
  assertValues(gy.grad((x) => gy.vmap(squarings)(x, i32(1, 20)).sum())(f64(1e100, 1)), [2e100, 2 ** 20]);
});

test('assignAdd adds up over live lanes, and other uses of that variable are refused', () => {
  const v = gy.variable(0);
  gy.vmap((n) => gy.forLoop(n, () => v.assignAdd(1)))(i32(3, 0, 4));
  assertValues(v.read(), 7);
  assertFails(() => gy.vmap((x) => v.assign(x))(f64(1, 2)), 'value', /vmap/);
  const addAndRead = (x) => {
    v.assignAdd(x);
    return v.read();
  };
  assertFails(() => gy.vmap(addAndRead)(f64(1, 2)), 'value', /vmap/);
  assertValues(gy.vmap((x) => x.add(v))(f64(1, 2)), [8, 9]);
});

test('bad axes and mismatched lanes are named', () => {
  const add = (options) => gy.vmap((a, { b }) => a.add(b), options);
  assertFails(() => add()(f32(1, 2), { b: f32(1, 2, 3) }), 'shape', /argument 0/, /argument 1\.b/);
  assertFails(() => add({ inAxes: 1 })(f32(1), { b: f32(1) }), 'shape', /argument 0/);
  assertFails(() => add({ inAxes: 2 ** 32 })(f32(1), { b: f32(1) }), 'shape', /range/);
  assertFails(() => add({ inAxes: [0] })(f32(1), { b: f32(1) }), 'type', /inAxes/);
  assertFails(() => add({ inAxes: [0, { c: 0 }] })(f32(1), { b: f32(1) }), 'type', /inAxes\[1]/);
  assertFails(() => add({ inAxes: null })(f32(1), { b: f32(1) }), ['value', 'shape'], /vmap/);
  assertFails(() => add({ outAxes: null })(f32(1, 2), { b: f32(1, 2) }), ['value', 'shape'], /vmap/);
  assertFails(() => add({ in_axes: 0 }), 'value', /'in_axes'/);
});
