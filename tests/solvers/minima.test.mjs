// minimize and leastSquares.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { leastSquares, minimize } from 'gyre/solvers';

import { certifiedFits, imperfectFits, laplacian, perfectFits, rosenbrock } from './problems.mjs';
import { assertClose, assertValues, f32, f64, finiteDifferences } from './support.mjs';

const halfSquare = (tree) => gy.tree.ravel(tree)[0].square().sum().div(2);
const minimisers = {
  leastSquares,
  minimize: (residuals, x0, options) => minimize((x) => halfSquare(residuals(x)), x0, options),
};

for (const [name, fit] of Object.entries(minimisers)) {
  describe(name, () => {
    for (const [problem, { residuals, start, answer, accuracy = 1e-8 }] of Object.entries(perfectFits)) {
      test(problem, () => {
        const { x, converged } = fit(residuals, start);
        assertValues(converged, true);
        x.forEach((entry, place) => assertClose(entry.div(answer[place] || 1), answer[place] ? 1 : 0, accuracy));
      });
    }

    for (const [problem, { residuals, start, least }] of Object.entries(imperfectFits)) {
      test(problem, () => {
        const { value, converged } = fit(residuals, start);
        assertValues(converged, true);
        assertClose(value.mul(2).div(least), 1, 5e-6);
      });
    }

    test('tol bounds the gradient, even where rounding hides the decrease', () => {
      const residuals = (x) => [imperfectFits.Bard.residuals(x), 1e6];
      const { x, converged } = fit(residuals, f64(1, 1, 1), { tol: 1e-12 });
      assertValues(converged, true);
      assert.ok(gy.grad((y) => halfSquare(residuals(y)))(x).abs().max().item() <= 1e-12);
    });

    test('a tol that cannot be reached ends soon, at the answer', () => {
      const { value, converged, trips } = fit(imperfectFits.Bard.residuals, [1, 1, 1], { tol: 1e-30 });
      assertValues([converged, trips.less(300)], [false, true]);
      assertClose(value.mul(2), imperfectFits.Bard.least, 1e-8);
    });

    test('it backs away from NaN, and a start in NaN fails', () => {
      const { x, value, converged } = gy.vmap((start) => fit((y) => y.log().add(5), start))(f64(10, -1));
      assertClose(x.take(0), Math.exp(-5), 1e-10);
      assertValues([converged, value.isNaN()], [[true, false], [false, true]]);
    });

    test('derivatives use the full Hessian, which large residuals tell from JᵀJ', () => {
      const t = f64(0, 1, 2, 3);
      const decay = (y) => fit(([size, rate]) => t.mul(rate).exp().mul(size).sub(y), f64(1, 0), { tol: 1e-13 });
      const y = Float64Array.of(3, 0.8, 2, 0.2);
      for (const pick of [({ x }) => x.take(1), ({ value }) => value]) {
        const picked = gy.compile((data) => pick(decay(data)));
        const gradient = gy.compile(gy.grad(picked));
        assertClose(gradient(y), finiteDifferences(picked, y, 1e-5), 1e-8);
        assertClose(gy.hessian(picked)(y).take(0), finiteDifferences((data) => gradient(data).take(0), y, 1e-5), 1e-7);
      }
    });

    test("the value has a derivative where the minimum is not unique, and a failure's is NaN", () => {
      const least = (c) => fit(([a, b]) => [a.add(b).sub(c), a.add(b)], [0, 0]).value;
      assertClose(gy.valueAndGrad(least)(4), [4, 2], 1e-9);
      assertValues(gy.grad((c) => fit((x) => rosenbrock(x.mul(c)), f64(-1.2, 1), { maxTrips: 2 }).value)(1), NaN);
    });
  });
}

describe('leastSquares', () => {
  for (const [name, { model, x, y, starts, answer, least }] of Object.entries(certifiedFits)) {
    test(`NIST's ${name}, from both starts`, () => {
      const fits = gy.vmap((start) => leastSquares((p) => model(p, x).sub(y), start))(gy.tensor(starts));
      assertValues(fits.converged, [true, true]);
      assertClose(fits.x.div(answer), gy.onesLike(fits.x), 1e-7);
      assertClose(fits.value.mul(2).div(least), [1, 1], 1e-9);
    });
  }

  test('the units of parameters and of residuals change nothing', () => {
    const { model, x, y, starts, answer } = certifiedFits.Misra1a;
    const inUnits = (unit, weight) => {
      const units = gy.stack([unit, gy.div(1, unit)]);
      return leastSquares((p) => model(p.mul(units), x).sub(y).mul(weight), gy.div(starts[0], units)).x.mul(units).div(answer);
    };
    assertClose(gy.vmap(inUnits)(f64(1e30, 1e-30, 1), f64(1e-20, 1, 1e20)), gy.ones([3, 2]), 1e-8);
  });

  test('a residual that nothing changes does not hide the others', () => {
    assertClose(leastSquares((x) => [rosenbrock(x), 1e12], [-1.2, 1]).x, [1, 1], 1e-8);
  });

  test('there may be fewer residuals than unknowns, and they may be complex', () => {
    assertClose(leastSquares((x) => x.sum().sub(3), f64(0, 0, 0)).x, [1, 1, 1]);
    assertClose(leastSquares((angle) => angle.cis().sub({ re: 3, im: 3 }), 0.7).x, Math.PI / 4, 1e-6);
  });

  test('a minimum at infinity is no success', () => {
    assertValues(leastSquares(gy.exp, 0).converged, false);
    for (const starts of [f64(0, 1, -3, 5), f32(0, 1, -3, 5)]) {
      const fitEach = (residual) => gy.vmap((start) => leastSquares(residual, start).converged)(starts);
      assertValues([fitEach((x) => x.exp().add(1)).any(), fitEach((x) => x.sub(7).square().add(1)).all()], [false, true]);
    }
  });

  test('data that are far smaller than the start, or than 1', () => {
    for (const [dtype, size] of [['float32', 3e-7], ['float64', 3e-19]]) {
      const t = gy.arange(200).div(2).astype(dtype);
      const misfit = ({ a, k }) => t.mul(k).neg().exp().mul(a).sub(t.mul(-0.05).exp().mul(size));
      const { x, converged } = leastSquares(misfit, { a: 1, k: 1 });
      assertValues([converged, leastSquares(misfit, { a: size, k: 1 }, { maxTrips: 2 }).converged], [true, false]);
      assertClose([x.a.div(size), x.k], [1, 0.05], 1e-5);
    }
  });
});

