// Memory stays flat. These tests have a process to themselves, so that its heap has little room to hide a leak.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertValues, collectGarbage, f32 } from './support.mjs';

await gy.init();

/** Repeats `round`, and checks that the later rounds need no more memory than the first ones. */
async function assertFlat(rounds, round) {
  const measure = async (count) => {
    for (let done = 0; done < count; done++) {
      round();
      await collectGarbage();
    }
    return gy.memory();
  };
  const [early, late] = [await measure(2), await measure(rounds - 2)];
  assert.ok(
    late.bytesInUse <= early.bytesInUse + 100_000,
    `${early.bytesInUse} bytes in use became ${late.bytesInUse}`,
  );
  assert.equal(late.heapBytes, early.heapBytes);
}

test('a million calls leave memory flat', async () => {
  const v = gy.variable(0);
  const f = gy.compile((x) => {
    v.assignAdd(1);
    return x.mul(2);
  });
  const x = f32(1, 2, 3);
  await assertFlat(5, () => {
    for (let call = 0; call < 200_000; call++) f(x);
  });
  assertValues(v.read(), 1e6);
});

test('failures leave memory flat', async () => {
  const f = gy.compile((i) => f32(1).take(i));
  await assertFlat(5, () => {
    for (let call = 0; call < 2000; call++) {
      assert.throws(() => f(1), gy.GyreError);
      assert.throws(() => gy.add([1, 2], [1, 2, 3]), gy.GyreError);
    }
  });
});

test('ten thousand functions, compiled and dropped, leave memory flat', async () => {
  const weights = new Float32Array(256);
  await assertFlat(10, () => {
    for (let index = 0; index < 1000; index++) {
      const v = gy.variable(weights);
      gy.compile((x) => x.mul(v).add(index).sum())(1);
    }
  });
});

test('plans do not pile up when lengths vary', () => {
  const f = gy.compile((x) => x.rfft());
  for (let length = 30_000; length < 30_150; length++) {
    const x = new Float64Array(length);
    gy.fft(x);
    f(x);
    assert.ok(gy.memory().bytesInUse < 200e6, `${gy.memory().bytesInUse} bytes at length ${length}`);
  }
});
