// Large graphs of different shapes: functions of `x` that record about `nodes` nodes, numbers included.

const repeat = (count, step, start) =>
  Array.from({ length: Math.round(count) }).reduce((x, _, index) => step(x, index), start);

/** A number for each index, so that no two steps can be merged. */
const weight = (index) => 1 + 1 / (index + 2);

const chain = (gy, x, nodes) => repeat(nodes / 4, (y, index) => y.mul(weight(index)).sin().add(x), x);

function wide(gy, x, nodes) {
  const branch = (_, index) => x.mul(weight(index)).sin().sum();
  return gy.stack(Array.from({ length: nodes / 4 }, branch));
}

function loops(gy, x, nodes) {
  const loop = (y, index) => gy.forLoop(3, (_, z) => z.mul(weight(index)).sin().add(x).roll(1), y);
  return repeat(nodes / 7, loop, x);
}

const gradient = (gy, x, nodes) => gy.grad((y) => chain(gy, y, nodes).sum())(x);

export const graphs = { chain, 'wide graph': wide, 'many loops': loops, 'gradient of the chain': gradient };
