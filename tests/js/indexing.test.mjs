// What the conformance cases cannot show of indices, trees and switches: their JavaScript forms, and large tensors.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertFails, assertValues, f32, f64, noise } from './support.mjs';

await gy.init();

const grid = gy.arange(12).reshape([3, 4]);

describe('indices', () => {
  test('take every form of item', () => {
    assertValues(grid.get(1), [4, 5, 6, 7]);
    assertValues(grid.get(Uint8Array.of(2, 0)).get([':', 0]), [8, 0]);
    assertValues(grid.get([[[0], [2]], Int32Array.of(1, -1)]), [[1, 3], [9, 11]]);
    assertValues(grid.get([null, '...', gy.variable(2)]), [[2, 6, 10]]);
    assertValues(grid.get([]), grid.toArray());
    assertValues(gy.compile((i) => grid.get([i, i.add(1)]))(1), 6);
  });

  test('may list recorded scalars, as options may', () => {
    const swap = (x, i, j) => x.set([[i, j]], x.get([[j, i]]));
    const padded = (x, side) => x.pad(1, { constantValues: [[side, 0]] });
    for (const wrap of [(fn) => fn, gy.compile]) {
      assertValues(wrap(swap)(f32(1, 2, 3), gy.tensor(0), gy.tensor(2)), [3, 2, 1]);
      assertValues(wrap(padded)(f32(1), gy.tensor(7)), [7, 1, 0]);
      assertValues(wrap((x) => gy.histogram(x, { bins: 2, range: [0, x.max()] })[0])(f32(1, 3, 4)), [1, 2]);
    }
  });

  test('of another kind are refused', () => {
    assertFails(() => grid.get([0, undefined]), 'type', /^get: index/, /undefined/);
    assertFails(() => grid.get([true]), 'type', /where/);
    assertFails(() => grid.get(new Array(100).fill(0)), 'shape', /100 items/, /\[list]/);
    assertFails(() => grid.get(['?', 0]), 'value', /one tensor for each \?/);
    assertFails(() => grid.get('0', { unique: true }), 'value', /no option 'unique'/);
  });

  test('never write to a variable', () => {
    const v = gy.variable([1, 2]);
    for (const op of ['set', 'addAt', 'minAt', 'maxAt']) {
      assertFails(() => v[op](0, 5), 'type', new RegExp(`^${op}:`), /assign/);
      assertFails(() => gy.compile(() => gy[op](v, 0, 5))(), 'type', /assign/);
    }
    v.assign(v.read().set(0, 5));
    assertValues(v.get('::-1'), [2, 5]);
  });

  test('give a repeated place to the last value, with its gradient', () => {
    const write = (values) => gy.zeros([2, 2]).set([[1, -1, 0], [0, 0, 1]], values);
    assertValues(write(f64(1, 2, 3)), [[0, 3], [2, 0]]);
    assertValues(gy.grad((values) => write(values).sum())(f64(1, 2, 3)), [0, 1, 1]);
  });

  test('share the gradient of a tie for the greatest', () => {
    const best = (x, values) => x.maxAt([[0, 0, 1, 1, 1]], values).sum();
    const slopes = gy.grad(best, { argnums: [0, 1] })(f64(2, 0, 9), f64(2, 1, 3, 3, -1));
    assertValues(slopes, [[0.5, 0, 1], [0.5, 0, 0.5, 0.5, 0]]);
  });

  test('reach the entries that a plain loop does, whatever the slices', () => {
    const [height, width] = [23, 70];
    const data = Float64Array.from(noise(height * width, 1));
    const x = gy.tensor(data).reshape([height, width]);
    const spans = (n) => [
      [':', 0, n, 1], ['1:-1', 1, n - 2, 1], ['3:5', 3, 2, 1], ['1::2', 1, n >> 1, 2], ['::-1', n - 1, n, -1], ['-2:2:-3', n - 2, Math.ceil((n - 4) / 3), -3],
    ];
    const WRITES = { set: (_, b) => b, addAt: (a, b) => a + b, minAt: Math.min, maxAt: Math.max };
    for (const [rows, top, down, rowStep] of spans(height)) {
      for (const [columns, left, across, columnStep] of spans(width)) {
        const places = Array.from({ length: down * across }, (_, k) => (top + Math.floor(k / across) * rowStep) * width + left + (k % across) * columnStep);
        const values = Float64Array.from(noise(places.length, 2));
        assert.deepEqual([...x.get([rows, columns]).data], places.map((place) => data[place]));
        for (const [op, combine] of Object.entries(WRITES)) {
          const expected = data.slice();
          places.forEach((place, k) => (expected[place] = combine(data[place], values[k])));
          assert.deepEqual(x[op]([rows, columns], gy.reshape(values, [down, across])).data, expected, `${op} ${rows}, ${columns}`);
        }
      }
    }
  });

  test('write a stencil in place only where that changes nothing', () => {
    for (const [height, width] of [[9, 70], [40, 33], [300, 200]]) {
      const [start, other] = [1, 2].map((seed) => Float64Array.from(noise(height * width, seed)));
      const inside = (x) => x.get('1:-1, 1:-1');
      const READS = [
        [inside, (place) => place],
        [(x) => x.get(':-2, 1:-1'), (place) => place - width],
        [(x) => x.get('1:-1, :-2'), (place) => place - 1],
        [(x) => x.get('0, 1:-1'), (place) => place % width],
        [(x) => x.get('1:-1, :1'), (place) => place - (place % width)],
      ];
      for (const [read, placeOf] of READS) {
        // The edges change too, so that a read of them that came too late would show.
        const trip = (y) => (_, x) => x.set('1:-1, 1:-1', read(x).mul(0.5).add(inside(y))).add(1);
        const run = gy.compile((x, y) => gy.forLoop(30, trip(y), x));
        const isInside = (place) => place > width && place < (height - 1) * width && (place + 1) % width > 1;
        let expected = start;
        for (let count = 0; count < 30; count++)
          expected = expected.map((value, place, old) => (isInside(place) ? old[placeOf(place)] * 0.5 + other[place] : value) + 1);
        assert.deepEqual(run(...[start, other].map((data) => gy.reshape(data, [height, width]))).data, expected);
      }
    }
  });
});

