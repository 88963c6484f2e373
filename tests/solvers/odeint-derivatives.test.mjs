// Derivatives through odeint, against closed forms and finite differences.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { leastSquares, odeint } from 'gyre/solvers';

import { assertClose, assertValues, f32, f64, finiteDifferences, runNatively, runsOf } from './support.mjs';

await gy.init();

for (const method of ['dopri5', 'rosenbrock']) {
  const solve = (f, y0, times, options) => odeint(f, y0, times, { method, ...options });

  describe(method, () => {
    // y' = rate·t·y·(1 − y), by the start, the rate and all three times.
    const logistic = (p, options) =>
      solve((t, y) => y.mul(gy.sub(1, y)).mul(t).mul(p.get(1)), p.get(0), p.get('2:'), { rtol: 1e-10, atol: 1e-10, ...options }).ys;
    const exact = (p) => {
      const growth = p.get('2:').square().sub(p.get(2).square()).mul(p.get(1)).div(2).exp().mul(p.get(0));
      return growth.div(growth.add(1).sub(p.get(0)));
    };
    const point = f64(0.2, 1.5, 0.5, 1.2, 2);
    const total = (f) => (p) => f(p).square().sum();

    test('by the start, the times and what is captured, in both modes', () => {
      const points = gy.stack([point, f64(0.9, 1, 2, 1, -0.5), f64(0.2, 1.5, 1, 1, 2), f64(0.2, 1.5, 1, 1, 1)]);
      const expected = gy.vmap(gy.jacfwd(exact))(points);
      for (const jacobian of [gy.jacfwd, gy.jacrev]) assertClose(gy.vmap(jacobian((p) => logistic(p)))(points), expected, 2e-7);
    });

    test('to second order', () => {
      const expected = gy.hessian(total(exact))(point);
      assertClose(gy.hessian(total(logistic))(point), expected, 5e-5);
      assertClose(gy.grad((p) => gy.grad(total(logistic))(p).get(1))(point), expected.get(1), 1e-6);
    });

    test('saved and run natively', (t) => {
      const { output } = runNatively(t, ({ p }) => gy.grad(total((q) => logistic(q, { checkpoints: 4 })))(p), { p: point });
      assertClose(output, gy.grad(total(exact))(point), 2e-7);
    });

    test('of a complex state, in single precision', () => {
      const loss = (rate) => solve((t, z) => z.mul(rate).mul({ re: 0, im: 1 }), gy.complex(f32(1), 0), [0, 2]).ys.get(1).imag().sum();
      const gradient = gy.grad(loss)(f32(0.4));
      assert.equal(gradient.dtype, 'float32');
      assertClose(gradient, [2 * Math.cos(0.8)], 1e-4);
    });

    test('at an equilibrium, where the solution has no error to control', () => {
      const times = gy.linspace(0, 20, 9);
      const swing = (angle, push) => solve((t, [x, v]) => [v, push.sub(x.sin())], [angle, 0], times).ys[0];
      assertClose(gy.jacrev(swing, { argnums: [0, 1] })(0, 0), [times.cos(), gy.sub(1, times.cos())], 1e-5);
      const early = f64(0, 1e-3, 1);
      assertClose(gy.jacfwd((y0) => solve((t, y) => y.mul(-1000), y0, early).ys)(0), early.mul(-1000).exp(), 1e-7);
    });

    test('of a part that rests while another moves, or of a motion that has no error', () => {
      const follower = (a) => solve((t, [c, y]) => [c.mul(-0.1), a.sub(y.mul(5))], [1, 0], [0, 10]).ys[1].get(1);
      const driven = (a) => solve((t) => t.sin().mul(a).add(1), 0, [0, 20]).ys.get(1);
      const hanging = (q) => solve((t, [, x, v]) => [1, v, x.sin().mul(-9.8)], [0, q, 0], [0, 30]).ys[1].get(1);
      const expected = [0.2, 1 - Math.cos(20), Math.cos(30 * Math.sqrt(9.8))];
      assertClose([follower, driven, hanging].map((f) => gy.grad(f)(0)), expected, 1e-4);
    });

    test('a trial step that makes NaN is tried again, and leaves no trace', () => {
      const misses = gy.variable(0);
      const drain = (weights) => {
        const slope = (t, y) => {
          misses.assignAdd(y.less(0).any().astype('float64'));
          return weights.matmul(y.sqrt().square());
        };
        return solve(slope, f64(1, 1), [0, 1, 30]).ys.get('1:').sum();
      };
      const weights = gy.tensor([[-1, 0], [0, -2]]);
      const expected = gy.grad((w) => gy.expm(w).sum().add(gy.expm(w.mul(30)).sum()))(weights);
      assertClose(gy.grad(drain)(weights), expected, 1e-6);
      assert.ok(misses.read().item() > 0);
    });

    test('a lane that fails gets NaN, and spoils nothing if its cotangent is zero', () => {
      const starts = gy.tensor([[0.1, 0.2], [NaN, 1], [50, -50], [1e200, 1]]);
      const lanes = (weights, y0s) => gy.vmap((y0) => solve((t, y) => weights.matmul(y.sub(y.square())), y0, [0, 1, 2]))(y0s);
      const loss = (weights, y0s, counts) => gy.where(counts.reshape([-1, 1, 1]), lanes(weights, y0s).ys, 0).sum();
      const weights = gy.tensor([[-1, 0.5], [0.2, -1]]);
      const { converged } = lanes(weights, starts);
      assertValues(converged, [true, false, false, false]);

      const gradient = gy.compile(gy.grad(loss, { argnums: [0, 1] }));
      const [byWeights, byStarts] = gradient(weights, starts, converged);
      const alone = gy.compile((w) => lanes(w.reshape([2, 2]), starts.get(':1')).ys.sum());
      assertClose(byWeights, finiteDifferences((w) => alone(w).item(), weights.data, 1e-4), 1e-6);
      assertValues(byStarts.get('1:'), [[0, 0], [0, 0], [0, 0]]);
      for (const lane of [1, 2, 3]) {
        const [shared, own] = gradient(weights, starts, converged.set(lane, true));
        assertValues([shared.isNaN().all(), own.isNaN().any({ axis: 1 })], [true, [0, 1, 2, 3].map((i) => i === lane)]);
      }
    });

    test('a parameter that makes NaN at the start gets NaN, not zero', () => {
      const end = (k) => solve((t, y) => y.mul(k.sqrt()), 1, [0, 1]).ys.get(1);
      for (const derivative of [gy.grad, gy.jacfwd]) assertValues(gy.vmap(derivative(end))(f64(1, -1)).isNaN(), [false, true]);
    });
  });
}

