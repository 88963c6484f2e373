// Single ops on a float32 matrix, beside NumPy on one core. Gyre's times include copying the input in.
import * as gy from '../dist/index.js';
import { compare, Entrants, PythonPeer, Report } from './harness/index.mjs';

const SIDE = 512;

await gy.init();
const report = new Report('arrays');
const numpy = new PythonPeer(new URL('peers/with_numpy.py', import.meta.url));
const x = gy.random.uniform(gy.random.key(1), [SIDE, SIDE], { dtype: 'float32' });
const indices = gy.random.randint(gy.random.key(2), [SIDE * SIDE], 0, SIDE * SIDE);

for (const [name, program, inputs = { x }] of [
  ['matmul', ({ x }) => x.matmul(x)],
  ['matrix times vector', ({ x }) => x.matmul(x.slice(0, 1).reshape([SIDE]))],
  ['sum', ({ x }) => x.sum()],
  ['sum of each row', ({ x }) => x.sum({ axis: 1 })],
  ['sum of each column', ({ x }) => x.sum({ axis: 0 })],
  ['max of each row', ({ x }) => x.max({ axis: 1 })],
  ['argmax of each row', ({ x }) => x.argmax({ axis: 1 })],
  ['cumsum of each row', ({ x }) => x.cumsum({ axis: 1 })],
  ['transpose', ({ x }) => x.transpose()],
  ['exp', ({ x }) => x.exp()],
  ['take', ({ x, indices }) => x.reshape([-1]).take(indices), { x, indices }],
  ['sort each row', ({ x }) => x.sort({ axis: 1 })],
  ['argsort each row', ({ x }) => x.argsort({ axis: 1 })],
]) {
  const types = Object.entries(inputs).map(([key, { dtype, shape }]) => [key, { dtype, shape }]);
  const run = gy.compile(program, { inputs: Object.fromEntries(types) });
  const entrants = new Entrants(gy, { name, run, inputs, per: 1 });
  const rival = await entrants.python(numpy);
  for (const side of ['wasm', 'native']) {
    const options = { tolerance: 1e-5, seconds: 0 };
    report.add(await compare(`${name}, ${SIDE}², ${side}`, await entrants[side](), 'NumPy', rival, options));
  }
}

numpy.close();
report.finish();
