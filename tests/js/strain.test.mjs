// Limits, and running out of memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertFails, assertValues, f32, inNewProcess, typed } from './support.mjs';

await gy.init();

test('past a limit the answer is a limit error', () => {
  const nested = (depth) => (depth === 0 ? gy.tensor(1) : gy.forLoop(1, () => nested(depth - 1), 0));
  assertValues(nested(60), 1);
  assertFails(() => nested(65), 'limit', /64/);
  const recursive = gy.compile((x) => recursive(x.add(1)));
  assertFails(() => recursive(1), 'limit', /whileLoop/);
  assertFails(() => gy.zeros([2 ** 16, 2 ** 16]), 'limit');
  assertFails(() => gy.zeros(Array(9).fill(1)), ['limit', 'shape']);
  assertFails(() => f32(1).fft({ n: 2 ** 40 }), 'limit');
  const outer = gy.compile(({ x }) => x.expandDims(1).mul(x), { inputs: { x: typed('float32', null) } });
  assertFails(() => outer({ x: new Float32Array(2 ** 16) }), 'limit');
  assertFails(() => gy.load(new Uint8Array(2 ** 31 + 1)), 'limit', /2 GiB/);
});

test('a million nodes are a limit error', () => {
  const endless = gy.compile((x) => {
    for (let y = x; ;) y = y.neg();
  });
  assertFails(() => endless(1), 'limit', /1000000|million/);
  assertValues(gy.add(1, 2), 3);
});

test('under maxMemory, running out can be caught and the next call works', () => {
  const results = inNewProcess(async (gy) => {
    await gy.init({ maxMemory: 16 << 20 });
    const v = gy.variable(0);
    const taped = (x) => {
      v.assignAdd(1);
      return gy.forLoop(100_000, (_, y) => y.sin(), x).sum();
    };
    const attempts = [
      () => gy.ones([1 << 22]).cumsum(),
      () => gy.variable(new Float64Array(1 << 22)),
      () => gy.grad(taped)(gy.ones([1000])),
      () => gy.zeros([2 ** 16, 2 ** 16]),
    ];
    const errors = await Promise.all(
      attempts.map(async (attempt) => attempt()).map((run) => run.catch((error) => error)),
    );
    return [
      errors.map(({ code }) => code),
      errors[2].message.includes('checkpoints'),
      v.read(),
      gy.ones([1 << 19]).sum(),
    ];
  });
  assert.deepEqual(results, [['memory', 'memory', 'memory', 'limit'], true, 0, 1 << 19]);
});

test('a heap above 2 GiB works, and so does the call after it is exhausted', () => {
  const results = inNewProcess(async (gy) => {
    await gy.init();
    // A prepared function holds its memory without touching it.
    const hold = (bytes) => {
      const f = gy.compile((x) => gy.full([bytes / 8], x));
      f.prepare(1);
      return f;
    };
    const held = [hold(2 ** 30), hold(2 ** 30)];
    const x = new Float32Array(1 << 22).fill(1);
    const v = gy.variable(x);
    const f = gy.compile((y) => y.add(v).cumsum());
    const output = new Float32Array(x.length);
    f.runInto(output, x);
    const high = [
      gy.memory().heapBytes > 2 ** 31,
      output.at(-1),
      f(x).data.at(-1),
      gy.fromNpy(gy.toNpy(v)).data.at(-1),
    ];
    let code;
    try {
      for (;;) held.push(hold(2 ** 29));
    } catch (error) {
      code = error.code;
    }
    for (const g of held) g.dispose();
    return [high, code, f(x).data.at(-1)];
  });
  assert.deepEqual(results, [[true, 2 ** 23, 2 ** 23, 1], 'memory', 2 ** 23]);
});