test("the gradient through Robertson's stiff reactions is that of finite differences", () => {
  const product = (logRates) => {
    const [a, b, c] = logRates.exp();
    const slope = (t, [x, y, z]) => {
      const [slow, fast] = [x.mul(a).sub(y.mul(z).mul(c)), y.square().mul(b)];
      return [slow.neg(), slow.sub(fast), fast];
    };
    return odeint(slope, [1, 0, 0], [0, 1, 100, 1e4], { method: 'rosenbrock', rtol: 1e-10, atol: 1e-13 }).ys[2].sum();
  };
  const [logRates, compiled] = [f64(0.04, 3e7, 1e4).log(), gy.compile(product)];
  assertClose(gy.grad(product)(logRates), finiteDifferences((at) => compiled(at).item(), logRates.data, 1e-4), 1e-7);
});

test('a step is computed once, though it is recorded twice', () => {
  const profile = gy.compile((y0) => odeint((t, y) => gy.sort(y).neg(), y0, [0, 5])).profile(gy.linspace(0, 1, 100));
  const sorts = profile.steps.filter(({ ops }) => ops.includes('sort')).length;
  // Six stages; the slope at the start, twice; and the probe of the rate, there and in the loop.
  assert.ok(sorts <= 6 + 4, `${sorts} sorts`);
  assert.equal(runsOf(profile, 'sort'), profile.result.trips.item());
});

test('checkpoints bound the memory of a gradient, and leave it as it is', () => {
  const profile = (checkpoints) => {
    const loss = (y0) => odeint((t, y) => t.mul(20).cos().sub(y.sin()), y0, [0, 10, 20], { checkpoints }).ys.get(-1).sum();
    return gy.compile(gy.grad(loss)).profile(gy.linspace(0, 3, 300));
  };
  const [taped, sparing] = [profile(), profile(8)];
  assertClose(sparing.result.div(taped.result), gy.ones([300]), 1e-10);
  assert.ok(sparing.peakBytes < taped.peakBytes / 5, `${sparing.peakBytes} and ${taped.peakBytes} bytes`);
});

test('a fit through an ODE, and its derivative by the data, are those through the closed form', () => {
  const times = gy.linspace(0, 3, 8);
  const fitOf = (model) => (data) => leastSquares((p) => model(p).sub(data), f64(1, 1)).x;
  const numerical = fitOf(([y0, rate]) => odeint((t, y) => y.mul(rate).neg(), y0, times).ys);
  const closed = fitOf(([y0, rate]) => times.mul(rate).neg().exp().mul(y0));
  const data = f64(2.1, 1.4, 1.2, 0.7, 0.7, 0.3, 0.4, 0.2);
  assertClose(gy.vjp(numerical, [data], f64(1, 2)), gy.vjp(closed, [data], f64(1, 2)), 1e-6);
});
