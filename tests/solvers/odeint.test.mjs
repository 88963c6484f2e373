// What odeint gives, against closed forms and the answers of the Bari test set for initial value problems.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { odeint } from 'gyre/solvers';

import { assertClose, assertFails, assertValues, f32, f64, runNatively, typed } from './support.mjs';

await gy.init();

const decay = (t, y) => y.neg();
const stiff = { method: 'rosenbrock' };
const lastRow = (ys) => gy.tree.map((rows) => rows.get(-1), ys);

function assertRelative(actual, expected, tolerance) {
  assertClose(gy.tree.ravel(actual)[0].div(expected), expected.map(() => 1), tolerance);
}

test('the Arenstorf orbit closes', () => {
  const moon = 0.012277471;
  const pull = (offset, mass) => offset.div(offset.abs().pow(3)).mul(mass);
  const slope = (t, { z, v }) => ({
    z: v,
    v: z.sub(v.mul({ re: 0, im: 2 })).sub(pull(z.add(moon), 1 - moon)).sub(pull(z.sub(1 - moon), moon)),
  });
  const start = { z: gy.complex(0.994, 0), v: gy.complex(0, -2.001585106379083) };
  const { ys, converged } = odeint(slope, start, [0, 17.065216560157964], { rtol: 1e-12, atol: 1e-12 });
  assertValues(converged, true);
  assertClose(lastRow(ys), start, 1e-7);
});

test("Robertson's reactions, over eleven orders of time, in lanes of their own speeds", () => {
  const solve = (speed) => {
    const slope = (t, [x, y, z]) => {
      const [slow, fast] = [x.mul(0.04).sub(y.mul(z).mul(1e4)).mul(speed), y.square().mul(3e7).mul(speed)];
      return [slow.neg(), slow.sub(fast), fast];
    };
    return odeint(slope, [1, 0, 0], gy.div([0, 1e11], speed), { ...stiff, atol: [1e-16, 1e-21, 1e-10] });
  };
  const { ys, trips } = gy.vmap(solve)(f64(1, 1e6));
  for (const lane of [0, 1])
    assertRelative(ys.map((rows) => rows.get([lane, 1])), [2.083340149701255e-8, 8.333360770334713e-14, 0.999999979166505], 1e-7);
  assert.ok(trips.max().item() < 3000, `${trips} trips`);
});

test("van der Pol's oscillator at μ = 1000, in both precisions", () => {
  const slope = (t, [x, v]) => gy.stack([v, gy.sub(1, x.square()).mul(v).mul(1000).sub(x)]);
  for (const [start, tolerance] of [[f64(2, 0), 1e-6], [f32(2, 0), 2e-4]]) {
    const { ys, trips } = odeint(slope, start, [0, 2000], stiff);
    assertRelative(ys.get(1), [1.706167732170469, -8.928097010248125e-4], tolerance);
    assert.ok(trips.item() < 2500, `${trips} trips`);
  }
});

test('HIRES', () => {
  const linear = gy.tensor([
    [-1.71, 0.43, 8.32, 0, 0, 0, 0, 0],
    [1.71, -8.75, 0, 0, 0, 0, 0, 0],
    [0, 0, -10.03, 0.43, 0.035, 0, 0, 0],
    [0, 8.32, 1.71, -1.12, 0, 0, 0, 0],
    [0, 0, 0, 0, -1.745, 0.43, 0.43, 0],
    [0, 0, 0, 0.69, 1.71, -0.43, 0.69, 0],
    [0, 0, 0, 0, 0, 0, -1.81, 0],
    [0, 0, 0, 0, 0, 0, 1.81, 0],
  ]);
  const slope = (t, y) => linear.matmul(y).add(y.get(5).mul(y.get(7)).mul([0, 0, 0, 0, 0, -280, 280, -280])).addAt(0, 0.0007);
  const { ys } = odeint(slope, f64(1, 0, 0, 0, 0, 0, 0, 0.0057), [0, 321.8122], { ...stiff, rtol: 1e-10, atol: 1e-13 });
  const published = [
    7.371312573325668e-4, 1.442485726316185e-4, 5.888729740967575e-5, 1.175651343283149e-3,
    2.386356198831331e-3, 6.238968252742796e-3, 2.849998395185769e-3, 2.850001604814231e-3,
  ];
  assertRelative(ys.get(1), published, 1e-8);
});

test("Prothero and Robinson's problem is right between the steps too, however stiff", () => {
  const times = gy.linspace(0, 10, 200);
  const solve = (rate) => odeint((t, y) => t.cos().sub(y).mul(rate).sub(t.sin()), 1, times, stiff).ys;
  for (const row of gy.vmap(solve)(f64(1, 1e3, 1e6, 1e9))) assertClose(row, times.cos(), 5e-8);
});

