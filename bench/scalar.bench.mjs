// What a trip costs when it does next to nothing.
import * as gy from '../dist/index.js';
import * as interpreted from '../dist/index.js?second-instance';
import { compare, enterFunction, Entrants, PythonPeer, Report } from './harness/index.mjs';
import { onnxScalar } from './peers/onnx.mjs';
import { plainScalar } from './peers/plain.mjs';
import { scalar } from './workloads/index.mjs';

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

jax.close();
report.finish();
