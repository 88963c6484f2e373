// Linear systems at sizes, ranks and norms that the conformance rows do not reach, and in compiled loops.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertFails, assertValues, f64, i32, noise } from './support.mjs';

await gy.init();

const DOUBLES = ['float64', 'complex128'];

function sample(dtype, shape, seed = 1) {
  const part = (of) => gy.tensor(noise(shape.reduce((a, b) => a * b), of)).reshape(shape);
  return dtype.startsWith('complex') ? gy.complex(part(seed), part(seed + 99)).astype(dtype) : part(seed).astype(dtype);
}

const adjoint = (a) => a.transpose().conj();
const along = (fn, x, direction) => gy.jvp(fn, [x], [direction])[1];
const gradientAlong = (fn, x, direction) => gy.vdot(gy.grad(fn)(x), direction).real();
const countOf = (step, fn, ...args) => gy.compile(fn).explain(...args).split('\n').filter((line) => step.test(line)).length;

describe('solutions', () => {
  test('leave a small residual at every size, with one matrix for many sides', () => {
    for (const dtype of DOUBLES) {
      for (const size of [1, 5, 8, 9, 16, 17, 45, 140]) {
        const a = sample(dtype, [size, size]);
        const b = sample(dtype, [70, size, 1], 2);
        assertClose(a.matmul(gy.solve(a, b)), b, 1e-10);
        assertClose(a.matmul(gy.inv(a)), gy.eye(size).astype(dtype), 1e-10);
        assertClose(a.transpose().matmul(gy.luSolve(gy.luFactor(a), b, { trans: 1 })), b, 1e-10);
        assertClose(adjoint(a).matmul(gy.luSolve(gy.luFactor(a), b, { trans: 'C' })), b, 1e-10);
        const definite = a.matmul(adjoint(a)).add(gy.eye(size));
        assertClose(definite.matmul(gy.choSolve(gy.cholesky(definite), b)), b, 1e-10);
      }
    }
  });

  test('a gradient factors nothing again', () => {
    const a = sample('float64', [20, 20]);
    assert.equal(countOf(/ luFactor\b/, gy.grad((x) => gy.solve(x, x.sum({ axis: 0 })).square().sum()), a), 1);
    assert.equal(countOf(/ (luFactor|luSolve)\b/, gy.grad((x) => gy.cholesky(x).square().sum()), a), 0);
  });

  test('a pivot that names no row is refused', () => {
    assertFails(() => gy.luSolve([gy.eye(2), i32(0, 2 ** 31 - 1)], f64(1, 2)), 'value', /luSolve.*less than 2.*2147483647/);
  });

  test('a matrix that holds NaN gives NaN', () => {
    for (const size of [3, 7, 40]) {
      for (const place of [0, size - 1, size * size - size]) {
        const a = gy.tensor(noise(size * size).with(place, NaN)).reshape([size, size]);
        const results = [gy.det(a), ...gy.slogdet(a), gy.inv(a), gy.expm(a), gy.luFactor(a)[0], gy.grad(gy.det)(a)];
        for (const result of results) assert.ok(result.isNaN().any().item());
      }
    }
  });

  test('a tridiagonal system of 100,000 rows with no diagonal is solved by pivoting', () => {
    const size = 100000;
    const [ones, x] = [gy.ones([size]), sample('float64', [size])];
    const padded = gy.pad(x, 1);
    const b = padded.take(gy.arange(size)).add(padded.take(gy.arange(size).add(2)));
    assertClose(gy.tridiagonalSolve(ones, gy.zeros([size]), ones, b), x, 1e-10);
  });
});

describe('in a compiled loop', () => {
  /** What `fn` gives on the last trip of a loop in which its matrix changes. */
  const looped = (fn, a) =>
    gy.compile((start) => gy.forLoop(20, (_, [x]) => [x.neg(), fn(x)], [start.neg(), fn(start).mul(0)])[1])(a);

  test('small systems give what they give outside one', () => {
    for (const shape of [[1, 1], [3, 3], [6, 6], [5, 4, 4]]) {
      const a = sample('float64', shape);
      const solvers = [
        gy.det,
        gy.inv,
        (x) => gy.stack(gy.slogdet(x)),
        (x) => gy.luFactor(x)[0],
        (x) => gy.luFactor(x)[1],
        gy.grad((x) => gy.luFactor(x)[0].sin().sum()),
        gy.grad((x) => gy.det(x).sum()),
        gy.expm,
      ];
      for (const columns of [2, 11]) {
        const b = sample('float64', [shape.at(-1), columns], 2);
        for (const trans of ['N', 'T']) {
          solvers.push((x) => gy.luSolve(gy.luFactor(x), b, { trans }));
          for (const lower of [false, true])
            solvers.push((x) => gy.solveTriangular(x, b, { trans, lower, unitDiagonal: lower && columns > 2 }));
        }
      }
      for (const fn of solvers) assertClose(looped(fn, a), fn(a), 1e-11);
    }
    const [large, side] = [sample('float64', [8, 8]), sample('float64', [8], 2)];
    assertClose(large.matmul(looped((x) => gy.solve(x, side), large)), side);
    for (const shape of [[2, 5], [5, 2]]) {
      const a = sample('float64', shape);
      assertClose(looped((x) => gy.luFactor(x)[0], a), gy.luFactor(a)[0]);
    }
  });

  test('a determinant is found though the product of its first pivots is out of range', () => {
    for (const scale of [1e200, 1e-200]) {
      const a = gy.eye(4).mul(f64(scale, -scale, 1 / scale, 1 / scale));
      assertClose([looped(gy.det, a), gy.det(a)], [-1, -1]);
    }
    assertValues(looped(gy.det, gy.zeros([3, 3])), 0);
  });
});

