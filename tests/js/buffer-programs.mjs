// Programs that touch a few entries of a buffer on each trip: ways of indexing, nestings, and transforms. Each
// can also be run on plain numbers.
import * as gy from 'gyre';

const range = (count, entry) => Array.from({ length: count }, (_, index) => entry(index));
await gy.init();
const takeRow = gy.compile((b, i) => b.take(i));
const putRow = gy.compile((b, i, v) => b.update(i, v));
const scattered = (count) => ({
  shape: (n) => [n + 40],
  read: (b, i) => b.take(gy.arange(count).mul(2).add(i)),
  // Each place is written twice, once by a negative index, and the last write counts.
  write: (b, i, v) => {
    const places = gy.arange(count).floorDiv(2).add(i).sub(gy.arange(count).mod(2).mul(b.shape[0]));
    return b.update(places, gy.arange(count).mod(2).mul(v));
  },
  reads: (i) => range(count, (k) => i + 2 * k),
  writes: (i) => range(count / 2, (k) => i + k),
});
const rows = {
  shape: (n) => [n + 1, 4],
  read: (b, i) => b.take(i),
  write: (b, i, v) => b.update(i.add(1), v),
  reads: (i) => range(4, (k) => 4 * i + k),
  writes: (i) => range(4, (k) => 4 * i + 4 + k),
};
const entries = {
  shape: (n) => [3, n],
  read: (b, i) => b.take(i.mod(3)).take(i),
  write: (b, i, v) => b.update(i.mod(2), b.take(i.mod(2)).update(i, v)),
  reads: (i, n) => [(i % 3) * n + i],
  writes: (i, n) => [(i % 2) * n + i],
};

/** `reads` and `writes` give the places in the flattened buffer that `read` and `write` reach. */
export const ACCESSES = {
  rows,
  'entries of long rows': entries,
  'a constant row, then an entry': {
    ...entries,
    read: (b, i) => b.take(1).take(i),
    write: (b, i, v) => b.update(1, b.take(1).update(i, v)),
    reads: (i, n) => [n + i],
    writes: (i, n) => [n + i],
  },
  patches: {
    shape: (n) => [4, n + 2],
    read: (b, i) => b.dynamicSlice(i.mod(3), 2).dynamicSlice(i, 3, { axis: 1 }),
    write: (b, i, v) =>
      b.updateSlice(i.mod(2), b.dynamicSlice(i.mod(2), 2).updateSlice(i, v.broadcastTo([2, 2]), { axis: 1 })),
    reads: (i, n) => range(6, (k) => ((i % 3) + Math.floor(k / 3)) * (n + 2) + i + (k % 3)),
    writes: (i, n) => range(4, (k) => ((i % 2) + Math.floor(k / 2)) * (n + 2) + i + (k % 2)),
  },
  'three axes': {
    shape: (n) => [2, 2, n],
    read: (b, i) => b.take(i.mod(2)).take(1).take(i),
    write: (b, i, v) => {
      const plane = b.take(i.mod(2));
      return b.update(i.mod(2), plane.update(i.mod(2), plane.take(i.mod(2)).update(i, v)));
    },
    reads: (i, n) => [(2 * (i % 2) + 1) * n + i],
    writes: (i, n) => [3 * (i % 2) * n + i],
  },
  columns: {
    ...entries,
    read: (b, i) => b.transpose().take(i),
    write: (b, i, v) => b.update(i, v, { axis: 1 }),
    reads: (i, n) => range(3, (k) => k * n + i),
    writes: (i, n) => range(3, (k) => k * n + i),
  },
  reshaped: {
    ...rows,
    read: (b, i) => b.reshape([-1]).dynamicSlice(i.mul(4), 4),
    write: (b, i, v) => b.reshape([-1]).updateSlice(i.mul(4).add(4), v.broadcastTo([4])).reshape(b.shape),
  },
  'a fixed slice': {
    ...rows,
    read: (b) => b.slice(1, 3).slice(1, 2, { axis: 1 }),
    reads: () => [5, 9],
  },
  'get and set of entries': {
    ...entries,
    read: (b, i) => b.get([i.mod(3), i]),
    write: (b, i, v) => b.set([i.mod(2), i], v),
  },
  'get and set of slices': {
    ...rows,
    read: (b, i) => b.transpose().get(['1::2', i]),
    write: (b, i, v) => b.set([i.add(1), '::-3'], v).set('0, 1:3', v),
    reads: (i) => [4 * i + 1, 4 * i + 3],
    writes: (i) => [4 * i + 4, 4 * i + 7, 1, 2],
  },
  'pairs of indices that wrap': {
    ...entries,
    read: (b, i) => b.get([gy.arange(2).add(i), gy.arange(2).sub(i)], { mode: 'wrap' }),
    write: (b, i, v) => b.addAt([i, gy.arange(2).add(i)], v, { mode: 'wrap' }),
    reads: (i, n) => range(2, (k) => ((i + k) % 3) * n + ((n + k - i) % n)),
    writes: (i, n) => range(2, (k) => (i % 3) * n + ((i + k) % n)),
    adds: true,
  },
  'a choice of two-axis writes': {
    ...entries,
    read: (b, i) => b.get([i.mod(3), i]),
    write: (b, i, v) => gy.where(v.less(2), b.set([i.mod(2), i], v).set([2, 0], v), b),
    writes: (i, n) => [(i % 2) * n + i, 2 * n],
  },
  'a read after a two-axis write': {
    ...entries,
    read: (b, i) => b.get([i.mod(3), i]),
    write: (b, i, v) => b.set([i.mod(2), i], v),
    readsLast: true,
  },
  blocks: {
    shape: (n) => [4, n + 2],
    read: (b, i) => b.dynamicSlice([i.mod(3), i], [2, 3]),
    write: (b, i, v) => b.updateSlice([i.mod(2), i], v.broadcastTo([2, 2])),
    reads: (i, n) => range(6, (k) => ((i % 3) + Math.floor(k / 3)) * (n + 2) + i + (k % 3)),
    writes: (i, n) => range(4, (k) => ((i % 2) + Math.floor(k / 2)) * (n + 2) + i + (k % 2)),
  },
  'one maximum': { ...rows, write: (b, i, v) => b.maxAt([i.add(1)], v), keepsGreatest: true },
  ...Object.fromEntries(
    [4, 20].map((count) => {
      const write = (b, i, v) => b.maxAt([gy.arange(count).floorDiv(2).add(i).sub(gy.arange(count).mod(2).mul(b.shape[0]))], v);
      return [`${count} maxima`, { ...scattered(count), write, keepsGreatest: true }];
    }),
  ),
  'a few indices': scattered(4),
  'many indices': scattered(20),
  additions: { ...rows, write: (b, i, v) => b.scatterAdd(i.add(1), v), adds: true },
  'a choice of writes': { ...rows, write: (b, i, v) => gy.where(v.less(2), b.update(i.add(1), v), b) },
  'compiled helpers': { ...rows, read: takeRow, write: (b, i, v) => putRow(b, i.add(1), v) },
  'a read after the write': { ...rows, readsLast: true },
  'a table that is only read': { ...entries, write: (b) => b, writes: () => [] },
};