test('ndim and size count axes and elements, open ones too', () => {
  assert.deepEqual([grid.ndim, grid.size, gy.tensor(1).size, gy.variable([1, 2]).size], [2, 12, 1, 2]);
  const inputs = { x: { dtype: 'int32', shape: [null, 2, null] } };
  const flat = gy.compile(({ x }) => x.reshape([x.size]).add(x.ndim), { inputs });
  assertValues(flat({ x: [[[1, 2], [3, 4]]] }), [4, 5, 6, 7]);
});

describe('switchCase', () => {
  test('runs one branch, for each lane, and differentiates', () => {
    const calls = gy.variable(gy.zeros([7]));
    const branches = Array.from({ length: 7 }, (_, k) => (x) => {
      calls.assignAdd(gy.arange(7).equal(k));
      return { y: x.pow(k) };
    });
    const power = (k, x) => gy.switchCase(k, branches, x).y;
    const slopes = gy.vmap(gy.grad(power, { argnums: 1 }), { inAxes: [0, null] })(Int32Array.of(-1, 3, 3, 5, 99), 2);
    assertClose(slopes, [0, 12, 12, 80, 192]);
    assertValues(calls.read(), [1, 0, 0, 2, 0, 1, 1]);
  });

  test('takes more branches than loops may nest deep, and is saved', () => {
    const branches = Array.from({ length: 300 }, (_, k) => () => k * k);
    const f = gy.compile(({ k }) => ({ y: gy.switchCase(k, branches) }), { inputs: { k: { dtype: 'int32', shape: [] } } });
    const loaded = gy.load(f.save());
    for (const k of [0, 149, 150, 299]) assertValues(loaded({ k }).y, k * k);
  });

  test('names the branch that differs', () => {
    assertFails(() => gy.switchCase(0, [() => [1], () => [1], () => 1]), 'type', /^switchCase: result/, /branch 2/);
    assertFails(() => gy.switchCase(0, []), 'type', /one or more functions/);
    assertFails(() => gy.switchCase(0, [() => 1, 2]), 'type', /branch 1 must be a function/);
    assertFails(() => gy.switchCase(0, new Array(10001).fill(() => 1)), 'limit', /10000/);
  });
});

describe('trees', () => {
  const params = { w: f32(1, 2, 3, 4).reshape([2, 2]), rest: [7, null, Int32Array.of(5, 6)] };

  test('are mapped by key, and keep their empty branches', () => {
    assertValues(gy.tree.map(gy.add, params, { rest: [1, null, 2], w: 3 }), { w: [[4, 5], [6, 7]], rest: [8, null, [7, 8]] });
    assert.deepEqual(gy.tree.leaves(params), [params.w, 7, params.rest[2]]);
    assertFails(() => gy.tree.map(gy.add, params, { w: 1, rest: [1] }), 'type', /^tree.map: tree.rest is an array of 3/);
  });

  test('are ravelled to one type, and get their own back', () => {
    const [vector, unravel] = gy.tree.ravel(params);
    assert.deepEqual(vector.data, Float32Array.of(1, 2, 3, 4, 7, 5, 6));
    const doubled = unravel(vector.mul(2));
    assertValues(doubled, { w: [[2, 4], [6, 8]], rest: [14, null, [10, 12]] });
    assert.deepEqual(gy.tree.leaves(doubled).map(({ dtype }) => dtype), ['float32', 'float32', 'int32']);
    assertFails(() => unravel(f32(1, 2)), 'shape', /7 elements/, /float32\[2]/);
    assert.deepEqual(gy.tree.ravel({})[0].shape, [0]);
  });

  test('are ravelled under grad, with open sizes', () => {
    const slope = ({ a, b }) => {
      const [vector, unravel] = gy.tree.ravel({ a, b });
      return unravel(gy.grad((flat) => unravel(flat).a.sum().mul(unravel(flat).b.sum()))(vector));
    };
    const inputs = { a: { dtype: 'float64', shape: [null, 2] }, b: { dtype: 'float64', shape: [null] } };
    assertValues(gy.compile(slope, { inputs })({ a: [[1, 2]], b: [3, 4, 5] }), { a: [[12, 12]], b: [3, 3, 3] });
  });
});
