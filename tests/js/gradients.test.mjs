// Differentiation.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import {
  assertClose,
  assertFails,
  assertValues,
  f32,
  f64,
  finiteDifferences,
  i32,
  inNewProcess,
  noise,
  printedBy,
  typed,
} from './support.mjs';

await gy.init();

/** Holds the gradient of a function of a vector against finite differences. */
function checkGradient(loss, x) {
  const compiled = gy.compile(loss);
  assertClose(
    gy.grad(loss)(x),
    finiteDifferences((at) => compiled(at).item(), x),
    1e-7,
  );
}

/** Nested loops and a branch, whose state rotates so that a wrong gradient cannot die away unseen. */
function tangled(x, options) {
  const inner = (y) =>
    gy.forLoop(
      2,
      (i, z) =>
        gy.cond(
          i.equal(0),
          () => z.roll(1),
          () => z.add(z.mul(x).sin().mul(0.3)),
        ),
      y,
    );
  const { y } = gy.whileLoop(
    ({ time }) => time.less(3),
    ({ y, time }) => ({ y: inner(y), time: time.add(y.square().mean().add(0.4)) }),
    { y: x, time: 0 },
    options,
  );
  return y.mul(gy.arange(gy.dim(x, 0))).sum();
}

test('grad and valueAndGrad follow trees and argnums', () => {
  const loss = ({ w, b: [b] }, x, n) => w.mul(x).add(b).sum().mul(n);
  const args = [{ w: f32(1, 2), b: [3], unused: f64(1) }, f32(4, 5), i32(2).sum()];
  const byFirst = { w: [8, 10], b: [4], unused: [0] };
  assertValues(gy.grad(loss)(...args), byFirst);
  assertValues(gy.grad(loss, { argnums: 1 })(...args), [2, 4]);
  assertValues(gy.compile(gy.valueAndGrad(loss, { argnums: [1, 0] }))(...args), [40, [[2, 4], byFirst]]);
  assert.equal(gy.grad(loss)(...args).w.dtype, 'float32');
});

test('an argument is told from other uses of the same tensor', () => {
  assertValues(gy.compile((x) => gy.grad((y) => y.mul(x))(x))(3), 3);
  assertValues(gy.grad((x) => x.mul(gy.grad((y) => x.add(y))(x)))(3), 1);
  assertValues(gy.grad((x) => x.mul(gy.stopGradient({ x }).x).add(x.stopGradient()))(3), 3);
});

test('gradients pass through nested, data-dependent loops, with or without checkpoints', () => {
  checkGradient(tangled, noise(4));
  checkGradient((x) => tangled(x, { checkpoints: 2 }), noise(4));
  checkGradient(
    (x) =>
      gy
        .scan((s, row) => [s.mul(row).sin().add(1), s], 1, x, { reverse: true })[1]
        .square()
        .sum(),
    noise(5),
  );
  assertValues(gy.grad((x, n) => gy.forLoop(n, (_, y) => y.mul(x), x))(3, 0), 1);
});

test('second derivatives pass through loops', () => {
  assertValues(
    gy.grad(
      gy.grad((x) =>
        gy.whileLoop(
          (y) => y.less(10),
          (y) => y.mul(x),
          x,
        ),
      ),
    )(2),
    48,
  );
  const [x, direction] = [noise(4), noise(4, 2)];
  const slope = gy.compile((at) => gy.grad(tangled)(at).dot(direction));
  const expected = finiteDifferences((at) => slope(at).item(), x);
  assertClose(gy.jvp(gy.grad(tangled), [x], [direction])[1], expected, 1e-6);
  assertClose(gy.grad(slope)(x), expected, 1e-6);
});

test('spectral losses have gradients, at odd and cropped lengths and at zero', () => {
  checkGradient((x) => x.rfft({ n: 7 }).square().irfft({ n: 9 }).mul(gy.arange(9)).sum(), noise(8));
  checkGradient((x) => gy.stft(x, { nFft: 8 }).abs().sum(), noise(21));
  assertValues(gy.grad((x) => x.fft().abs().add(x.fft().angle()).sum())(f64(0, 0)), [0, 0]);
});

test('for complex z, stepping against the gradient descends', () => {
  assertClose(gy.grad((z) => z.abs().square())(gy.tensor({ re: 3, im: -4 })), { re: 6, im: -8 });
});

test('jvp and vjp follow trees', () => {
  const fn = (a, { b }) => ({ product: a.mul(b), pair: [a.add(b)] });
  const out = { product: 6, pair: [5] };
  assertValues(gy.jvp(fn, [2, { b: 3 }], [1, { b: 10 }]), [out, { product: 23, pair: [11] }]);
  assertValues(gy.vjp(fn, [2, { b: 3 }], { pair: [10], product: 1 }), [out, [13, { b: 12 }]]);
  assertFails(() => gy.jvp(fn, [2, { b: 3 }], [1, { c: 1 }]), 'type', /\{b}/, /\{c}/);
  assertFails(() => gy.vjp(fn, [2, { b: 3 }], 1), 'type', /cotangent/);
  assertFails(() => gy.jvp(gy.sin, f32(1), f32(1)), 'type', /array/);
  assertFails(() => gy.vjp(gy.sin, [f32(1)], f32(1, 2)), 'shape');
});