describe('minimize', () => {
  test("Rosenbrock's chain of 100", () => {
    const { x, converged } = minimize((y) => halfSquare(rosenbrock([y.slice(0, -1), y.slice(1)])), gy.zeros([100]));
    assertValues(converged, true);
    assertClose(x, gy.ones([100]), 1e-7);
  });

  test('a tight tolerance on an ill-conditioned bowl, far from zero', () => {
    const bowl = (x) => x.dot(laplacian(x)).div(2).sub(x.sum().mul(1e-3)).add(1e6);
    assertValues(minimize(bowl, gy.linspace(0, 1, 200).exp(), { tol: 1e-11 }).converged, true);
  });

  test('an objective that is all cancellation near its minimum', () => {
    const expanded = (x) => x.square().sub(x.mul(200.2)).add(100.1 ** 2).add(x.sub(100.1).pow(4));
    assertClose(minimize(expanded, 0, { tol: 1e-11 }).x, 100.1, 1e-12);
  });

  test('in float32, a large objective converges by default', () => {
    const { residuals, start, least } = imperfectFits['Brown and Dennis'];
    const { value, converged } = minimize((x) => halfSquare(residuals(x)), Float32Array.from(start));
    assertValues(converged, true);
    assertClose(value.mul(2).div(least), 1, 5e-6);
  });

  test('a gradient that is all rounding is a success, however good the fit', () => {
    const t = gy.arange(100).astype('float32');
    const y = t.mul(30).add(500).add(t.sin());
    const { x, converged } = minimize(([a, b]) => t.mul(a).add(b).sub(y).square().mean(), f32(0, 0));
    assertValues(converged, true);
    assertClose(x, gy.lstsq(gy.stack([t, gy.onesLike(t)], { axis: 1 }).astype('float64'), y), 1e-5);
  });

  test('one unknown cannot hide the flight of another', () => {
    assertValues(minimize(([x, y]) => x.exp().add(y.sub(1e4).square()), [0, 0]).converged, false);
    assertValues(minimize(([x, y]) => x.mul(1e-4).add(y.square()), f32(1, 1)).converged, false);
  });

  test('a stall against a wall of NaN is no success, however large the objective', () => {
    const walled = ([x, y]) => y.square().mul(1e4).add(1e5).add(gy.where(x.greater(0), x, NaN));
    assertValues(minimize(walled, Float32Array.of(1, 1)).converged, false);
  });

  test('no minimum is no success, even where the gradient fades away, and it soon ends', () => {
    const objectives = [(x) => x.add(1e12), (x) => x.square().neg(), (x) => x.pow(3).neg(), gy.log, (x) => x.log().neg(), gy.exp];
    for (const dtype of ['float64', 'float32']) {
      const descend = (index) => minimize((x) => gy.switchCase(index, objectives, x), gy.ones([], { dtype }));
      const { converged, trips } = gy.vmap(descend)(gy.arange(objectives.length));
      assertValues([converged.any(), trips.max().less(100)], [false, true]);
    }
  });

  test('a leap to where the gradient has faded is no success, nor is a start there', () => {
    const margins = (w) => gy.tensor([[1, 2], [2, 1], [1, 2], [2, 0.5], [0.3, 0.4]]).matmul(w);
    assertValues(minimize((w) => margins(w).neg().softplus().sum(), f64(-10, -10)).converged, false);
    for (const dtype of ['float64', 'float32'])
      for (const f of [gy.softplus, gy.sigmoid, (x) => x.exp().add(5)])
        assertValues(gy.vmap((x) => minimize(f, x).converged)(gy.tensor([-30, 5, 12, 30], { dtype })).any(), false);
    assertValues(leastSquares((x) => x.exp().add(1), 100).converged, false);
  });

  test('minima that reach to infinity are minima: a hinge, and an objective that ignores scale', () => {
    const hinge = (w) => gy.sub(1, w.mul([1, 2, 3]).cumsum()).maximum(0).pow(4).sum();
    const rayleigh = (v) => v.square().dot(gy.tensor([1, 2, 5], { dtype: v.dtype })).div(v.dot(v));
    for (const dtype of ['float64', 'float32'])
      for (const [f, least] of [[(w) => hinge(w).astype(dtype), 0], [rayleigh, 1]]) {
        const { converged, value } = gy.vmap((x) => minimize(f, x))(gy.random.normal(gy.random.key(0), [500, 3], { dtype }));
        assertValues([converged.all(), value.sub(least).abs().max().less(1e-5)], [true, true]);
      }
  });
});
