// Loops, branches and effects.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertFails, assertValues, f32, f64, i32, printedBy, typed } from './support.mjs';

await gy.init();

/** Runs a test with its constructs called on the spot, and again inside `compile`. */
function testBothWays(name, body) {
  test(`${name}, on the spot`, (t) => body((fn) => fn(), t));
  test(`${name}, compiled`, (t) => body((fn) => gy.compile(fn)(), t));
}

function collatzSteps(start) {
  let steps = 0;
  for (let n = start; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return steps;
}

testBothWays('loops and branches nest, and each callback is called once', (run) => {
  let calls = 0;
  const counted =
    (fn) =>
    (...args) => {
      calls++;
      return fn(...args);
    };
  const next = (n) =>
    gy.cond(
      n.mod(2).equal(0),
      counted(() => n.floorDiv(2)),
      counted(() => n.mul(3).add(1)),
    );
  const steps = (start) =>
    gy.whileLoop(
      counted(({ n }) => n.notEqual(1)),
      counted(({ n, count }) => ({ count: count.add(1), n: next(n) })),
      { n: start, count: 0 },
    ).count;
  const body = counted((total, n) => [total.add(n), steps(n)]);
  assertValues(
    run(() => gy.scan(body, 0, i32(1, 6, 27))),
    [34, [1, 6, 27].map(collatzSteps)],
  );
  assert.equal(calls, 5);
});

testBothWays('weak state takes the type that the body returns', (run) => {
  const state = run(() =>
    gy.forLoop(3, (i, s) => ({ a: s.a.add(f32(1).sum()), b: i, c: s.c.add(1), d: s.a }), {
      a: 0,
      b: 0,
      c: 0,
      d: 0,
    }),
  );
  assert.deepEqual(
    Object.values(state).map((t) => t.dtype),
    ['float32', 'int32', 'float64', 'float32'],
  );
  assertValues(state, { a: 3, b: 2, c: 3, d: 2 });
});

testBothWays('state may swap and repeat', (run) => {
  assertValues(
    run(() => gy.forLoop(3, (_, [a, b]) => [b, a], [f32(1), f32(2)])),
    [[2], [1]],
  );
  assertValues(
    run(() => gy.forLoop(10, (_, [a, b]) => [b, a.add(b)], [0, 1])),
    [55, 89],
  );
  assertValues(
    run(() => gy.forLoop(2, (i, [a]) => [a.update(i, 9), a], [f32(1, 2), f32(0, 0)])),
    [
      [9, 9],
      [9, 2],
    ],
  );
});

testBothWays('scan takes trees, null, a length and a direction', (run) => {
  const running = (s, { x, y }) => [s.add(x), { before: s, y }];
  const xs = { x: f64(1, 2, 3), y: [i32(4, 5, 6)] };
  assertValues(
    run(() => gy.scan(running, 0, xs)),
    [6, { before: [0, 1, 3], y: [[4, 5, 6]] }],
  );
  assertValues(
    run(() => gy.scan(running, 0, xs, { reverse: true })[1].before),
    [5, 3, 0],
  );
  assertValues(
    run(() => gy.scan((s, x) => [s.mul(2), x], 1, null, { length: 4 })),
    [16, null],
  );
  assertValues(
    run(() => gy.scan((s, x) => [s, x.neg()], null, f64())),
    [null, []],
  );
  assertFails(() => run(() => gy.scan((s) => [s, s], 0, null)), ['value', 'shape'], /length/);
  assertFails(() => run(() => gy.scan((s) => [s, s], 0, [f64(1), f64(1, 2)])), 'shape', /xs\[1]/);
  assertFails(() => run(() => gy.scan((s) => s, 0, f64(1))), 'type', /\[state, y]/);
});

testBothWays('maxTrips is a limit, and collect gives a row for each trip', (run) => {
  const halve = (options) =>
    gy.whileLoop(
      (x) => x.greater(1),
      (x) => x.div(2),
      8,
      options,
    );
  assertValues(
    run(() => halve({ maxTrips: 3 })),
    1,
  );
  assertFails(() => run(() => halve({ maxTrips: 2 })), 'limit', /maxTrips/);
  assertFails(() => run(() => halve({ maxtrips: 2 })), 'value', /'maxtrips'/);
  const history = (start) =>
    gy.whileLoop(
      (x) => x.greater(1),
      (x) => [x.div(2), { x, pair: x.stack(x.neg()) }],
      start,
      { collect: true },
    );
  assertValues(
    run(() => history(4)),
    [
      1,
      {
        x: [4, 2],
        pair: [
          [4, -4],
          [2, -2],
        ],
      },
    ],
  );
  assert.deepEqual(run(() => history(1))[1].pair.shape, [0, 2]);
  assertFails(
    gy.compile(() => history(4)[1].x.sum()),
    ['value', 'shape', 'scope'],
    /collect/,
  );
});

testBothWays('a mismatched state is named by its path', (run) => {
  const loop = (body) => () => run(() => gy.forLoop(1, (_, s) => body(s), { a: { b: [f32(1, 2)] } }));
  assertFails(
    loop((s) => ({ a: { b: [s.a.b[0].sum()] } })),
    'shape',
    /state\.a\.b\[0]/,
    /float32\[2]/,
  );
  assertFails(
    loop((s) => ({ a: { b: [s.a.b[0].astype('int32')] } })),
    'type',
    /state\.a\.b\[0]/,
    /int32/,
  );
  assertFails(
    loop((s) => ({ a: { c: s.a.b } })),
    'type',
    /state\.a /,
    /\{b}/,
    /\{c}/,
  );
  assertFails(
    loop(() => {}),
    'type',
    /undefined/,
  );
  assertFails(
    () =>
      run(() =>
        gy.cond(
          true,
          () => ({ a: f32(1) }),
          () => ({ a: f32(1, 2) }),
        ),
      ),
    'shape',
    /result\.a/,
  );
  assertFails(
    () =>
      run(() =>
        gy.cond(
          true,
          () => [1],
          () => [1, 2],
        ),
      ),
    'type',
    /false branch/,
  );
  assertFails(
    () =>
      run(() =>
        gy.whileLoop(
          (x) => x,
          (x) => x,
          1,
        ),
      ),
    'type',
    /bool/,
  );
  assertFails(
    () =>
      run(() =>
        gy.whileLoop(
          () => {},
          (x) => x,
          1,
        ),
      ),
    'type',
    /condition/,
  );
});

testBothWays('a value cannot leave its loop or branch', (run) => {
  const leak = (construct) => () =>
    run(() => {
      let leaked;
      construct((x) => void (leaked = x.add(1)));
      return leaked.mul(2);
    });
  assertFails(
    leak((use) => gy.forLoop(1, use)),
    'scope',
  );
  assertFails(
    leak((use) => gy.cond(true, () => use(f32(1)))),
    'scope',
  );
});

testBothWays('print and assert act once for each trip, in program order', (run, t) => {
  const loop = () =>
    gy.forLoop(5, (i) => {
      gy.print('before', i, f32(1, 2).mul(i));
      gy.assert(i.less(1), 'one is enough');
      gy.print('after');
    });
  const lines = printedBy(t, () => assertFails(() => run(loop), 'assert', /one is enough/));
  assert.deepEqual(lines, ['before 0 [0, 0]', 'after', 'before 1 [1, 2]']);
  assertFails(() => run(() => gy.assert(false, 'alone')), 'assert', /alone/);
  assertFails(() => run(() => gy.print(f32(1))), 'type', /label/);
});

test('what does not run cannot fail', () => {
  const f = gy.compile((x, index, n) => {
    const sum = gy.forLoop(n, (_, total) => total.add(x.take(index)), 0);
    return gy.cond(
      index.less(2),
      () => x.take(index),
      () => sum.sub(1),
    );
  });
  assertValues(f(f32(1, 2), 7, 0), -1);
  assertValues(f(f32(1, 2), 1, 3), 2);
  assertFails(() => f(f32(1, 2), 7, 1), 'value', /take/);
  assertFails(() => f(f32(1, 2), 0, 1.5), ['value', 'type'], /forLoop/);
});

test('the size of a graph does not depend on the trips', () => {
  const size = (trips) =>
    gy.compile(({ x }) => gy.forLoop(trips, (_, y) => y.sin(), x), { inputs: { x: typed('float32') } }).save()
      .length;
  assert.equal(size(10_000), size(3));
});
