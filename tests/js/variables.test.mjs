// Variables and recompute.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import {
  assertClose,
  assertFails,
  assertValues,
  f32,
  f64,
  i32,
  plain,
  printedBy,
  runsOf,
} from './support.mjs';

await gy.init();

/** Three trips of each kind of loop, giving what `body` returned on each. */
const LOOPS = {
  whileLoop: (body) =>
    gy.whileLoop(
      (i) => i.less(3),
      (i) => [i.add(1), body()],
      0,
      { collect: true },
    )[1],
  forLoop: (body) =>
    gy.forLoop(3, (i, rows) => body().map((y, k) => rows[k].update(i, y)), [gy.zeros([3]), gy.zeros([3])]),
  scan: (body) => gy.scan((s) => [s, body()], 0, null, { length: 3 })[1],
};

for (const [name, loop] of Object.entries(LOOPS)) {
  test(`in ${name}, an outer tensor stays as it was and recompute follows the variable`, () => {
    const v = gy.variable(0);
    const f = gy.compile(() => {
      const square = gy.square(v);
      return loop(() => {
        v.assignAdd(1);
        return [square, gy.recompute(square)];
      });
    });
    assertValues(f(), [
      [0, 0, 0],
      [1, 4, 9],
    ]);
    assertValues(f(), [
      [9, 9, 9],
      [16, 25, 36],
    ]);
  });
}

test('reads and writes happen in program order', () => {
  for (const run of [(fn) => fn(), (fn) => gy.compile(fn)()]) {
    const a = gy.variable(2);
    const c = run(() => {
      const sum = a.add(1);
      a.assign(a.mul(10));
      return sum;
    });
    assertValues([c, a.read()], [3, 20]);
  }
});

test('a variable has a fixed shape and type', () => {
  const v = gy.variable(gy.zeros([2, 2], { dtype: 'int32' }), { name: 'grid' });
  v.assignAt(1, i32(3, 4));
  v.assignAdd(1);
  assert.deepEqual(
    [v.name, v.dtype, v.shape, v.read().toArray()],
    [
      'grid',
      'int32',
      [2, 2],
      [
        [1, 1],
        [4, 5],
      ],
    ],
  );
  assert.equal(`${v}`, "Variable 'grid' int32[2, 2] [[1, 1], [4, 5]]");
  assertFails(() => v.assign(i32(1, 2, 3)), 'shape', /grid/);
  assertFails(() => v.assign(gy.full([2, 2], 0.5)), 'type', /grid/);
  assertFails(() => v.assignAt(2, i32(0, 0)), 'value');
  assertValues(v.read(), [
    [1, 1],
    [4, 5],
  ]);
  assertFails(
    gy.compile(() => gy.variable(1)),
    'scope',
    /outside/,
  );
});

test('functions share variables, and an argument reads one there', () => {
  const [v, w] = [gy.variable(1), gy.variable(5)];
  let traces = 0;
  const double = gy.compile((x) => {
    traces++;
    v.assign(v.mul(2));
    return x;
  });
  assertValues([double(v), double(v), double(w), gy.compile(() => v)()], [1, 2, 5, 8]);
  assert.equal(traces, 1);
  assertValues(gy.compile(() => [double(v), v])(), [8, 16]);
});

test('10,000 trips each add 1, with writes in the condition too', () => {
  const [v, tests] = [gy.variable(0), gy.variable(0)];
  const counter = gy.whileLoop(
    (i) => {
      tests.assignAdd(1);
      return i.less(10_000);
    },
    (i) => {
      v.assignAdd(1);
      return i.add(1);
    },
    0,
  );
  assertValues([counter, v.read(), tests.read()], [10_000, 10_000, 10_001]);
});

test('a variable in the state is passed by reference', () => {
  const [v, other] = [gy.variable(1), gy.variable(1)];
  const body = (i, { ref, copy }) => {
    ref.assignAdd(i);
    return { ref, copy: copy.add(ref) };
  };
  const { ref, copy } = gy.forLoop(3, body, { ref: v, copy: v.read() });
  assert.equal(ref, v);
  assertValues([v.read(), copy], [4, 8]);
  for (const replace of [(x) => x.add(1), () => other]) {
    assertFails(() => gy.forLoop(1, (_, [x]) => [replace(x)], [v]), 'type', /state\[0]/, /v\.read\(\)/);
  }
});

test('a variable that the body does not return is named by its path', () => {
  const init = [0, [0, gy.variable(1)]];
  const body = (_, [x, [y]]) => [x, [y, x]];
  assertFails(() => gy.forLoop(1, body, init), 'type', /^forLoop: state\[1]\[1] is a variable/);
});

test('a function uses a variable that it returns for a carried value, but not one that it only hands on', () => {
  const [passed, read] = [gy.variable(1, { name: 'passed' }), gy.variable(5, { name: 'read' })];
  const f = gy.compile((x) => gy.forLoop(2, (_, [v]) => [v, read], [passed, x])[1]);
  assertValues(f(0), 5);
  assert.deepEqual(Object.keys(f.variables), ['read']);
});

