// A loop's next state may be written over the last one only where no read comes after its write. These trips are made at random
// of joins within joins, whose parts mostly stay in their places. The reference is the same moves on plain arrays.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as gy from 'gyre';

await gy.init();

const PROGRAMS = 300 * Number(process.env.GYRE_RANDOM_SCALE ?? 1);
const TRIPS = 3;

const onTensors = {
  slice: (x, axis, start, stop) => x.get(`${axis ? ':, ' : ''}${start}:${stop}`),
  join: (parts, axis) => gy.concat(parts, { axis }),
  flip: (x, axis) => x.get(axis ? ':, ::-1' : '::-1'),
  affine: (x, scale, shift) => x.mul(scale).add(shift),
  zeros: (x) => gy.zeros(x.shape, { dtype: x.dtype }),
  add: (a, b) => a.add(b),
};

const onArrays = {
  slice: (x, axis, start, stop) => (axis ? x.map((row) => row.slice(start, stop)) : x.slice(start, stop)),
  join: (parts, axis) => (axis ? parts[0].map((_, row) => parts.flatMap((part) => part[row])) : parts.flat()),
  flip: (x, axis) => (axis ? x.map((row) => row.toReversed()) : x.toReversed()),
  affine: (x, scale, shift) => x.map((row) => row.map((value) => value * scale + shift)),
  zeros: (x) => x.map((row) => row.map(() => 0)),
  add: (a, b) => a.map((row, i) => row.map((value, j) => value + b[i][j])),
};

/** A trip on a matrix of this shape. The same seed makes the same moves with either set of `ops`. */
function randomTrip(ops, state, shape, seed) {
  const below = (count) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count);
  const made = [state];
  const earlier = () => made[below(3) ? made.length - 1 : below(made.length)];

  const part = (source, axis, start, stop) => {
    const shift = [below(3) - 1, 2 - start, shape[axis] - 2 - stop][below(3)];
    const fits = start + shift >= 0 && stop + shift <= shape[axis];
    const from = fits && below(4) === 0 ? start + shift : start;
    const entries = ops.slice(source, axis, from, from + stop - start);
    const kind = below(12);
    if (kind === 0) return ops.zeros(entries);
    if (kind === 1) return ops.flip(entries, axis);
    return kind < 6 ? ops.affine(entries, 2, 1) : entries;
  };
  for (let count = 2 + below(3); count > 0; count--) {
    const axis = shape[0] === 1 ? 1 : below(2);
    const borders = [...new Set([0, below(4), shape[axis] - below(4), shape[axis]])];
    const source = earlier();
    const parts = borders.slice(1).map((stop, index) => part(source, axis, borders[index], stop));
    const joined = ops.join(parts, axis);
    made.push(below(6) ? joined : ops.add(joined, earlier()));
  }
  return made.at(-1);
}

function check(trip, shape, name) {
  const [rows, columns] = shape;
  let expected = Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => i * columns + j + 1));
  const start = gy.tensor(expected);
  for (let count = 0; count < TRIPS; count++) expected = trip(onArrays, expected);
  const loop = gy.compile((x, trips) => gy.forLoop(trips, (_, state) => trip(onTensors, state), x));
  const actual = loop(start, gy.tensor(TRIPS, { dtype: 'int32' })).data;
  const wrong = expected.flat().findIndex((value, place) => value !== actual[place]);
  assert.equal(wrong, -1, `${name}, of shape ${shape.join(' by ')}: entry ${wrong} is wrong`);
  loop.dispose();
}

test('ghost cells and shifts are read before an interior is written over them', () => {
  const size = 1000;
  const inners = {
    'ghost cells': (ops, x) => [ops.slice(x, 1, 0, size - 2), ops.slice(x, 1, 2, 4)],
    shift: (ops, x) => [ops.zeros(ops.slice(x, 1, 0, 2)), ops.slice(x, 1, 0, size - 2)],
  };
  for (const [name, inner] of Object.entries(inners)) {
    const trip = (ops, x) => {
      const u = ops.join(inner(ops, x), 1);
      const interior = ops.affine(ops.slice(u, 1, 2, size - 2), 2, 0);
      return ops.join([ops.slice(u, 1, 0, 2), interior, ops.slice(u, 1, size - 2, size)], 1);
    };
    check(trip, [1, size], name);
  }
});

test('random joins within joins give what plain arrays do', () => {
  const shapes = [[1, 1000], [1, 61], [40, 37], [9, 130]];
  for (let program = 1; program <= PROGRAMS; program++) {
    const shape = shapes[program % shapes.length];
    check((ops, x) => randomTrip(ops, x, shape, program * 7919), shape, `program ${program}`);
  }
});