for (const [method, order] of [['dopri5', 5], ['rosenbrock', 4]]) {
  const solve = (f, y0, times, options) => odeint(f, y0, times, { method, ...options });

  describe(method, () => {
    test(`has the order ${order}, at the end and between the steps`, () => {
      const times = gy.linspace(0, 2, 401);
      const exact = gy.cis(times.square().add(times));
      const turn = (t, z) => z.mul(gy.complex(0, z.abs().mul(t.mul(2).add(1))));
      const run = (atol) => {
        const { ys, trips } = solve(turn, gy.complex(1, 0), times, { rtol: 0, atol });
        const errors = ys.sub(exact).abs();
        return { trips, errors: gy.stack([errors.get(-1), errors.max()]) };
      };
      const { trips, errors } = gy.vmap(run)(f64(1e-9, 1e-12));
      const observed = errors.get(0).div(errors.get(1)).log().div(trips.get(1).div(trips.get(0)).log());
      for (const found of observed.toArray()) assert.ok(Math.abs(found - order) < 0.5, `the order is ${found}`);
    });

    test("follows Kepler's equation, each lane in its own steps", () => {
      const anomalies = gy.linspace(0, 7, 15);
      const orbit = (e) => {
        const start = [gy.complex(gy.sub(1, e), 0), gy.complex(0, e.add(1).div(gy.sub(1, e)).sqrt())];
        const times = anomalies.sub(anomalies.sin().mul(e));
        const { ys, trips } = solve((t, [z, v]) => [v, z.div(z.abs().pow(3)).neg()], start, times, { rtol: 1e-10, atol: 1e-10 });
        return [ys[0], gy.complex(anomalies.cos().sub(e), anomalies.sin().mul(gy.sub(1, e.square()).sqrt())), trips];
      };
      const [found, exact, trips] = gy.vmap(orbit)(f64(0, 0.5, 0.9));
      assertClose(found, exact, 2e-6);
      assert.ok(trips.get(2).item() > 1.5 * trips.get(0).item(), `${trips} trips`);
    });

    test("keeps Lotka and Volterra's invariant, saved with any number of times and run natively", (t) => {
      const program = ({ starts, times }) =>
        gy.vmap((start) => solve((_, [x, y]) => gy.stack([x.sub(x.mul(y)), x.mul(y).sub(y)]), start, times))(starts);
      const inputs = { starts: gy.tensor([[2, 1], [0.5, 3], [NaN, 1]]), times: gy.linspace(0, 20, 30) };
      const { ys, converged, trips } = runNatively(t, program, inputs, { times: typed('float64', null) });
      const invariant = (y) => y.sub(y.log()).sum({ axis: -1 });
      assertClose(invariant(ys.get(':2')).transpose(), invariant(inputs.starts.get(':2')).broadcastTo([30, 2]), 1e-6);
      assertValues(converged, [true, true, false]);
      assertValues(trips, program(inputs).trips.toArray());
    });

    test('takes a tree of numbers, arrays and complex leaves', () => {
      const y0 = { clock: 2, pair: [Int32Array.of(1, 2), null], wave: gy.ones([1, 2], { dtype: 'complex128' }) };
      const slope = (t, { pair: [counts], wave }) => ({ wave: wave.conj().mul({ re: 0, im: 1 }), pair: [counts.neg(), null], clock: 1 });
      const { ys } = solve(slope, y0, [0, 1], { atol: { clock: 1e-9, pair: [1e-9, null], wave: 1e-9 } });
      assertClose([ys.clock, ys.pair[0]], [[2, 3], [[1, 2], [1 / Math.E, 2 / Math.E]]], 1e-8);
      assert.deepEqual(ys.wave.shape, [2, 1, 2]);
      assertClose(ys.wave.get('1, 0, 1'), { re: Math.cosh(1), im: Math.sinh(1) }, 1e-7);
      assert.deepEqual(solve(decay, gy.zeros([0]), [0, 1]).ys.shape, [2, 0]);
    });

    test('keeps single precision, whatever the times are', () => {
      const { ys, trips } = solve((t, y) => y.mul(t.mul(0).sub(1)), f32(1), [1e9, 1e9 + 1]);
      assert.equal(ys.dtype, 'float32');
      assertClose(ys, [[1], [1 / Math.E]], 1e-5);
      assert.ok(trips.item() < 20);
      const compiled = gy.compile((times) => solve(decay, 1, times).ys);
      assert.equal(compiled(f32(0, 1)).dtype, 'float32');
      assertClose(solve(decay, f32(1), f32(0, 1), { rtol: 1e-12, atol: 0 }).ys, [[1], [1 / Math.E]], 1e-6);
    });

    test('takes times that repeat, fall or stand alone, but not out of order', () => {
      const inputs = { y0: typed('float64', null), times: typed('float64', null) };
      const run = gy.compile(({ y0, times }) => solve(decay, y0, times), { inputs });
      for (const times of [[3], [3, 3], [0, 0, 1, 1, 2], [2, 1, 1, -1], [0, 1e-300], [1e9, 1e9 + 1e-6]]) {
        const { ys, converged } = run({ y0: [1], times });
        assertValues([converged, ys.get(0)], [true, [1]]);
        assertClose(ys, times.map((time) => Math.exp(times[0] - time)), 1e-7);
      }
      assertFails(() => run({ y0: [1], times: [0, 2, 1] }), 'assert', /odeint: times must be in order/);
    });

    test('never looks past the last time, and copes with an infinite derivative at either end', () => {
      assertClose(solve((t) => t.mul(gy.sub(0.3, t)).sqrt(), 0, [0, 0.3]).ys, [0, (Math.PI * 0.15 ** 2) / 2], 1e-6);
    });

    test('fails by lane, with NaN for the rows that were not reached', () => {
      const run = gy.compile(gy.vmap((y0, times, maxTrips) => solve((t, y) => y.square(), y0, times, { maxTrips })));
      const cases = [
        { y0: -1, times: [0, 0.5, 2], reached: 3 },
        { y0: 1, times: [0, 0.5, 2], reached: 2 },
        { y0: 1e200, times: [0, 0.5, 2], reached: 1 },
        { y0: NaN, times: [0, 0, 0], reached: 0 },
        { y0: -1, times: [0, NaN, 2], reached: 1 },
        { y0: -1, times: [0, 1, Infinity], reached: 1 },
        { y0: -1, times: [0, 1e-3, 100], maxTrips: 5, reached: 2 },
      ];
      const column = (pick) => gy.tensor(cases.map(pick));
      const { ys, converged, trips } = run(column((c) => c.y0), column((c) => c.times), column((c) => c.maxTrips ?? 1e9));
      assertValues(converged, cases.map(({ reached }) => reached === 3));
      assertValues(ys.isNaN(), cases.map(({ reached }) => [0, 1, 2].map((row) => row >= reached)));
      assertClose([ys.get(0), ys.get('1, :2')], [[-1, -2 / 3, -1 / 3], [1, 2]], 1e-7);
      assertValues(trips.get(-1), 5);
      assert.ok(trips.max().item() < 5000, `${trips} trips`);
    });

    test('stops where the slope becomes NaN or has a pole', () => {
      for (const slope of [(t) => gy.sub(1, t).sqrt(), (t) => gy.div(1, t.sub(1))]) {
        const { ys, converged, trips } = solve(slope, 0, [0, 0.9, 2]);
        assertValues([converged, ys.isNaN()], [false, [false, false, true]]);
        assert.ok(trips.item() < 5000, `${trips} trips`);
      }
    });
  });
}