test('only the outputs of functions that may rest on a variable are refused by recompute', () => {
  const v = gy.variable(2);
  const recomputed = (eager) => gy.compile(() => gy.recompute(eager.add(1)))();
  const writes = gy.compile((x) => {
    v.assign(x);
    return x.mul(2);
  });
  assertValues(recomputed(writes(3)), 7);

  const eager = v.mul(2);
  const holds = gy.compile(() => eager.add(1), { inputs: {} });
  assertFails(() => recomputed(holds()), 'value', /eagerly/);
  assertValues(recomputed(gy.load(holds.save())()), 8);
  const reads = gy.compile(() => v.add(1), { inputs: {} });
  assertFails(() => recomputed(gy.load(reads.save())()), 'value', /eagerly/);
});

test('a failed call leaves every variable as it was', () => {
  const [total, rows] = [gy.variable(1), gy.variable(gy.zeros([3]))];
  const fill = gy.compile((n) =>
    gy.forLoop(n, (i) => {
      total.assignAdd(1);
      rows.assignAt(i, total);
    }),
  );
  assertFails(() => fill(4), 'value');
  assertValues([total.read(), rows.read()], [1, [0, 0, 0]]);
  fill(2);
  assertValues([total.read(), rows.read()], [3, [2, 3, 0]]);
});

test('recompute redoes only what changed', () => {
  const v = gy.variable(gy.ones([8]));
  const f = gy.compile((x) => {
    const loss = v.fft().abs().sum().add(x.sort().take(0));
    const body = (i, total) => {
      gy.cond(i.mod(25).equal(0), () => v.assignAdd(1));
      return total.add(gy.recompute(loss));
    };
    return gy.forLoop(100, body, 0);
  });
  const profile = f.profile(f64(3, 0));
  assertClose(profile.result, 25 * 8 * (2 + 3 + 4 + 5));
  assert.ok(runsOf(profile, 'fft') >= 4 && runsOf(profile, 'fft') <= 5);
  assert.equal(runsOf(profile, 'sort'), 1);
});

test('recompute replaces tensors, constants and variables, and stops at snapshots', () => {
  const [v, w, constant] = [gy.variable(2), gy.variable(7), gy.tensor(100)];
  const f = gy.compile((x) => {
    const y = x
      .mul(v)
      .add(constant)
      .add(gy.snapshot(v.mul(1000)));
    v.assign(3);
    const replacing = (from, to) => gy.recompute(y, { replace: [[from, to]] });
    return [
      y,
      gy.recompute({ y }),
      replacing(x, 10),
      replacing(constant, x),
      replacing(v, w),
      gy.vmap((lane) => replacing(x, lane))(f64(0, 1)),
    ];
  });
  assertValues(f(gy.tensor(5)), [2110, { y: 2115 }, 2130, 2020, 2135, [2100, 2103]]);
});

test('recompute goes through loops and arguments, and repeats no effects', (t) => {
  const f = gy.compile((x) => {
    const cube = gy.forLoop(
      3,
      (_, y) => {
        gy.print('trip');
        return y.mul(x);
      },
      1,
    );
    v.assignAdd(1);
    return [cube, gy.recompute(cube)];
  });
  const v = gy.variable(2);
  assert.equal(printedBy(t, () => assertValues(f(v), [8, 27])).length, 3);
  printedBy(t, () => {
    assertValues(f(gy.variable(4)), [64, 64]);
    assertValues(f(gy.tensor(5)), [125, 125]);
    assertValues(f(v), [125, 216]);
  });
});

test('recompute is never silently stale', () => {
  const v = gy.variable(2);
  const eager = [
    v.read(),
    v.mul(2).add(1),
    gy.compile(() => v.add(1))(),
    gy.compile((x) => x.neg())(v),
    gy.stack([v, v]),
    ...gy.tensor([v.read()]),
  ];
  for (const value of eager) {
    assertFails(
      gy.compile(() => gy.recompute(value.mul(v))),
      'value',
      /^recompute/,
      /eager|outside/,
    );
    const kept = gy.snapshot(value);
    assertValues(gy.compile(() => gy.recompute(kept.mul(v)))(), plain(value.mul(2)));
  }
  const writing = (_, y) => {
    v.assignAdd(1);
    return y.add(v);
  };
  assertFails(
    gy.compile(() => gy.recompute(gy.forLoop(2, writing, 0))),
    'value',
    /assign/,
  );
  assertFails(() => gy.recompute(f32(1)), 'scope', /inside compile/);
  assertFails(
    gy.compile(() => gy.recompute(v, { replace: [v, 1] })),
    'type',
    /pair/,
  );
});

test('a variable that is used as a number is read there', () => {
  const v = gy.variable(3);
  assert.deepEqual([v * 2, v + 2], [6, 5]);
  assertFails(
    gy.compile(() => v * 2),
    'type',
    /mul\(\)/,
  );
  assertFails(() => new gy.Variable(3), 'type', /variable\(init\)/);
});
