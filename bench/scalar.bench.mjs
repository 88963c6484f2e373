// What a trip costs when it does next to nothing.
import * as gy from '../dist/index.js';
import * as interpreted from '../dist/index.js?second-instance';
import { compare, enterFunction, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { onnxScalar } from './peers/onnx.mjs';
import { plainResonator, plainScalar } from './peers/plain.mjs';
import { resonator, scalar } from './workloads/index.mjs';

await gy.init();
await interpreted.init({ jit: false });
const report = new Report('scalar');
const jax = new PythonPeer(new URL('peers/with_jax.py', import.meta.url));

async function add(target, { per }, [side, gyre], [peer, rival]) {
  report.add(await compare(`scalar trip, ${side}`, gyre, peer, rival, { tolerance: 0, target, per }));
}

const long = scalar(gy);
const entrants = new Entrants(gy, long);
const plain = await enterFunction(plainScalar(long.inputs));
await add(1 / 1.5, long, ['wasm', await entrants.wasm()], ['plain JavaScript', plain]);
await add(1 / 4, long, ['native', await entrants.native()], ['JAX', await entrants.python(jax)]);

const short = scalar(interpreted, { trips: 20_000 });
const withoutJit = await new Entrants(interpreted, short).wasm();
const onnx = await enterFunction(await onnxScalar(short.inputs));
await add(50, short, ['wasm, jit: false', withoutJit], ['ONNX Runtime Web', onnx]);

const filter = resonator(gy);
const filters = new Entrants(gy, filter);
for (const [side, peer, rival] of [
  ['wasm', 'plain JavaScript', await enterFunction(plainResonator(filter.inputs))],
  ['native', 'JAX', await filters.python(jax)],
]) {
  const options = { tolerance: 1e-12, per: filter.per };
  report.add(await compare(`two-pole filter, a sample, ${side}`, await filters[side](), peer, rival, options));
}

jax.close();
report.finish();