/** A number with its first two derivatives, and the methods that these programs use. */
export class Jet {
  constructor(...terms) {
    this.terms = [0, 1, 2].map((order) => terms[order] ?? 0);
  }
  static of = (x) => (x instanceof Jet ? x : new Jet(x));
  get value() {
    return this.terms[0];
  }
  add(other) {
    return new Jet(...this.terms.map((term, order) => term + Jet.of(other).terms[order]));
  }
  mul(other) {
    const [[a, da, dda], [b, db, ddb]] = [this.terms, Jet.of(other).terms];
    return new Jet(a * b, da * b + a * db, dda * b + 2 * da * db + a * ddb);
  }
  sin() {
    const [a, da, dda] = this.terms;
    return new Jet(Math.sin(a), Math.cos(a) * da, Math.cos(a) * dda - Math.sin(a) * da * da);
  }
  less(other) {
    return this.value < Jet.of(other).value;
  }
}

const HOST = {
  cond: (holds, first, second) => (holds ? first() : second()),
  forLoop(count, body, state) {
    for (let i = 0; i < count; i++) state = body(new Jet(i), state);
    return state;
  },
  whileLoop(holds, body, state) {
    while (holds(state)) state = body(state);
    return state;
  },
};

const sometimes = ({ cond }, visit) => (i, state) =>
  cond(state.s.less(0.3), () => visit(i, state), () => ({ ...state, s: state.s.mul(0.3) }));
const twice = ({ forLoop }, visit) => (i, state) => forLoop(2, (j, inner) => visit(i.add(j.mul(0)), inner), state);
/** From one to three times, by the state. */
const until = ({ whileLoop }, visit) => (i, state) =>
  whileLoop(
    ({ left, inner }) => inner.s.mul(0.4).add(0.5).less(left),
    ({ left, inner }) => ({ left: left.add(-0.7), inner: visit(i, inner) }),
    { left: state.s.mul(0).add(1.9), inner: state },
  ).inner;
const nest = (...levels) => (control, count, visit, state) =>
  control.forLoop(count, levels.reduceRight((inner, level) => level(control, inner), visit), state);

/** Each calls `visit` with indices below `count`. Whether it does rests on `state.s`, so lanes part ways. */
export const NESTINGS = {
  'a loop': nest(),
  'a branch': nest(sometimes),
  'an inner loop': nest(twice),
  'an inner while': nest(until),
  'a branch in a while': nest(until, sometimes),
  'a while in a branch': nest(sometimes, until),
  'three loops, and a branch': nest(twice, until, sometimes),
};

/** The loss of a scalar `x` and a buffer. `count` is known only at run time. */
export function lossOf(access, nesting, count) {
  const visit = (x) => (i, { b, s }) => {
    if (access.readsLast) return { b: access.write(b, i, s), s: access.read(b, i).sum().mul(0.01).add(x).sin() };
    const v = access.read(b, i).sum().mul(0.01).add(x).add(s.mul(0.5)).add(i).sin();
    return { b: access.write(b, i, v), s: v };
  };
  return (x, buffer) => {
    const { b, s } = nesting(gy, count, visit(x), { b: buffer, s: x });
    return b.square().sum().add(s);
  };
}

/** The same on a `Jet` and an array of them. */
export function plainLoss(access, nesting, n, x, buffer) {
  const b = [...buffer];
  const visit = ({ value: i }, { s }) => {
    const read = access.reads(i, n).reduce((sum, place) => sum.add(b[place]), new Jet()).mul(0.01).add(x);
    const v = (access.readsLast ? read : read.add(s.mul(0.5)).add(i)).sin();
    for (const place of access.writes(i, n)) {
      if (access.keepsGreatest && v.less(b[place])) continue;
      b[place] = access.adds ? b[place].add(v) : access.readsLast ? s : v;
    }
    return { s: v };
  };
  const { s } = nesting(HOST, n, visit, { s: x });
  return b.reduce((sum, entry) => sum.add(entry.mul(entry)), s);
}
