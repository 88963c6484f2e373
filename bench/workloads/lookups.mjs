// Gradients of small reads, by many lanes, from one large array.

function workload(gy, name, table, places, read) {
  const loss = (values, where) => gy.vmap((place) => read(values, place).square().sum())(where).sum();
  return { name, program: (given) => gy.grad(loss)(given.table, given.places), inputs: { table, places } };
}

export function lookups(gy) {
  const values = (...shape) => gy.random.normal(gy.random.key(1), shape, { dtype: 'float32' });
  const below = (bound, ...shape) => gy.random.uniform(gy.random.key(2), shape).mul(bound).astype('int32');
  const patch = (size) => (image, corner) =>
    image.dynamicSlice(corner.take(0), size).dynamicSlice(corner.take(1), size, { axis: 1 });
  const inBranch = (table, i) => gy.cond(i.mod(3).equal(0), () => 0, () => table.take(i));
  return [
    workload(gy, 'entries of a table', values(50_000), below(50_000, 200_000), (table, i) => table.take(i)),
    workload(gy, 'entries of a table, in a branch', values(1000), below(1000, 20_000), inBranch),
    workload(gy, 'rows of a table', values(20_000, 64), below(20_000, 10_000), (table, i) => table.take(i)),
    workload(gy, 'slices of a sound', values(480_000), below(478_000, 256), (sound, i) => sound.dynamicSlice(i, 1024)),
    workload(gy, 'small patches', values(2048, 2048), below(2040, 10_000, 2), patch(8)),
    workload(gy, 'large patches', values(2048, 2048), below(2016, 2000, 2), patch(32)),
  ];
}
