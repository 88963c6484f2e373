// Functions and solvers with derivatives of their own, transposes and Jacobians.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertFails, assertValues, f32, f64, finiteDifferences, noise, printedBy, typed } from './support.mjs';

await gy.init();

const matrixOf = (rows, columns, seed) => gy.tensor(noise(rows * columns, seed)).reshape([rows, columns]);
const complexOf = (rows, columns, seed) => gy.complex(matrixOf(rows, columns, seed), matrixOf(rows, columns, seed + 9));
const along = (fn, direction) => (x) => gy.jvp(fn, [x], [direction])[1];
const against = (fn, direction) => (x) => gy.vdot(gy.grad(fn)(x), direction).real();

/** Two real functions of `x` agree to second order, in each mode, and in a loop, a map and a file. */
function assertSameDerivatives(fn, reference, x, direction, tolerance = 1e-9) {
  const forms = [(f) => f];
  for (const inner of [along, against]) {
    forms.push((f) => inner(f, direction));
    for (const outer of [along, against]) forms.push((f) => outer(inner(f, direction), direction));
  }
  const nudged = (f) => (y, by) => f(y.add(direction.mul(by).mul(0.01)));
  const steps = gy.arange(3).astype(x.dtype);
  const mapped = (f) => (y) => gy.vmap((by) => nudged(f)(y, by))(steps).square().sum();
  const looped = (f) => (y) => gy.forLoop(3, (i, sum) => gy.cond(i.less(2), () => nudged(f)(y, sum).sin(), () => sum), 0);
  const loaded = (f) => {
    const inputs = { y: typed(x.dtype, ...x.shape.map(() => null)) };
    const file = gy.load(gy.compile(({ y }) => f(y), { inputs }).save());
    return (y) => file({ y });
  };
  for (const wrap of [mapped, looped, loaded]) {
    forms.push((f) => against(wrap(f), direction), (f) => along(against(wrap(f), direction), direction));
  }
  forms.push((f) => mapped(against(f, direction)));
  for (const form of forms) assertClose(form(fn)(x), form(reference)(x), tolerance);
}