test('bad arguments are refused by name', () => {
  assertFails(() => odeint(1, 1, [0, 1]), 'type', /odeint: f must be a function/);
  assertFails(() => odeint(decay, 1, []), 'shape', /odeint: times/);
  assertFails(() => odeint(decay, 1, [[0, 1]]), 'shape', /odeint: times/, /\[1, 2\]/);
  assertFails(() => odeint(decay, 1), 'type', /odeint: times/);
  assertFails(() => odeint(decay, 1, [0, 1], { method: 'rk4' }), 'value', /'rk4'/);
  assertFails(() => odeint(decay, 1, [0, 1], { mxstep: 1 }), 'value', /no option 'mxstep'/);
  assertFails(() => odeint(decay, 1, [0, 1], { atol: -1 }), 'value', /odeint: atol/);
  assertFails(() => odeint((t, y) => y, [1, 1], [0, 1], { atol: [1] }), ['type', 'shape'], /odeint: atol/);
  assertFails(() => odeint(() => gy.ones([3]), f64(1, 2), [0, 1]), 'shape', /odeint: the function's result/, /\[3\]/);
  assertFails(() => odeint((t, y) => y.mul({ re: 0, im: 1 }), 1, [0, 1]), 'type', /complex/);
});

test('a start that is quiet, but has a fast rate or a long way to go, takes few steps', () => {
  const star = odeint((r, [y, v]) => [v, y.neg().sub(v.mul(2).div(r))], [1, 0], [1e-8, 3]);
  assertClose(star.ys[0].get(1), Math.sin(3) / 3, 1e-7);
  const glide = odeint((t, [, v]) => [v, 0], [1, 3], [0, 1e9]);
  assertValues([star.trips.less(500), glide.trips.less(100)], [true, true]);
});

test('maxStep finds a short pulse', () => {
  const pulse = (t) => gy.where(t.sub(5).abs().less(0.01), 1, 0);
  assertClose(odeint(pulse, 0, [0, 10], { maxStep: 0.005 }).ys, [0, 0.02], 1e-5);
  assertValues(odeint(pulse, 0, [0, 10], { maxStep: 0 }).converged, false);
  assertFails(() => odeint(pulse, undefined, [0, 1]), 'type', /odeint: y0/);
});