describe('the gradient of det', () => {
  /** The determinant is linear in each entry, so a difference of any size is exact. */
  function cofactorsOf(a) {
    const size = a.shape[0];
    const units = gy.eye(size * size).reshape([size, size, size, size]);
    return gy.det(a.add(units)).sub(gy.det(a.sub(units))).div(2);
  }

  test('is the cofactors at every rank', () => {
    for (const dtype of DOUBLES) {
      for (const size of [2, 4, 5, 8, 18]) {
        const ofRank = (rank) => sample(dtype, [size, rank]).mul(2).round().matmul(sample(dtype, [rank, size], 2).round());
        const shift = gy.eye(size).roll(1, { axis: 1 }).mul(gy.arange(size)).div(size / 2).astype(dtype);
        const withoutColumn = sample(dtype, [size, size]).mul(gy.arange(size).notEqual(1));
        const matrices = [ofRank(size), ofRank(size - 1), ofRank(1), shift, withoutColumn, gy.zerosLike(shift)];
        const gradients = gy.grad((all) => gy.det(all).real().sum())(gy.stack(matrices));
        matrices.forEach((a, index) => assertClose(gradients.take(index), cofactorsOf(a).conj(), 1e-9));
      }
    }
  });

  test('loses no more digits than the condition number', () => {
    // The cofactors of I + c, for a number c, are (1 + n c) I - c.
    const c = 1e8;
    for (const size of [2, 3, 4, 5, 9]) {
      const expected = gy.eye(size).mul(1 / c + size).sub(1);
      assertClose(gy.grad(gy.det)(gy.eye(size).add(c)).div(c), expected, 1e-6);
    }
  });

  test('has a derivative at a singular matrix, up to 4 × 4', () => {
    for (const size of [2, 3, 4]) {
      const [a, direction] = [sample('float64', [size, 2]).matmul(sample('float64', [2, size], 2)).mul(size - 2), sample('float64', [size, size], 3)];
      const step = direction.mul(1e-4);
      const expected = cofactorsOf(a.add(step)).sub(cofactorsOf(a.sub(step))).div(2e-4);
      assertClose(along(gy.grad(gy.det), a, direction), expected, 1e-6);
    }
  });

  test('is found where the determinant itself underflows', () => {
    const a = gy.eye(5).mul(f64(1e-300, 1e-25, 1e-25, 1e-25, 1e-25));
    assertClose(gy.grad(gy.det)(a).reshape([-1]).take(0).mul(1e100), 1);
  });
});

describe('expm', () => {
  test('turns a plane by any angle, with the derivative of that', () => {
    const turn = gy.tensor([[0, -1], [1, 0]]);
    const angles = f64(0, 1e-300, 1e-8, 0.7, 0.8, 30, 1e4);
    const sine = (angle) => gy.expm(turn.mul(angle)).reshape([-1]).take(2);
    assertClose(gy.vmap(sine)(angles), angles.sin(), 1e-11);
    assertClose(gy.vmap(gy.grad(sine))(angles), angles.cos(), 1e-11);
    assertClose(gy.vmap((angle) => along(sine, angle, 1))(angles), angles.cos(), 1e-11);
    assertClose(gy.grad((all) => gy.vmap(sine)(all).sum())(angles), angles.cos(), 1e-11);
    assertClose(gy.vmap(gy.grad(gy.grad(sine)))(angles), angles.sin().neg(), 1e-11);
  });

  test('has the slow rate of a stiff decay, and its derivative', () => {
    for (const [dtype, fast, tolerance] of [['float64', 1e200, 1e-14], ['float32', 1e20, 1e-6]]) {
      const chain = gy.tensor([[-fast, 0], [fast, 0]]).astype(dtype);
      const last = gy.tensor([[0, 0], [0, 1]]).astype(dtype);
      const left = (rate) => gy.expm(chain.sub(last.mul(rate))).reshape([-1]).take(2);
      const rate = gy.tensor(2).astype(dtype);
      assertClose([left(rate), gy.grad(left)(rate), along(left, rate, gy.onesLike(rate))], [1, -1, -1].map((sign) => sign * Math.exp(-2)), tolerance);
    }
  });

  test('has the derivative that the exponential of a block matrix holds', () => {
    for (const scale of [1e-3, 1, 6]) {
      const [a, direction] = [sample('complex128', [12, 12]).mul(scale), sample('complex128', [12, 12], 2)];
      const block = gy.concat([gy.concat([a, direction], { axis: 1 }), gy.concat([gy.zerosLike(a), a], { axis: 1 })]);
      const expected = gy.expm(block).take(gy.arange(12)).take(gy.arange(12, 24), { axis: 1 });
      assertClose(along(gy.expm, a, direction), expected);
      assertClose(gradientAlong((x) => gy.expm(x).real().sum(), a, direction), expected.real().sum());
    }
  });
});
