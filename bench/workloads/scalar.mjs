/** The logistic map. It is chaotic, so two runs end alike only if every trip gives the same bits. */
export function scalar(gy, { trips = 1_000_000 } = {}) {
  const run = gy.compile(
    ({ start, trips }) => gy.forLoop(trips, (_, x) => x.mul(3.7).mul(gy.sub(1, x)), start),
    { inputs: { start: { dtype: 'float64', shape: [] }, trips: { dtype: 'int32', shape: [] } } },
  );
  return { name: 'scalar', run, inputs: { start: 0.3, trips }, per: trips };
}
