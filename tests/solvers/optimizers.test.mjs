// adam and sgd.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';
import { adam, sgd } from 'gyre/solvers';

import { assertClose, assertFails, assertValues, f32, f64, runNatively } from './support.mjs';

function descend(optimizer, loss, start, steps) {
  const step = (i, [params, state]) => optimizer.step(params, gy.grad(loss)(params), state);
  return gy.forLoop(steps, step, [start, optimizer.init(start)])[0];
}

const quartic = (x) => x.pow(4).sum();

test('adam follows Algorithm 1 of its paper, eagerly and in a loop', () => {
  const settings = { rate: 0.1, b1: 0.8, b2: 0.95, eps: 0.01 };
  const optimizer = adam(settings);
  let [x, m, v] = [2, 0, 0];
  let [params, state] = [2, optimizer.init(2)];
  for (let t = 1; t <= 5; t++) {
    const g = 4 * x ** 3;
    [m, v] = [0.8 * m + 0.2 * g, 0.95 * v + 0.05 * g * g];
    x -= (0.1 * m) / (1 - 0.8 ** t) / (Math.sqrt(v / (1 - 0.95 ** t)) + 0.01);
    [params, state] = optimizer.step(params, gy.grad(quartic)(params), state);
  }
  assertClose([params, state, descend(optimizer, quartic, 2, 5)], [x, { count: 5, mean: m, meanSquare: v }, x]);
  assertClose(descend(adam(), quartic, f64(2, -3), 1), [1.999, -2.999], 1e-12);
});

test('sgd adds up a velocity', () => {
  const slope = (x) => x.sum();
  assertClose(descend(sgd({ rate: 0.1 }), slope, 0, 3), -0.3);
  assertClose(descend(sgd({ rate: 0.1, momentum: 0.5 }), slope, 0, 3), -0.1 * (1 + 1.5 + 1.75));
});

for (const [name, make] of Object.entries({ adam, sgd })) {
  test(`${name}: a tree keeps its types, though the rate is a float64 tensor`, () => {
    const start = { w: f32(0, 0), b: 0, z: gy.zeros([], { dtype: 'complex64' }) };
    const loss = ({ w, b, z }) => w.sub(f32(1, 2)).square().sum().add(b.add(1).square()).add(z.sub({ re: 1, im: -2 }).abs().square());
    const found = descend(make({ rate: gy.tensor(0.05) }), loss, start, 500);
    assert.deepEqual(gy.tree.leaves(found).map(({ dtype }) => dtype), ['float32', 'float32', 'complex64']);
    assertClose(found, { w: [1, 2], b: -1, z: { re: 1, im: -2 } }, 1e-5);
  });

  test(`${name}: the rate may differ by lane and be differentiated by, natively too`, (t) => {
    const after = (rate) => descend(make({ rate }), quartic, f64(1, 0), 4).sum();
    const { values, slopes } = runNatively(t, ({ rates }) => ({ values: gy.vmap(after)(rates), slopes: gy.vmap(gy.grad(after))(rates) }), { rates: f64(0.01, 0.05) });
    assertClose(values, [after(0.01), after(0.05)]);
    assertClose(slopes.take(1), after(0.05 + 1e-6).sub(after(0.05 - 1e-6)).div(2e-6), 1e-7);
  });

  test(`${name}: bad settings and gradients are refused`, () => {
    assertFails(() => make({ lr: 0.1 }), 'value', /there is no option 'lr'; its options are rate/);
    assertFails(() => make({ rate: NaN }), 'value', /rate must be a finite number/);
    assertFails(() => make(0.1), 'type', /the options must be an object, not 0.1/);
    assertFails(() => make({ [name === 'adam' ? 'b1' : 'momentum']: 1 }), 'value', /at least 0 and less than 1, not 1/);
    const optimizer = make();
    assertFails(() => optimizer.step(1, f64(1, 2), optimizer.init(1)), 'shape', /a parameter of shape \[\] has a gradient of shape \[2\]/);
    assertValues(optimizer.step({}, {}, optimizer.init({}))[0], {});
  });
}
