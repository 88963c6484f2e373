// The rules that all solvers of equations, and both minimisers, share.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { cg, fixedPoint, gmres, leastSquares, minimize, root } from 'gyre/solvers';

import { laplacian } from './problems.mjs';
import { assertClose, assertFails, assertValues, f32, f64, i32, runNatively, typed } from './support.mjs';

const halfSquare = (r) => r.dot(r).div(2);
const linearly = (solver) => (a, b, x0, options) => solver((x) => a.matmul(x), b, { x0, ...options });
const residual = (a, b, x) => a.matmul(x.sinh()).sub(b);

/**
 * Each solves `a y = b` for a positive definite `a` with a norm below 2. The linear ones give `y`, and the others `asinh(y)`.
 * Matrix products do not keep a zero cotangent from meeting a NaN, so these try the solvers' own care.
 */
const solvers = {
  cg: linearly(cg),
  gmres: linearly(gmres),
  root: (a, b, x0, options) => root((x) => residual(a, b, x), x0, options),
  fixedPoint: (a, b, x0, options) => fixedPoint((x) => x.sub(residual(a, b, x).div(2)), x0, options),
  minimize: (a, b, x0, options) => minimize((x) => halfSquare(residual(a, b, x)), x0, options),
  leastSquares: (a, b, x0, options) => leastSquares((x) => residual(a, b, x), x0, options),
};

const a = gy.tensor([[1, 0.2, 0], [0.2, 0.7, 0.1], [0, 0.1, 1.3]]);
const [b, zeros] = [f64(0.5, -0.3, 0.8), f64(0, 0, 0)];
const withBadLane = gy.tensor([[0.5, -0.3, 0.8], [1, NaN, 0], [0.1, 0.2, -0.6]]);
const goodLanes = i32(0, 2);
const isAllNaN = (x) => x.isNaN().all().item();

