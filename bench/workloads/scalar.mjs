/** The logistic map. It is chaotic, so two runs end alike only if every trip gives the same bits. */
export function scalar(gy, { trips = 1_000_000 } = {}) {
  const run = gy.compile(
    ({ start, trips }) => gy.forLoop(trips, (_, x) => x.mul(3.7).mul(gy.sub(1, x)), start),
    { inputs: { start: { dtype: 'float64', shape: [] }, trips: { dtype: 'int32', shape: [] } } },
  );
  return { name: 'scalar', run, inputs: { start: 0.3, trips }, per: trips };
}

/** A two-pole filter, as a scan over the samples. */
export function resonator(gy, { samples = 100_000 } = {}) {
  const step = ([last, before], x) => {
    const y = x.sub(before.mul(0.9)).add(last.mul(1.8));
    return [[y, last], y];
  };
  const run = gy.compile(({ signal }) => gy.scan(step, [0, 0], signal)[1], {
    inputs: { signal: { dtype: 'float64', shape: [null] } },
  });
  const signal = gy.tensor(Float64Array.from({ length: samples }, (_, index) => Math.sin(index * index)));
  return { name: 'resonator', run, inputs: { signal }, per: samples };
}
