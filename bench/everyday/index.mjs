// The programs of `./dev bench everyday`. Each is written the plain way, with no thought for Gyre's compiler,
// and has a twin of the same name in the Python file of its topic. They import neither Gyre nor Node's modules,
// so tests and pages can use them too.
import * as algebra from './algebra.mjs';
import * as filters from './filters.mjs';
import * as imaging from './imaging.mjs';
import * as indexing from './indexing.mjs';
import * as inference from './inference.mjs';
import * as learning from './learning.mjs';
import * as odes from './odes.mjs';
import * as physics from './physics.mjs';
import * as reductions from './reductions.mjs';
import * as samplers from './samplers.mjs';
import * as spectra from './spectra.mjs';
import * as stencils from './stencils.mjs';
import * as tables from './tables.mjs';

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {(draw: ReturnType<typeof drawing>, gy: object) => Record<string, object>} inputs Tensors, by name.
 * @property {(gy: object, inputs: object) => object} inGyre What to compile. It gives one tensor.
 * @property {(inputs: object) => ArrayLike<number>} [byHand] The same on typed arrays, which it leaves unchanged.
 * @property {number} tolerance The greatest relative distance between two sides' results.
 * @property {{ peers: string[], tolerance: number }} [otherDraws] The peers whose random numbers are not
 *   Gyre's. Only the mean and the standard deviation of their results are compared, within this tolerance.
 */

const TOPICS = [
  stencils,
  filters,
  tables,
  indexing,
  algebra,
  reductions,
  learning,
  odes,
  samplers,
  spectra,
  physics,
  imaging,
  inference,
];

/** @type {Program[]} */
export const programs = TOPICS.flatMap((topic) => Object.values(topic));

/** Makes inputs, which are the same in every run and are `float32` by default. */
function drawing(gy) {
  let count = 0;
  const key = () => gy.random.key(++count);
  return {
    normal: (shape, dtype = 'float32') => gy.random.normal(key(), shape, { dtype }),
    uniform: (shape, low, high, dtype = 'float32') =>
      gy.random
        .uniform(key(), shape, { dtype })
        .mul(high - low)
        .add(low),
    integers: (shape, low, high) => gy.random.randint(key(), shape, low, high),
    /** `valueAt` takes the index in row-major order. */
    table(shape, valueAt, dtype = 'float32') {
      const length = shape.reduce((product, size) => product * size);
      return gy.tensor(
        Float64Array.from({ length }, (_, index) => valueAt(index)),
        { shape, dtype },
      );
    },
  };
}

/** @param {Pick<Program, 'inputs'>} program */
export const inputsOf = (gy, program) => program.inputs(drawing(gy), gy);

/** Tensors as the typed arrays that `byHand` takes. */
export const dataOf = (inputs) =>
  Object.fromEntries(Object.entries(inputs).map(([name, { data }]) => [name, data]));

/**
 * Records a program for the types and shapes of its inputs.
 * @param {Pick<Program, 'name' | 'inputs' | 'inGyre'>} program
 * @returns {import('../workloads/index.mjs').Workload}
 */
export function workloadOf(gy, program, inputs = inputsOf(gy, program)) {
  const types = Object.entries(inputs).map(([name, { dtype, shape }]) => [name, { dtype, shape }]);
  const run = gy.compile((given) => program.inGyre(gy, given), { inputs: Object.fromEntries(types) });
  return { name: program.name, run, inputs, per: 1 };
}