for (const [name, solve] of Object.entries(solvers)) {
  const isLinear = name === 'cg' || name === 'gmres';
  const exact = (a, b) => (isLinear ? gy.solve(a, b) : gy.solve(a, b).asinh());
  const found = (a, b) => solve(a, b, gy.zerosLike(b)).x;
  const lossOf = (answer) => (a, b) => answer(a, b).sin().sum();

  describe(name, () => {
    test('derivatives are those of the exact answer, in both modes and at second order', () => {
      const derivatives = gy.compile((answer) => {
        const loss = lossOf(answer.found ? found : exact);
        const along = (s) => loss(a.add(gy.eye(3).mul(s)), b.mul(s.exp()));
        return [gy.valueAndGrad(loss, { argnums: [0, 1] })(a, b), gy.jvp(along, [0], [1]), gy.hessian(along)(0), gy.grad(gy.grad(along))(0)];
      });
      assertClose(derivatives({ found: 0 }), derivatives({}), 1e-7);
    });

    test('a start at the answer makes no trips, gets no gradient, and hides none', () => {
      const run = (b, x0) => {
        const { x, trips } = solve(a, b, x0, { tol: 1e-10 });
        return [x.sin().sum(), trips];
      };
      const [[byB, byStart], trips] = gy.grad(run, { argnums: [0, 1], hasAux: true })(b, exact(a, b));
      assertValues([byStart, trips], [[0, 0, 0], 0]);
      assertClose(byB, gy.grad(lossOf(exact), { argnums: 1 })(a, b), 1e-9);
    });

    test('a bad lane has NaN for its derivative, and spoils nothing once it is masked', () => {
      const masked = (a) => {
        const { x, converged } = gy.vmap((own) => solve(a, own, zeros))(withBadLane);
        return [gy.where(converged, x.sin().sum({ axis: 1 }), 0).sum(), converged];
      };
      const [gradient, converged] = gy.grad(masked, { hasAux: true })(a);
      const good = withBadLane.take(goodLanes);
      assertValues(converged, [true, false, true]);
      assertClose(gradient, gy.grad((a) => gy.vmap((own) => lossOf(exact)(a, own))(good).sum())(a), 1e-7);

      const [byLane, expected] = [found, exact].map((answer) => gy.vmap(gy.grad((own) => lossOf(answer)(a, own)))(withBadLane));
      assertClose(byLane.take(goodLanes), expected.take(goodLanes), 1e-7);
      assert.ok(isAllNaN(byLane.take(1)));
    });

    test('running out of trips is no error, and both modes then give NaN', () => {
      const short = gy.compile((maxTrips, weights) => {
        const answer = (s) => solve(a.mul(s), b, zeros, { maxTrips }).x;
        const { converged, trips } = solve(a, b, zeros, { maxTrips });
        return { converged, trips, forward: gy.jvp(answer, [1], [1])[1], reverse: gy.vjp(answer, [1], weights)[1][0] };
      });
      for (const maxTrips of [0, 1]) {
        const { converged, trips, forward, reverse } = short(maxTrips, f64(1, -1, 0));
        assertValues([converged, trips], [false, maxTrips]);
        assert.ok(isAllNaN(forward) && isAllNaN(reverse));
        assertValues(short(maxTrips, zeros).reverse.abs(), 0);
      }
    });

    test('float32 stays float32, and a tolerance may differ by lane', () => {
      const single = (x) => x.astype('float32');
      const run = gy.compile((a, b) => solve(a, b, gy.zerosLike(b)));
      const { x, converged } = run(single(a), single(b));
      assert.deepEqual([x.dtype, converged.item()], ['float32', true]);
      assertClose(x, exact(a, b), 1e-4);

      const lanes = gy.vmap((tol) => solve(single(a), single(b), single(zeros), { tol }))(f64(10, 1e-4));
      assert.equal(lanes.x.dtype, 'float32');
      assertValues([lanes.converged, lanes.trips.greater(0)], [[true, true], [false, true]]);
    });

    test('it is saved with open sizes, and runs natively with its gradient', (t) => {
      const program = (answer) => ({ a, b }) => ({ x: answer(a, b), slope: gy.grad(lossOf(answer), { argnums: 1 })(a, b) });
      const { x, slope } = runNatively(t, program(found), { a, b }, { a: typed('float64', null, null), b: typed('float64', null) });
      assertClose({ x, slope }, program(exact)({ a, b }), 1e-7);
    });

    test('no unknowns is no problem', () => {
      assertValues(solve(gy.zeros([0, 0]), f64(), f64()).converged, true);
    });

    test('bad options are refused by name', () => {
      const withOptions = (options) => () => solve(a, b, zeros, options);
      assertFails(withOptions({ maxiter: 3 }), 'value', new RegExp(`^${name}: there is no option 'maxiter'; its options are tol, maxTrips`));
      assertFails(withOptions({ tol: -1 }), 'value', /tol must be a finite number that is not negative, not -1/);
      assertFails(withOptions({ tol: '1e-3' }), 'type', /tol must be .* not the string '1e-3'/);
      assertFails(withOptions({ tol: b }), 'shape', /tol must be a scalar/);
      assertFails(withOptions({ maxTrips: 2.5 }), 'value', /maxTrips must be a whole number/);
    });
  });
}

