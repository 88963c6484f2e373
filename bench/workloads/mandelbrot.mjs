/** The trips that each point of [−2, 1) × [−1.5, 1.5) takes to escape. */
export function mandelbrot(gy, { side = 256, limit = 1000 } = {}) {
  const run = gy.compile(
    ({ points, limit }) => {
      const escape = (c) =>
        gy.whileLoop(
          ({ z, trips }) => gy.logicalAnd(z.abs().square().lessEqual(4), trips.less(limit)),
          ({ z, trips }) => ({ z: z.square().add(c), trips: trips.add(1) }),
          { z: gy.zerosLike(c), trips: gy.zeros([], { dtype: 'int32' }) },
        ).trips;
      return gy.vmap(escape)(points);
    },
    { inputs: { points: { dtype: 'complex64', shape: [null] }, limit: { dtype: 'int32', shape: [] } } },
  );
  const points = new Float32Array(2 * side * side);
  for (let index = 0; index < side * side; index++) {
    points[2 * index] = -2 + (3 * (index % side)) / side;
    points[2 * index + 1] = -1.5 + (3 * Math.floor(index / side)) / side;
  }
  const inputs = { points: gy.tensor(points, { dtype: 'complex64' }), limit };
  return { name: 'mandelbrot', run, inputs, per: 1 };
}