test('gradients flow through a write and a later read, and effects happen once', (t) => {
  const v = gy.variable(5);
  const loss = (x) => {
    gy.forLoop(2, () => v.assign(v.mul(x)));
    gy.print('ran');
    return v.read();
  };
  assert.deepEqual(
    printedBy(t, () => assertValues(gy.grad(loss)(3), 30)),
    ['ran'],
  );
  assertValues(v.read(), 45);
});

test('gradients differentiates by recorded tensors, constants and variables', () => {
  const [v, constant] = [gy.variable(2), gy.tensor(7)];
  const f = gy.compile((x) => {
    const inner = x.square();
    const y = inner.mul(v.square()).add(constant);
    const before = gy.gradients(y, { x, rest: [inner, v, constant] });
    v.assign(10);
    return [before, gy.gradients(y, v)];
  });
  assertValues(f(3), [{ x: 24, rest: [4, 36, 1] }, 180]);
  assertFails(() => gy.compile((a, b) => gy.gradients(a.square(), { a, b }))(1, 2), 'value', /xs\.b/);
  assertFails(() => gy.gradients(constant, constant), 'scope', /inside compile/);
});

test('a loop descends a loss that was built outside it', () => {
  const w = gy.variable(f64(0, 0));
  gy.compile((target) => {
    const gradient = gy.gradients(w.sub(target).square().sum(), w);
    gy.forLoop(10, () => w.assign(w.sub(gy.recompute(gradient).mul(0.25))));
  })(f64(1024, -2048));
  assertValues(w.read(), [1023, -2046]);
});

test('a whole training run is one call', () => {
  const xs = noise(32);
  const filter = (decay) => gy.scan((h, x) => [h.mul(decay).add(x), h], 0, xs)[1];
  const target = filter(0.7);
  const decay = gy.variable(0);
  const adam = (i, { m, v }) => {
    const g = gy.grad((d) => filter(d).sub(target).square().mean())(decay);
    const next = { m: m.mul(0.9).add(g.mul(0.1)), v: v.mul(0.999).add(g.square().mul(0.001)) };
    const unbiased = (moment, beta) => moment.div(gy.sub(1, gy.pow(beta, i.add(1))));
    decay.assignAdd(unbiased(next.m, 0.9).div(unbiased(next.v, 0.999).sqrt().add(1e-8)).mul(-0.02));
    return next;
  };
  gy.forLoop(400, adam, { m: 0, v: 0 });
  assertClose(decay.read(), 0.7, 1e-6);
});

test('a graph that was saved with no thought of gradients has them in another process', () => {
  const bytes = gy.compile(({ x }) => tangled(x), { inputs: { x: typed('float64', null) } }).save();
  const gradient = inNewProcess(
    async (gy, { file, x }) => {
      await gy.init();
      return gy.grad(gy.load(Uint8Array.from(file)))({ x: Float64Array.from(x) });
    },
    { input: { file: [...bytes], x: [...noise(4)] } },
  );
  assertClose(gradient.x, gy.grad(tangled)(noise(4)));
});

test('only what varies by trip is stored', () => {
  const peak = (loss, ...args) => gy.compile(gy.grad(loss)).profile(...args).peakBytes;
  const matrix = gy.eye(1000, { dtype: 'float32' });
  const vector = gy.ones([1000], { dtype: 'float32' });
  assert.ok(peak((x, m) => gy.forLoop(50, (_, y) => m.matmul(y).tanh(), x).sum(), vector, matrix) < 10e6);
  const fill = (x) =>
    gy
      .forLoop(200, (i, rows) => rows.update(i, x.mul(i).sin()), gy.zeros([200, 1000], { dtype: 'float32' }))
      .sum();
  assert.ok(peak(fill, vector) < 6e6);
  const state = gy.ones([4096], { dtype: 'float32' });
  assert.ok(peak((x) => gy.forLoop(4000, (_, y) => y.sin(), x, { checkpoints: 32 }).sum(), state) < 2e6);
});

test('a loss must be one real scalar, and an argument a float', () => {
  assertFails(() => gy.grad((x) => x)(f32(1, 2)), 'shape', /^grad/, /scalar/);
  assertFails(() => gy.grad((x) => x.cis())(1), 'type', /^grad/, /complex/);
  assertFails(() => gy.grad((x) => ({ x }))(1), 'type', /^grad/, /scalar/);
  assertFails(() => gy.grad(({ n }) => n.sum().mul(0.5))({ n: i32(1) }), 'type', /argument 0\.n/, /int32/);
  assertFails(() => gy.grad((x) => x, { argnums: 1 })(1), 'value', /argnums/);
  assertFails(() => gy.grad((x) => x, { argnum: 0 }), 'value', /'argnum'/);
});

test("a loss may change its precision while its loop's state settles", () => {
  const descend = (loss, rate) => gy.forLoop(2, (i, x) => x.sub(gy.grad(loss)(x).mul(rate)), 1);
  const widened = descend((x) => f32(1, 2).mul(x).sum(), gy.tensor(0.25));
  const narrowed = descend(gy.square, f32(0.25).get(0));
  assert.deepEqual([widened.dtype, widened.item(), narrowed.dtype, narrowed.item()], ['float64', -0.5, 'float32', 0.25]);
});
