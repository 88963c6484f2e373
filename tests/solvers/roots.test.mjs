// root and fixedPoint.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { fixedPoint, root } from 'gyre/solvers';

import { laplacian, neighbours, perfectFits } from './problems.mjs';
import { assertClose, assertValues, f64 } from './support.mjs';

/** Solves `[f, start]` for each case, in lanes that choose their own function. */
function solveEach(solver, cases, dtype = 'float64') {
  const solve = (index, start) => solver((x) => gy.switchCase(index, cases.map(([f]) => f), x), start);
  return gy.vmap(solve)(gy.arange(cases.length), gy.tensor(cases.map(([, start]) => start), { dtype }));
}

describe('root', () => {
  for (const name of ['Rosenbrock', 'Powell, singular', 'helical valley']) {
    test(name, () => {
      const { residuals, start, answer, accuracy = 1e-9 } = perfectFits[name];
      const { x, converged } = root(residuals, start);
      assertValues(converged, true);
      assertClose(x, answer, accuracy);
    });
  }

  test("Broyden's tridiagonal system has MINPACK's answer", () => {
    const broyden = (x) => gy.sub(3, x.mul(2)).mul(x).sub(neighbours(x)[0]).sub(neighbours(x)[1].mul(2)).add(1);
    const answer = [-0.5706545, -0.6816283, -0.7017325, -0.7042129, -0.701369, -0.6918656, -0.665792, -0.5960342, -0.4164121];
    assertClose(root(broyden, gy.full([9], -1)).x, answer, 1e-7);
  });

  test("Bratu's problem has its closed form, and no answer past the fold at 3.5138", () => {
    const bratu = gy.compile((lambda) => root((u) => u.exp().mul(lambda).sub(laplacian(u).mul(100 ** 2)), gy.zeros([99])));
    // For any θ, λ = θ² / (2 cosh²(θ / 4)) gives u(½) = 2 log cosh(θ / 4). Second differences are good to about h².
    const cosh = Math.cosh(2 / 4);
    assertClose(bratu(2 / cosh ** 2).x.take(49), 2 * Math.log(cosh), 1e-4);
    assertValues([bratu(3.5).converged, bratu(3.53).converged], [true, false]);
  });

  test('it backs away from NaN and overflow, and leaves a start with no slope', () => {
    const cases = [
      [(x) => x.log().sub(1), 100, Math.E],
      [(x) => x.sqrt().sub(0.1), 9, 0.01],
      [(x) => x.sqrt().sub(2), 0, 4],
      [(x) => x.atan(), 1000, 0],
      [(x) => x.exp().sub(2), -30, Math.LN2],
      [(x) => x.square().sub(2), 0, Math.SQRT2],
    ];
    assertClose(solveEach(root, cases).x, cases.map(([, , answer]) => answer), 1e-8);
    assertValues(root((x) => x.sub(1e20), 0), { x: 1e20, converged: true, trips: 1 });
  });

  test('no root is no success, even where the residual fades away', () => {
    const cases = [[(x) => x.square().add(1), 1], [(x) => x.sin().add(2), 1.57], [gy.onesLike, 0], [gy.log, -1], [gy.exp, 0], [(x) => gy.div(1, x), 1]];
    cases.push([gy.sigmoid, 3], [gy.softplus, -30]);
    for (const dtype of ['float64', 'float32']) assertValues(solveEach(root, cases, dtype).converged.any(), false);
  });

  test('by default, equations may be in large or small units', () => {
    const squares = gy.linspace(1e4, 1e6, 200).astype('float32');
    const { x, converged } = gy.vmap((a) => root((y) => y.square().sub(a), gy.zerosLike(a)))(squares);
    assertValues(converged.all(), true);
    assertClose(x, squares.sqrt(), 2e-7);
    const acidity = root((h) => h.square().sub(gy.sub(1e-4, h).mul(1.8e-10)), 1e-5).x;
    assertClose(acidity.mul(1e7), 1e7 * (Math.sqrt(0.81e-20 + 1.8e-14) - 0.9e-10), 1e-5);
    // A jump across zero is within rounding of x too, but it is no root.
    assertValues(root((y) => y.sub(1e3).sign().mul(1e6).add(y).add(1e5), 0).converged, false);
    assertValues(root(([u, v]) => [u.exp(), v.sub(2000)], [0, 0]).converged, false);
  });

  test('a singular Jacobian at the root gives NaN for the derivative, unless the cotangent is zero', () => {
    const cubeRoot = (c) => root((x) => x.pow(3).sub(c), 0).x;
    assertValues(gy.vmap((weight) => gy.vjp(cubeRoot, [0], weight)[1][0].abs())(f64(1, 0)), [NaN, 0]);
  });
});

describe('fixedPoint', () => {
  test('it finds known constants, repelling points too, and backs away from NaN', () => {
    const cases = [
      [gy.cos, 1, 0.7390851332151607],
      [(x) => x.log().neg(), 5, 0.5671432904097838],
      [(x) => x.mul(3).sub(2), 0, 1],
      [(x) => x.mul(gy.sub(1, x)).mul(3.9), 0.3, 1 - 1 / 3.9],
    ];
    assertClose(solveEach(fixedPoint, cases).x, cases.map(([, , answer]) => answer), 1e-9);
  });

  test("Chandrasekhar's H-equation has its known mean, in far fewer trips than plain iteration's 100", () => {
    const [n, albedo] = [200, 0.99];
    const mu = gy.arange(n).add(0.5).div(n).reshape([n, 1]);
    const kernel = mu.div(mu.add(mu.transpose())).div(2 * n);
    const meanAt = (c) => {
      const { x, trips } = fixedPoint((h) => gy.div(1, gy.sub(1, kernel.matmul(h).mul(c))), gy.ones([n]));
      return [x.mean(), trips];
    };
    const [[mean, trips], slope] = gy.valueAndGrad(meanAt, { hasAux: true })(albedo);
    assertClose([mean, slope], gy.valueAndGrad((c) => gy.sub(1, gy.sub(1, c).sqrt()).mul(2).div(c))(albedo), 1e-7);
    assert.ok(trips.item() < 20);
  });

  test('no fixed point is no success', () => {
    const cases = [[(x) => x.add(1), 0.1], [(x) => x.square().add(1), 0], [gy.exp, 0], [gy.sqrt, -1], [gy.tanh, Infinity]];
    cases.push([(x) => x.add(x.neg().exp()), 0], [gy.softplus, 1]);
    for (const dtype of ['float64', 'float32']) assertValues(solveEach(fixedPoint, cases, dtype).converged.any(), false);
  });
});