describe('unknowns', () => {
  test('a tree may mix numbers, typed arrays and shapes, and come back with its keys in any order', () => {
    const start = { scale: 0, rows: [Int32Array.of(1, 2), gy.zeros([2, 2])], none: null };
    const step = ({ scale, rows }) => ({ none: null, rows: rows.map((row) => row.add(scale).div(2)), scale: scale.div(2).add(1) });
    assertClose(fixedPoint(step, start).x.rows, [[2, 2], [[2, 2], [2, 2]]], 1e-8);
  });

  test('bare numbers take the precision of the data, and data do not widen the unknowns', () => {
    const line = (t) => ([slope, offset]) => t.mul(slope).add(offset).sub(f32(2, 4, 7));
    for (const { x, value } of [leastSquares(line(f32(1, 2, 3)), [0, 0]), leastSquares(line(f64(1, 2, 3)), f32(0, 0))]) {
      assert.deepEqual([...x, value].map(({ dtype }) => dtype), ['float32', 'float32', 'float32']);
      assertClose([x, value], [[2.5, -2 / 3], 1 / 12], 1e-5);
    }
  });

  test('complex unknowns are pairs of real ones, so the function need not be holomorphic', () => {
    const start = gy.tensor({ re: 1, im: 1 });
    assertClose(root((z) => z.square().add(4), start).x, { re: 0, im: 2 }, 1e-9);
    assertClose(fixedPoint((z) => z.conj().div(2).add({ re: 1, im: 3 }), start).x, { re: 2, im: 2 }, 1e-9);
    const nearest = (s) => minimize((z) => z.sub(start.mul(s)).abs().square(), start).x.imag();
    assertClose(gy.valueAndGrad(nearest)(3), [3, 1], 1e-9);
  });

  test('a function that does not fit them is refused', () => {
    assertFails(() => root((x) => [x, x], 1), 'shape', /^root: f gives 2 real numbers for 1 unknown/);
    assertFails(() => fixedPoint((x) => [x], 1), 'type', /^fixedPoint: the result of f must be a tree like the unknown/);
    assertFails(() => fixedPoint((x) => x.sum(), b), 'shape', /has the shape \[\] where the unknown has \[3\]/);
    assertFails(() => fixedPoint((x) => x.cis(), b), 'type', /complex where the unknown is real/);
    assertFails(() => cg((x) => x, b, { x0: f64(1, 2) }), 'shape', /^cg: x0 has the shape \[2\]/);
    assertFails(() => minimize((x) => x, b), 'shape', /^minimize: f must give one real scalar/);
    assertFails(() => leastSquares(() => {}, b), 'type', /^leastSquares: the result must be a tensor or a tree, not undefined/);
    assertFails(() => root(b, b), 'type', /^root: f must be a function/);
    assertFails(() => root((x) => x), 'type', /^root: x0 must be a tensor or a tree/);
  });
});

describe('solvers compose', () => {
  const squareRoot = (c) => root((x) => x.square().sub(c), 1).x;

  test('inside each other', () => {
    const square = (c) => minimize((y) => squareRoot(y).sub(c).square(), 1).x;
    assertClose(gy.valueAndGrad(square)(3), [9, 6], 1e-7);
    const shift = (c) => leastSquares((s) => cg((x) => x.mul(s), f64(1, 1)).x.sub(c), 1).x;
    assertClose(gy.hessian(shift)(0.5), 16, 1e-7);
  });

  test('inside loops, and with variables', () => {
    assertClose(gy.valueAndGrad((c) => gy.forLoop(2, (i, y) => squareRoot(y), c))(16), [2, 1 / 32], 1e-9);
    const c = gy.variable(4);
    assertClose(gy.compile(() => gy.gradients(squareRoot(c), c))(), 0.25, 1e-9);
  });

  test('a loaded solver can be differentiated and batched', () => {
    const loaded = gy.load(gy.compile(({ c }) => squareRoot(c), { inputs: { c: typed('float64') } }).save());
    const slopes = gy.vmap(gy.grad(loaded))({ c: f64(4, 16, -1) }).c;
    assertClose(slopes.slice(0, 2), [0.25, 0.125], 1e-9);
    assert.ok(isAllNaN(slopes.take(2)));
  });
});

describe('100,000 unknowns need no matrix', () => {
  const operator = (x) => laplacian(x).add(x);
  const large = {
    root: (c) => root((x) => operator(x).sub(c), gy.zerosLike(c)),
    fixedPoint: (c) => fixedPoint((x) => x.sub(operator(x).sub(c).div(3)), gy.zerosLike(c)),
    minimize: (c) => minimize((x) => x.dot(operator(x)).div(2).sub(c.dot(x)), gy.zerosLike(c)),
  };
  const c = gy.linspace(0, 1000, 100_000).sin();
  for (const [name, solve] of Object.entries(large)) {
    test(`${name}, with an open size`, () => {
      const gradient = gy.compile(({ c }) => gy.grad((own) => solve(own).x.dot(c))(c), { inputs: { c: typed('float64', null) } });
      const { result, peakBytes } = gradient.profile({ c });
      assert.ok(operator(result).sub(c).abs().max().item() < 1e-6);
      assert.ok(peakBytes < 200 * 8 * c.size);
    });
  }
});
