// Nothing but transforms: a loop of round trips, and then one more forward transform for a result to check.

const POINTS_PER_CALL = 2 ** 18;
const FEWEST_TRIPS = 8;

export const describeShape = (shape) => shape.map((size) => size.toLocaleString('en')).join(' × ');

/** @param {{ shape: number[], dtype?: string, axes?: number[] }} sizes By default, complex64 over all axes. */
export function fftLoop(gy, { shape, dtype = 'complex64', axes = [...shape.keys()] }) {
  const real = dtype.startsWith('float');
  const points = shape.reduce((product, size) => product * size);
  const trips = Math.max(FEWEST_TRIPS, Math.round(POINTS_PER_CALL / points));
  const options = { axes, s: axes.map((axis) => shape[axis]) };
  const forward = (x) => (real ? gy.rfftn : gy.fftn)(x, options);
  const inverse = (x) => (real ? gy.irfftn : gy.ifftn)(x, options);
  const program = ({ signal }) => forward(gy.forLoop(trips, (_, x) => inverse(forward(x)), signal));

  const precision = ['float32', 'complex64'].includes(dtype) ? 'float32' : 'float64';
  const noise = (seed) => gy.random.uniform(gy.random.key(seed), shape, { dtype: precision }).sub(0.5);
  const along = axes.length < shape.length ? `, axis ${axes}` : '';
  return {
    name: `${dtype} ${describeShape(shape)}${along}`,
    run: gy.compile(program, { inputs: { signal: { dtype, shape } } }),
    inputs: { signal: real ? noise(1) : gy.complex(noise(1), noise(2)) },
    per: 2 * trips + 1,
    axes,
  };
}
