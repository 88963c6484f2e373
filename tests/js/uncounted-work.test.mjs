// Work that does not reach a result cannot spoil its derivatives, and a NaN that does reach it shows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertValues, f64 } from './support.mjs';

await gy.init();

const forward = (fn) => (x) => gy.jvp(fn, [x], [gy.onesLike(x)])[1];
const MODES = [forward, gy.grad];
const complex = (x) => gy.complex(x, x);

const UNSAFE = {
  ...Object.fromEntries(['sqrt', 'log', 'log2', 'log10', 'log1p', 'asin', 'acos', 'exp', 'expm1', 'sin', 'cos', 'tan', 'atan', 'sinh', 'cosh', 'tanh', 'sigmoid', 'abs', 'square', 'angle'].flatMap((name) => [
    [name, (x) => x[name]()],
    ...(name === 'sigmoid' ? [] : [[`complex ${name}`, (x) => complex(x)[name]().real()]]),
  ])),
  reciprocal: (x) => gy.div(1, x),
  quotient: (x) => x.div(x.add(1)),
  power: (x) => x.pow(x.sub(0.5)),
  mod: (x) => x.mod(x.add(1)),
  cis: (x) => x.cis().imag(),
  sign: (x) => complex(x).sign().real(),
  ...Object.fromEntries(['norm', 'prod', 'logsumexp', 'max', 'mean'].map((name) => [name, (x) => gy.stack([x, x.log()])[name]()])),
};

test('the side of where that is not chosen has no say, at first or second order', () => {
  const points = f64(0, -1, 1, -3, 1e308, Infinity, -Infinity, NaN);
  for (const [name, fn] of Object.entries(UNSAFE)) {
    const slopes = gy.vmap((at, isChosen) => {
      const loss = (x) => gy.where(isChosen, fn(x.add(at)), x.mul(3)).square();
      return gy.stack([...MODES.map((mode) => mode(loss)(0.5)), ...MODES.flatMap((outer) => MODES.map((inner) => outer(inner(loss))(0.5)))]);
    })(points.sub(0.5), points.less(points));
    assert.deepEqual(slopes.toArray(), Array(8).fill([9, 9, 18, 18, 18, 18]), name);
  }
});

test('a zero tangent is differentiated too', () => {
  for (const outer of MODES) {
    for (const inner of MODES) assertValues(outer(inner((x) => x.sin().square()))(0), 2);
  }
});

test('a Jacobian has zeros beside an infinite slope', () => {
  for (const jacobian of [gy.jacfwd, gy.jacrev]) assertValues(jacobian(gy.sqrt)(f64(0, 4)), [[Infinity, 0], [0, 0.25]]);
});

test('state whose last value is unused, and a step that is rejected', () => {
  const converge = (b) =>
    gy.whileLoop(({ miss }) => miss.greater(1e-9), ({ x, miss }) => {
      const next = x.add(b.sub(x).mul(miss));
      return { x: next, miss: next.sub(b).square().sqrt() };
    }, { x: gy.tensor(0), miss: gy.tensor(1) }).x;
  assertValues(gy.grad(converge)(3), 1);
  const cautious = (x) => gy.forLoop(2, (i, y) => { const trial = y.sub(i.mul(9)).sqrt(); return gy.where(trial.isFinite(), trial, y); }, x);
  for (const mode of MODES) assertValues(mode(cautious)(4), 0.25);
});

test('impossible states in a sum of logarithms', () => {
  const likelihood = (p) => {
    const moves = gy.stack([gy.sub(1, p), p, p.mul(0), p.mul(0), gy.sub(1, p), p, p.mul(0), p.mul(0), p.mul(0).add(1)]).reshape([3, 3]).log();
    return gy.forLoop(2, (i, alpha) => alpha.expandDims(1).add(moves).logsumexp({ axis: 0 }), f64(0, -Infinity, -Infinity)).take(1);
  };
  // It is log(2 p (1 - p)).
  for (const mode of MODES) assertClose(mode(likelihood)(0.25), 1 / 0.25 - 1 / 0.75);
});

test('a NaN that reaches the loss shows in its gradient', () => {
  for (const fn of [(x) => x.sqrt(), (x) => x.mul(NaN), (x) => gy.stack([x.sqrt(), x]).max(), (x) => gy.stack([x.sqrt(), x]).logsumexp(), (x) => x.sqrt().maximum(0)]) {
    for (const mode of MODES) assert.ok(Number.isNaN(mode(fn)(-1).item()), String(fn));
  }
});

test('the square of a norm or a magnitude is smooth at zero', () => {
  const a = gy.tensor([[1, 2], [3, 4]]);
  for (const square of [(r) => r.square(), (r) => r.mul(r), (r) => r.pow(2)]) {
    for (const size of [(v) => v.norm(), (v) => v.norm({ keepdims: true }), (v) => v.abs(), (v) => v.astype('complex128').norm(), (v) => v.astype('complex128').abs()]) {
      const loss = (x) => square(size(a.matmul(x).sub([5, 11]))).sum();
      assertValues(gy.hessian(loss)(f64(1, 2)), [[20, 28], [28, 40]]);
    }
  }
});
