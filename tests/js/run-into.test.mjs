// Runs that write into the caller's arrays.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertFails, assertValues, f32, inNewProcess, typed } from './support.mjs';

await gy.init();

test('outputs mirror the result, for any shapes and either kind of function', () => {
  const fn = ({ x, gain }) => ({ spectrum: x.mul(gain).fft(), rest: [x.greater(1), x.argmax()] });
  const declared = gy.compile(fn, { inputs: { x: typed('float32', null), gain: typed('float32') } });
  for (const f of [gy.compile(fn), declared, gy.load(declared.save())]) {
    for (const x of [Float32Array.of(1, 2), Float32Array.of(3, 2, 1), Float32Array.of(4, 0)]) {
      const outputs = {
        rest: [new Uint8Array(x.length), new Int32Array(1)],
        spectrum: new Float32Array(2 * x.length),
      };
      f.runInto(outputs, { x, gain: 2 });
      const { spectrum, rest } = fn({ x: gy.tensor(x), gain: 2 });
      assert.deepEqual(outputs, { spectrum: spectrum.data, rest: rest.map((t) => t.data) });
    }
  }
});

test('it works in place, with swapped state, and after the heap has grown', () => {
  const f = gy.compile((x, n) => gy.forLoop(n, (_, y) => y.roll(1), x));
  const block = Float32Array.of(1, 2, 3, 4);
  for (const trips of [1, 2, 0, 3]) {
    f.runInto(block, block, trips);
    if (trips === 2) gy.ones([gy.memory().heapBytes / 8]).cumsum();
  }
  assert.deepEqual(block, Float32Array.of(3, 4, 1, 2));
});

test('prepare does not run it, and bad outputs are refused before it runs', () => {
  const v = gy.variable(0);
  const f = gy.compile((x) => {
    v.assignAdd(1);
    return { y: x };
  });
  const x = f32(1, 2);
  f.prepare(x);
  assertFails(() => f.runInto({ y: new Float32Array(3) }, x), 'shape', /outputs\.y/, /2/, /3/);
  assertFails(() => f.runInto({ y: new Int32Array(2) }, x), 'type', /outputs\.y/, /Float32Array/);
  assertFails(() => f.runInto({ y: x }, x), 'type', /outputs\.y/);
  assertFails(() => f.runInto(new Float32Array(2), x), 'type', /\{y}/);
  assertFails(
    gy.compile(() => f.runInto({ y: new Float32Array(2) }, x)),
    'scope',
  );
  assertValues(v.read(), 0);
  f.runInto({ y: new Float32Array(2) }, x);
  assertValues(v.read(), 1);
});

test('narrow integer arrays get real results rounded and saturated', () => {
  const copy = gy.compile((x) => x);
  const values = [-Infinity, -128.6, -0.5, 0.5, 1.5, 2.51, NaN, 254.5, 255.5, 32_767.5, 1e10];
  const expected = [
    Uint8ClampedArray.of(0, 0, 0, 0, 2, 3, 0, 254, 255, 255, 255),
    Uint8Array.of(0, 0, 0, 0, 2, 3, 0, 254, 255, 255, 255),
    Int8Array.of(-128, -128, 0, 0, 2, 3, 0, 127, 127, 127, 127),
    Int16Array.of(-32_768, -129, 0, 0, 2, 3, 0, 254, 256, 32_767, 32_767),
    Uint16Array.of(0, 0, 0, 0, 2, 3, 0, 254, 256, 32_768, 65_535),
  ];
  for (const wanted of expected) {
    const output = new wanted.constructor(values.length);
    for (const Floats of [Float32Array, Float64Array]) {
      copy.runInto(output.fill(9), Floats.from(values));
      assert.deepEqual(output, wanted);
    }
  }
  const pair = new Int16Array(2);
  copy.runInto(pair, Int32Array.of(-40_000, 7));
  assert.deepEqual(pair, Int16Array.of(-32_768, 7));
  assertFails(() => copy.runInto(pair, gy.tensor({ re: 1, im: 2 })), 'type', /complex128/);
  assertFails(() => copy.runInto(pair, f32(1, 2, 3)), 'shape', /length of 3/);
});

test('it works on after a failed run', () => {
  const f = gy.compile((i) => f32(7).take(i));
  const output = new Float32Array(1);
  assertFails(() => f.runInto(output, 1), 'value');
  f.runInto(output, 0);
  assert.equal(output[0], 7);
});

test('once warm it allocates nothing', () => {
  const growth = inNewProcess(
    async (gy) => {
      await gy.init();
      const { getHeapSpaceStatistics } = await import('node:v8');
      const young = () =>
        getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_used_size;
      const level = gy.variable(gy.zeros([], { dtype: 'float32' }));
      const fn = ({ x, trips }) => {
        level.assign(x.abs().max());
        return { y: gy.forLoop(trips, (_, y) => y.rfft().irfft(), x), level };
      };
      const inputs = { x: { dtype: 'float32', shape: [null] }, trips: { dtype: 'int32', shape: [] } };
      const [args, outputs] = [
        { x: new Float32Array(128), trips: 1 },
        { y: new Float32Array(128), level: new Float32Array(1) },
      ];
      const narrow = { y: new Int16Array(128), level: new Uint8ClampedArray(1) };
      const forms = [gy.compile(fn), gy.compile(fn, { inputs })].map((f) => [f, outputs]);
      return [...forms, [gy.compile(fn), narrow]].map(([f, targets]) => {
        const growthOver = (calls) => {
          globalThis.gc();
          const [heap, bytes] = [young(), gy.memory().bytesInUse];
          for (let call = 0; call < calls; call++) f.runInto(targets, args);
          return young() - heap + gy.memory().bytesInUse - bytes;
        };
        for (let round = 0; round < 3; round++) growthOver(20_000);
        return growthOver(20_000) / 20_000;
      });
    },
    // With this much room, whatever is allocated is still there to be counted.
    { flags: ['--expose-gc', '--min-semi-space-size=64', '--no-concurrent-recompilation'] },
  );
  for (const bytesPerCall of growth)
    assert.ok(Math.abs(bytesPerCall) < 1, `${bytesPerCall} bytes for each call`);
});

test('a console that calls the function again, or disposes of it, does not disturb the run', (t) => {
  const f = gy.compile((x) => {
    gy.print('ran');
    return x.add(1);
  });
  const [outer, inner] = [new Float64Array(1), new Float64Array(1)];
  const log = t.mock.method(console, 'log', () => f.dispose());
  log.mock.mockImplementationOnce(() => f.runInto(inner, 100));
  f.runInto(outer, 3);
  assert.deepEqual([outer[0], inner[0], log.mock.callCount()], [4, 101, 2]);
});
