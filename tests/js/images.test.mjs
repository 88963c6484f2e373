// Rank filters, warps and resizing at sizes that the conformance rows do not reach, and the memory they take.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertFails, assertValues, f32, f64, inNewProcess, noise } from './support.mjs';

await gy.init();

const sample = (shape, seed) => gy.tensor(noise(shape.reduce((a, b) => a * b), seed)).reshape(shape);

describe('rank filters', () => {
  test('agree with a sort of each frame, through a network and sliding', () => {
    for (const dtype of ['float32', 'float64']) {
      const x = sample([2500]).astype(dtype);
      for (const size of [3, 8, 21, 301]) {
        const before = Math.floor(size / 2);
        const frames = x.pad([[before, size - 1 - before]], { mode: 'symmetric' }).frame({ size, hop: 1 }).sort();
        assert.deepEqual(x.medianFilter(size).data, frames.take(before, { axis: 1 }).data);
        assert.deepEqual(x.minimumFilter({ size }).data, frames.take(0, { axis: 1 }).data);
        assert.deepEqual(x.maximumFilter(size).data, frames.take(-1, { axis: 1 }).data);
      }
    }
  });

  test('give the gradient to one entry of each window, and none to the fill', () => {
    const slopes = (filter, x) => gy.grad((y) => filter(y).sum())(x);
    assertValues(slopes((y) => y.medianFilter(3), f64(7, 7, 7, 7)), [1, 1, 1, 1]);
    assertValues(slopes((y) => y.maximumFilter(3), f64(1, 7, 7, 2)), [0, 3, 1, 0]);
    assertValues(slopes((y) => y.minimumFilter(3, { mode: 'constant' }), f64(4, 3, 2, 5)), [0, 0, 2, 0]);
  });

  test('take any plain number as the fill, but no tensor', () => {
    assertValues(f64(1, 5, 2, 3).medianFilter(3, { mode: 'constant', cval: NaN }), [NaN, 2, 3, NaN]);
    assertValues(f32(1, 5, 2).minimumFilter(3, { mode: 'constant', cval: Infinity }), [1, 1, 2]);
    const filled = gy.compile((cval) => f64(1, 2).medianFilter(3, { mode: 'constant', cval }));
    assertFails(() => filled(1), 'value', /plain number/);
  });
});

describe('mapCoordinates', () => {
  const image = gy.tensor([[0, 1, 2], [10, 11, 12]]).astype('float32');

  test('takes a list of tensors, recorded or not', () => {
    const [rows, columns] = [f32(0.5, 1), f32(1.5, 0.25)];
    assertValues(gy.mapCoordinates(image, [rows, columns]), [6.5, 10.25]);
    assertValues(gy.compile((down) => image.mapCoordinates([down, columns]))(rows), [6.5, 10.25]);
  });

  test('marks the points outside with a fill of NaN', () => {
    assertValues(image.mapCoordinates([[-0.1, 1], [0, 2]], { cval: NaN }), [NaN, 12]);
  });

  test('has the slope of the nearest cell at both ends of an axis', () => {
    const slopes = gy.grad((points) => image.mapCoordinates(points).sum())(gy.tensor([[0, 1, 5], [0, 2, NaN]]));
    assertValues(slopes, [[10, 10, 0], [1, 1, 0]]);
  });

  test('keeps the fractions of double coordinates far along a float32 signal', () => {
    const signal = gy.arange(3e6).mod(2).astype('float32');
    const value = signal.mapCoordinates([[2_999_990.0625]]);
    assert.equal(value.dtype, 'float32');
    assertValues(value, [0.0625]);
  });
});

describe('resize', () => {
  const curves = {
    linear: (x) => Math.max(1 - x, 0),
    cubic: (x) => (x < 1 ? 1.5 * x ** 3 - 2.5 * x ** 2 + 1 : x < 2 ? -0.5 * x ** 3 + 2.5 * x ** 2 - 4 * x + 2 : 0),
  };

  function matrixOf(from, to, method) {
    const rows = Array.from({ length: to }, (_, row) => {
      const centre = ((row + 0.5) * from) / to - 0.5;
      const widening = Math.max(from / to, 1);
      return Array.from({ length: from }, (_, column) => curves[method](Math.abs(column - centre) / widening));
    });
    return gy.div(rows, gy.sum(rows, { axis: 1, keepdims: true }));
  }

  test('is the product with its matrix, and its gradient that with the transpose', () => {
    const layouts = [[70, 37, 300, 1], [2, 600, 290, 3], [1, 9, 31, 530], [1, 5000, 2, 8]];
    for (const [outer, from, to, inner] of layouts) {
      for (const method of Object.keys(curves)) {
        const [x, weights] = [sample([outer, from, inner]), sample([outer, to, inner], 2)];
        const [resize, matrix] = [(y) => y.resize([outer, to, inner], { method }), matrixOf(from, to, method)];
        assertClose(resize(x), matrix.matmul(x));
        assertClose(gy.grad((y) => resize(y).mul(weights).sum())(x), matrix.transpose().matmul(weights));
      }
    }
  });

  test('finds the nearest entries of an axis too long for integer products', () => {
    const places = gy.arange(90_000).resize([30_000], { method: 'nearest' });
    assert.deepEqual(places.data, gy.arange(1, 90_000, 3).data);
  });
});

test('no op or gradient takes over three times the memory of its inputs and outputs', () => {
  async function ratios(gyre, jit) {
    await gyre.init({ jit });
    const draw = (...shape) => gyre.random.uniform(gyre.random.key(1), shape, { dtype: 'float32' });
    const [image, signal, points] = [draw(512, 512), draw(512 * 512), draw(2, 512, 512).mul(511)];
    const programs = {
      smallMedian: [(x) => x.medianFilter(5), image],
      largeMedian: [(x) => x.medianFilter(31), image],
      hugeMedian: [(x) => x.medianFilter(201), image],
      longMedian: [(x) => x.medianFilter(2001), signal],
      maximum: [(x) => x.maximumFilter(101), image],
      warp: [(x, at) => x.mapCoordinates(at), image, points],
      shrink: [(x) => x.resize([1000], { method: 'cubic' }), signal],
    };
    const bytesOf = (tree) => gyre.tree.leaves(tree).reduce((sum, { size }) => sum + 4 * size, 0);
    return Object.entries(programs).flatMap(([name, [program, ...inputs]]) => {
      const output = program(...inputs);
      const pullBack = (cotangent, ...args) =>
        gyre.grad((all) => program(...all).mul(cotangent).sum())(args);
      return [
        [name, gyre.compile(program).profile(...inputs).peakBytes / bytesOf([inputs, output])],
        [`${name}'s gradient`, gyre.compile(pullBack).profile(output, ...inputs).peakBytes / bytesOf([inputs, output, inputs])],
      ];
    });
  }
  for (const jit of [true, false]) {
    for (const [name, ratio] of inNewProcess(ratios, { input: jit }))
      assert.ok(ratio <= 3, `${name} takes ${ratio} times as much with jit: ${jit}`);
  }
});
