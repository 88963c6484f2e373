// A batch of pulses, each taken through its own number of split steps.
import { splitStep, splitStepTrip } from './split-step.mjs';

/**
 * `trips` has an entry for each lane. If the condition is `shared`, all lanes make the first entry's trips.
 * @param {{ name: string, trips: number[], points?: number, shared?: boolean }} sizes
 */
export function lanes(gy, { name, trips, points = 256, shared = false }) {
  const { pulse, drift, gain } = splitStep(gy, { points }).inputs;
  const program = ({ pulses, drift, counts }) => {
    const evolve = (u, count) =>
      gy.whileLoop(
        ({ done }) => done.less(count),
        ({ u, done }) => ({ u: splitStepTrip(gy, u, drift, gain), done: done.add(1) }),
        { u, done: gy.zeros([], { dtype: 'int32' }) },
      ).u;
    return gy.vmap(evolve, { inAxes: [0, shared ? null : 0] })(pulses, shared ? counts.take(0) : counts);
  };
  const types = {
    pulses: { dtype: 'complex64', shape: [null, points] },
    drift: { dtype: 'complex64', shape: [points] },
    counts: { dtype: 'int32', shape: [null] },
  };
  const heights = gy.linspace(0.5, 1, trips.length, { dtype: 'float32' }).expandDims(1);
  const inputs = { pulses: heights.mul(pulse), drift, counts: gy.tensor(Int32Array.from(trips)) };
  return { name, run: gy.compile(program, { inputs: types }), inputs, per: 1 };
}
