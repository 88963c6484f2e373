// Code that is generated at run time, as a whole program meets it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { inNewProcess } from './support.mjs';

test('where compiling is refused, the interpreter gives the same bits', () => {
  const main = async (gy, refuses) => {
    await gy.init();
    let attempts = 0;
    const construct = (target, args) => {
      attempts++;
      if (refuses) throw new WebAssembly.CompileError('refused');
      return new target(...args);
    };
    WebAssembly.Module = new Proxy(WebAssembly.Module, { construct });
    const turn = (_, u) => gy.ifft(gy.fft(u.mul(gy.cis(u.abs().square())))).mul(1.01);
    const halve = (x) =>
      gy.whileLoop(
        (y) => y.greater(0.01),
        (y) => y.sin().mul(0.5),
        x,
      );
    const ramp = gy.linspace(0, 3, 100, { dtype: 'float32' });
    return { wave: gy.forLoop(20, turn, ramp.astype('complex64')), lanes: gy.vmap(halve)(ramp), attempts };
  };
  const [allowed, refused] = [false, true].map((input) => inNewProcess(main, { input }));
  assert.ok(refused.attempts > 0);
  assert.deepEqual(refused.wave, allowed.wave);
  assert.deepEqual(refused.lanes, allowed.lanes);
});

test('plans share equal code, and the last of them releases it', () => {
  const main = async (gy) => {
    await gy.init();
    const held = [];
    let functions = 0;
    const { set } = WebAssembly.Table.prototype;
    WebAssembly.Table.prototype.set = function (slot, value) {
      functions += value === null ? -1 : 1;
      set.call(this, slot, value);
    };
    const plans = [1, 2].map((start) => {
      const f = gy.compile((x) => gy.forLoop(90, (_, y) => y.mul(y).add(0.1).flip(), x));
      f(new Float32Array(500).fill(start));
      held.push(functions);
      return f;
    });
    for (const f of plans) {
      f.dispose();
      held.push(functions);
    }
    return held;
  };
  assert.deepEqual(inNewProcess(main), [1, 1, 1, 0]);
});

test("a shift's count that is not a constant lasts for all of a loop", () => {
  const main = async (gy) => {
    await gy.init();
    const total = gy.compile((x, count) => gy.forLoop(100, (i, y) => y.add(x.add(i).rightShift(count)), gy.zerosLike(x)));
    return total(gy.arange(4096).mul(1000), gy.astype(3, 'int32')).toArray();
  };
  const shifted = (start) => Array.from({ length: 100 }, (_, i) => (start + i) >> 3).reduce((a, b) => a + b);
  assert.deepEqual(inNewProcess(main), Array.from({ length: 4096 }, (_, index) => shifted(1000 * index)));
});