describe('customJvp and customVjp', () => {
  /** Its own derivative is zero, so any other comes from a rule. */
  const opaque = (x) => gy.stopGradient(x.exp());
  const forward = gy.customJvp(opaque, ([x], [t]) => [forward(x), forward(x).mul(t)]);
  const reverse = gy.customVjp(opaque, { forward: (x) => [reverse(x), reverse(x)], backward: (y, g) => [y.mul(g)] });
  const sine = gy.customJvp((x) => gy.stopGradient(x.sin()), ([x], [t]) => [sine(x), cosine(x).mul(t)]);
  const cosine = gy.customVjp((x) => gy.stopGradient(x.cos()), {
    forward: (x) => [cosine(x), x],
    backward: (x, g) => [sine(x).mul(g).neg()],
  });
  const [x, direction] = [f64(0.3, -0.7, 1.1), f64(1, 0.5, -2)];

  for (const [name, fn, reference] of [['customJvp', forward, gy.exp], ['customVjp', reverse, gy.exp], ['rules that call each other', sine, gy.sin]]) {
    test(`${name}: derivatives follow the rule everywhere`, () => {
      assertSameDerivatives((y) => fn(fn(y).mul(0.3)).square().sum(), (y) => reference(reference(y).mul(0.3)).square().sum(), x, direction);
    });
  }

  test('a rule that calls its function on the same arguments serves any order; others end with an error', () => {
    const derivative = (fn, order) => (order ? derivative(gy.grad(fn), order - 1) : fn);
    assertClose(derivative(forward, 6)(1), Math.E);
    assertClose(derivative(sine, 6)(1), -Math.sin(1));
    const shifted = gy.customJvp(opaque, ([y], [t]) => [shifted(y), shifted(y.add(1)).mul(t)]);
    assertClose(derivative(shifted, 3)(0), Math.exp(3));
    assertFails(() => derivative(shifted, 6)(0), 'limit', /within 4 calls of its own function/);
  });

  test('arguments are trees, numbers and integers, and null is a zero gradient', () => {
    const f = gy.customVjp(({ a, b }, n, c) => ({ y: a.mul(b).mul(n).mul(c), n }), {
      forward: (p, n, c) => [{ y: p.a.mul(p.b).mul(n).mul(c), n }, { anything: () => p.b }],
      backward: ({ anything }, { y }) => [{ a: y.mul(anything()), b: null }, null, null],
    });
    const gradients = gy.grad((p, c) => f(p, gy.tensor(2, { dtype: 'int32' }), c).y.sum(), { argnums: [0, 1] })({ a: f32(1, 2), b: f32(3, 4) }, 5);
    assertValues(gradients, [{ a: [3, 4], b: [0, 0] }, 0]);
    assert.equal(gradients[0].a.dtype, 'float32');
  });

  test('backward is the conjugate transpose, and forward mode transposes it', () => {
    const [a, z] = [complexOf(2, 3, 1), complexOf(3, 1, 2)];
    const f = gy.customVjp((v) => a.matmul(v), { forward: (v) => [f(v), null], backward: (_, g) => [a.conj().transpose().matmul(g)] });
    const loss = (g) => (v) => g(v).abs().pow(3).sum();
    assertSameDerivatives(loss(f), loss((v) => a.matmul(v)), z, complexOf(3, 1, 3));
  });

  test('a rule may hold loops, and apply a linear function to its tangents', () => {
    const running = (v) => gy.scan((sum, entry) => [sum.mul(0.5).add(entry), sum], 0, v)[1];
    const f = gy.customJvp(running, ([v], [t]) => [f(v), f(t)]);
    assertSameDerivatives((v) => f(v.sin()).square().sum(), (v) => running(v.sin()).square().sum(), x, direction);
  });

  test('a gradient that is clipped has no forward mode', () => {
    const clipped = gy.customVjp((y) => y, { forward: (y) => [y, null], backward: (_, g) => [g.clip(-1, 1)] });
    assertValues(gy.grad((y) => clipped(y).square().sum())(x), [0.6, -1, 1]);
    assertFails(() => gy.jvp(clipped, [x], [x]), 'value', /customVjp: forward mode needs backward to be linear.*clip/);
    assertFails(() => gy.grad(gy.customJvp(opaque, ([y], [t]) => [y, t.sin()]))(1), 'value', /linear in the tangents.*sin/);
  });

  test('a second derivative is that of the gradient as the rule computes it', () => {
    const withBackward = (change) => gy.customVjp((y) => y, { forward: (y) => [y, null], backward: (_, g) => [change(g)] });
    const curvature = (f, at) => gy.hessian((y) => f(y).square().sum())(at);
    assertValues(curvature(withBackward((g) => g.clip(-1, 1)), f64(0.1, 3)), [[2, 0], [0, 0]]);
    assertValues(curvature(withBackward(gy.neg), 1), -2);
    assertValues(curvature(gy.customJvp(gy.round, ([y], [t]) => [y.round(), t]), 2.2), 0);
  });

  test("every higher derivative follows a rule's own out", () => {
    const held = gy.customJvp((y) => y, ([y]) => [y, null]);
    const slope = gy.grad((y) => held(y).pow(3).mul(y));
    assertValues([slope(2), gy.grad(slope)(2), gy.grad(gy.grad(slope))(2), gy.jacfwd(gy.grad(slope))(2)], [8, 12, 12, 12]);
  });

  test('the gradient of a captured value is never dropped', () => {
    const scaledBy = (w) => gy.customJvp((y) => y.mul(w), ([y], [t]) => [y.mul(w), t.mul(w)]);
    assertValues(gy.compile((w) => gy.grad(scaledBy(w))(2))(3), 3);
    assertValues(gy.grad((w) => gy.grad((y) => scaledBy(gy.stopGradient(w))(y))(w))(3), 0);
    const variable = gy.variable(3);
    for (const action of [
      () => gy.grad((w) => scaledBy(w)(2))(3),
      () => gy.grad((w) => scaledBy(w)(w))(3),
      () => gy.jvp((w) => scaledBy(w)(2), [3], [1]),
      () => gy.grad((w) => gy.vmap(scaledBy(w))(x).sum())(3),
      () => gy.compile(() => gy.gradients(scaledBy(variable)(2), variable))(),
    ]) assertFails(action, 'value', /^customJvp: the function uses a captured value or a variable/);
  });

  test('a rule reads variables as they were, and follows recompute', () => {
    const [gain, w] = [gy.variable(2), gy.variable(1)];
    const f = gy.customJvp((y) => y.square(), ([y], [t]) => [f(y), t.mul(y).mul(gain)]);
    assertValues(gy.grad((y) => { const out = f(y); gain.assign(10); return out; })(3), 6);
    gy.compile(() => { const loss = f(w); gy.forLoop(2, () => w.assignAdd(gy.gradients(loss, w))); })();
    assertValues(w.read(), 121);
  });

  test('the function has its effects once, and a rule each time that it runs', (t) => {
    const calls = gy.variable(0);
    const f = gy.customVjp((y) => (calls.assignAdd(1), y.mul(2)), { forward: (y) => [f(y), null], backward: (_, g) => (gy.print('back', g), [g.mul(2)]) });
    const lines = printedBy(t, () => gy.grad((y) => gy.forLoop(2, (i, s) => f(s), y))(1));
    assert.deepEqual(lines.map((line) => line.at(-1)), ['1', '2']);
    assertValues(calls.read(), 2);
  });

  test('bad rules are refused', () => {
    const withBackward = (backward) => gy.customVjp((y) => y, { forward: (y) => [y, null], backward })(x);
    assertFails(() => withBackward((_, g) => g), 'type', /backward's result must be an array/);
    assertFails(() => withBackward((_, g) => [g, g]), 'type', /an array of 1 in the call, but an array of 2/);
    assertFails(() => withBackward((_, g) => [g.sum()]), 'shape', /argument 0 is float64\[3\], but backward gives float64/);
    assertFails(() => withBackward((_, g) => [g.astype('float32')]), 'type', /backward gives float32\[3\]/);
    const variable = gy.variable(0);
    assertFails(() => withBackward((_, g) => (variable.assign(1), [g])), 'value', /backward cannot change/);
    assertFails(() => gy.customJvp(opaque, (_, [t]) => t)(x), 'type', /must be an array of two, \[out, tangent\]/);
    assertFails(() => gy.customVjp(opaque, { forward: opaque }), 'type', /backward must be a function/);
    assertFails(() => gy.customJvp(opaque, opaque, { nondiffArgnums: [0] }), 'value', /no option 'nondiffArgnums'/);
  });
});

describe('implicit derivatives', () => {
  const n = 40;
  const conjugateGradients = (matvec, b) =>
    gy.whileLoop(
      ({ r }) => r.norm().greater(b.norm().mul(1e-13)),
      ({ x, r, p }) => {
        const [image, size] = [matvec(p), gy.vdot(r, r).real()];
        const step = size.div(gy.vdot(p, image).real());
        const next = r.sub(image.mul(step));
        return { x: x.add(p.mul(step)), r: next, p: next.add(p.mul(gy.vdot(next, next).real().div(size))) };
      },
      { x: gy.zerosLike(b), r: b, p: b },
      { maxTrips: 10000 },
    ).x;
  const poisson = (shift) => (u) => u.mul(shift.add(2)).sub(u.pad([1, 0]).slice(0, -1)).sub(u.pad([0, 1]).slice(1));
  const densely = (matvec, b) => gy.solve(gy.jacfwd(matvec)(b), b);
  const eigenvector = gy.arange(n).add(1).mul(Math.PI / (n + 1)).sin().astype('float64');

  test('conjugate gradients on an eigenvector have the gradient of a dense solve', () => {
    const loss = (solver) => (b) => solver(poisson(b.sub(eigenvector).square().add(b.sum().mul(1e-3))), b).mul(0.01).square().sum().log();
    const implicit = (matvec, b) => gy.customLinearSolve(matvec, b, conjugateGradients, { symmetric: true });
    assertClose(gy.grad(loss(implicit))(eigenvector), gy.grad(loss(densely))(eigenvector), 1e-10);
    const sized = (solver) => (b) => loss(solver)(b.reshape([n]));
    assertSameDerivatives(sized(implicit), sized(densely), eigenvector, gy.tensor(noise(n)));
  });

  test('memory does not grow with the trips of the solver', () => {
    const relax = (trips) => (matvec, b) => gy.forLoop(trips, (i, x) => x.add(b.sub(matvec(x)).sin().mul(0.2)), gy.zerosLike(b));
    const linear = (shift, trips) => gy.customLinearSolve(poisson(shift), eigenvector, relax(trips), { symmetric: true });
    const root = (shift, trips) => gy.customRoot((x) => poisson(shift)(x).sub(eigenvector), eigenvector, () => relax(trips)(poisson(shift), eigenvector));
    for (const solver of [linear, root]) {
      const gradient = gy.compile(gy.grad((shift, trips) => gy.forLoop(3, (i, s) => solver(s, trips).mean().add(1), shift)));
      assert.equal(gradient.profile(1, 5000).peakBytes, gradient.profile(1, 5).peakBytes);
    }
  });

  test('a complex system that is not Hermitian takes transposeSolve', () => {
    const [base, b] = [complexOf(3, 3, 1).add(gy.eye(3).mul(3)), complexOf(3, 1, 2).reshape([3])];
    const byColumns = (matvec, y) => gy.solve(gy.vmap(matvec, { outAxes: 1 })(gy.eye(3).astype('complex128')), y);
    const implicit = (options) => (a) => gy.customLinearSolve((x) => a.matmul(x), b.mul(a.sum()), byColumns, options).abs().sum();
    assertSameDerivatives(implicit({ transposeSolve: byColumns }), (a) => gy.solve(a, b.mul(a.sum())).abs().sum(), base, complexOf(3, 3, 3));
    assertFails(() => gy.grad(implicit({}))(base), 'value', /give transposeSolve, or symmetric/);
  });

  const newton = (f, guess) => gy.whileLoop((x) => f(x).abs().max().greater(1e-13), (x) => x.sub(gy.solve(gy.jacfwd(f)(x), f(x))), guess);

  test('a root has its derivatives even if the solver starts there', () => {
    const a = f64(1, 4, 9);
    const wrapped = (g, y) => gy.customLinearSolve(g, y, conjugateGradients, { symmetric: true });
    for (const tangentSolve of [undefined, densely, wrapped, (g, y) => y.div(g(gy.onesLike(y)))]) {
      const root = (c) => gy.customRoot((x) => x.square().sub(c), f64(1, 2, 3), newton, { tangentSolve });
      assertSameDerivatives((c) => root(c).sin().sum(), (c) => c.sqrt().sin().sum(), a, f64(1, -2, 3));
    }
    const iterative = (c) => gy.customRoot((x) => x.square().sub(c), a, newton, { tangentSolve: conjugateGradients }).sum();
    assertClose(gy.jacfwd(iterative)(a), [1 / 2, 1 / 4, 1 / 6]);
    assertFails(() => gy.grad(iterative)(a), 'value', /tangentSolve to be linear.*customLinearSolve/);
  });

  test('a root may be a tree with complex leaves, and f need not be holomorphic', () => {
    const closed = (c) => ({ z: gy.complex(c.real().div(3), c.imag()), s: c.abs() });
    const f = (c) => ({ z, s }) => ({ z: z.mul(2).add(z.conj()).sub(c), s: s.square().sub(c.abs().square()) });
    const loss = (find) => (c) => { const { z, s } = find(c); return z.mul(s).sin().real().sum(); };
    const c = complexOf(1, 2, 1);
    assertSameDerivatives(loss((v) => gy.customRoot(f(v), closed(c), () => closed(v))), loss(closed), c, complexOf(1, 2, 5));
  });

  test('aux has no derivative, and a guess that is a number takes the type of the answer', () => {
    const root = (c) => gy.customRoot((x) => x.square().sub(c), 1, () => [c.sqrt(), { size: c, trips: 3 }], { hasAux: true });
    const [slope, aux] = gy.grad((c) => { const [x, rest] = root(c); return [x.add(rest.size), rest]; }, { hasAux: true })(f32(4).sum());
    assertValues([slope, aux], [0.25, { size: 4, trips: 3 }]);
    assert.equal(slope.dtype, 'float32');
  });

  test('results of the wrong form are refused', () => {
    assertFails(() => gy.customRoot((x) => x.sum(), f64(1, 2), (_, x) => x), 'shape', /guess is float64\[2\], but f gives float64/);
    assertFails(() => gy.customLinearSolve((x) => x, f64(1, 2), (_, x) => [x, x]), 'type', /b is a tensor in the call, but an array of 2/);
    assertFails(() => gy.customLinearSolve((x) => x, gy.arange(2), (_, x) => x), 'type', /b is int32\[2\]/);
    assertFails(() => gy.customRoot((x) => x, 1, (_, x) => x, { has_aux: true }), 'value', /no option 'has_aux'/);
  });
});

describe('Jacobians and transposes', () => {
  const f = (x) => gy.forLoop(3, (i, y) => y.add(y.roll(1).sin().mul(x)), x).reshape([2, 2]).matmul(x.slice(0, 2));
  const x = noise(4);

  test('agree with finite differences', () => {
    const rows = [0, 1].map((row) => finiteDifferences((y) => f(gy.tensor(y)).data[row], x));
    for (const jacobian of [gy.jacfwd, gy.jacrev]) assertClose(jacobian(f)(x), rows, 1e-8);
    const loss = (y) => f(y).square().sum();
    const second = [0, 1, 2, 3].map((row) => finiteDifferences((y) => gy.grad(loss)(y).data[row], x));
    assertClose(gy.hessian(loss)(x), second, 1e-8);
    for (const outer of [gy.jacfwd, gy.jacrev]) {
      for (const inner of [gy.jacfwd, gy.jacrev]) assertClose(outer(inner(loss))(x), second, 1e-8);
    }
  });

  test('have the tree of the result outside that of the arguments, and take open and empty sizes', () => {
    const g = ({ a }, s) => ({ y: a.mul(s), z: [s.square()] });
    const expected = { y: [{ a: [[3, 0], [0, 3]] }, [1, 2]], z: [[{ a: [0, 0] }, 6]] };
    for (const jacobian of [gy.jacfwd, gy.jacrev]) {
      assertValues(jacobian(g, { argnums: [0, 1] })({ a: f64(1, 2) }, 3), expected);
      const open = gy.compile(({ a }) => jacobian((v) => v.square().sum({ axis: 0 }))(a), { inputs: { a: typed('float32', null, 2) } });
      for (const rows of [0, 1, 3]) assert.deepEqual(open({ a: gy.ones([rows, 2], { dtype: 'float32' }) }).shape, [2, rows, 2]);
    }
    assertValues(gy.hessian((a, b) => a.square().mul(b), { argnums: [0, 1] })(2, 3), [[6, 4], [4, 0]]);
  });

  test('call the function once, hand aux back, and refuse complex leaves', () => {
    for (const jacobian of [gy.jacfwd, gy.jacrev, gy.hessian]) {
      const calls = gy.variable(0);
      assertValues(jacobian((y) => (calls.assignAdd(1), [y.sin(), { y }]), { hasAux: true })(f64(1, 2))[1], { y: [1, 2] });
      assertValues(calls.read(), 1);
      assertFails(() => jacobian((y) => y.fft())(x), 'type', /a result is complex128\[4\], but a Jacobian is of real floats/);
      assertFails(() => jacobian((y) => y.abs())(gy.fft(x)), 'type', /an argument is complex128/);
    }
  });

  test('grad and valueAndGrad hand aux back', () => {
    const loss = (y) => [y.square(), { half: y.div(2) }];
    assertValues(gy.grad(loss, { hasAux: true })(3), [6, { half: 1.5 }]);
    assertValues(gy.valueAndGrad(loss, { hasAux: true })(3), [[9, { half: 1.5 }], 6]);
    assertFails(() => gy.grad((y) => y, { hasAux: true })(3), 'type', /an array of two, \[result, aux\]/);
  });

  test('linearTranspose is the adjoint, and refuses what is not linear', () => {
    const [u, v, w] = [complexOf(2, 4, 1), complexOf(2, 4, 2), complexOf(2, 4, 3)];
    const linear = (z) => gy.forLoop(2, (i, y) => y.fft().mul(w).cumsum({ axis: 1 }).sub(y.mean()), z);
    assertClose(gy.vdot(gy.linearTranspose(linear, [u])(v)[0], u), gy.vdot(v, linear(u)));
    assertValues(gy.linearTranspose((a, b) => ({ sum: a.add(b), a }), [1, 1])({ a: 10, sum: 1 }), [11, 1]);
    const { square, abs, floor, sign, stopGradient } = gy;
    for (const [name, fn] of Object.entries({ square, abs, floor, sign, stopGradient, less: (y) => gy.where(y.less(0), 0, y) }))
      assertFails(() => gy.linearTranspose(fn, [x])(x), 'value', new RegExp(`must be linear, but it is not: see its use of ${name}`));
  });
});
