// The time from a recorded graph to a plan that is ready to run grows in step with the graph.
import * as gy from '../dist/index.js';
import { nativeGraph, Report, scratchFile } from './harness/index.mjs';
import { graphs } from './workloads/graphs.mjs';

const [SMALL, LARGE] = [10_000, 100_000];
/** Linear growth gives 10, and quadratic 100. The rest allows for a graph that outgrows the caches. */
const LIMIT = 15;

await gy.init();
const report = new Report('planning');
const x = gy.linspace(0, 1, 16, { dtype: 'float32' });
const inputs = { x: { dtype: x.dtype, shape: x.shape } };
const inputFile = scratchFile('planning-x.npy', gy.toNpy(x));

/** Each gives a way to time the planning of a saved graph. */
const planners = {
  wasm(bytes) {
    const f = gy.load(bytes);
    return () => {
      const start = performance.now();
      f.prepare({ x });
      const seconds = (performance.now() - start) / 1000;
      f.dispose();
      return seconds;
    };
  },
  native(bytes, nodes) {
    const contender = nativeGraph(
      scratchFile(`planning-${nodes}.gyre`, bytes),
      { x: inputFile },
      { seconds: 0.001 },
    );
    return () => {
      contender.sample();
      return contender.last.planSeconds;
    };
  },
};

const count = (nodes) => `${nodes.toLocaleString('en')} nodes`;

for (const [name, graph] of Object.entries(graphs)) {
  const saved = [SMALL, LARGE].map((nodes) => {
    const f = gy.compile(({ x }) => graph(gy, x, nodes), { inputs });
    const bytes = f.save();
    f.dispose();
    return { bytes, nodes };
  });
  for (const [side, planner] of Object.entries(planners)) {
    const [small, large] = saved.map(({ bytes, nodes }) => planner(bytes, nodes));
    // The large graph takes seconds, so each size has only three turns.
    const turns = Array.from({ length: 3 }, () => [small(), large()]);
    const [peerSeconds, seconds] = [0, 1].map((size) => Math.min(...turns.map((turn) => turn[size])));
    report.add({
      workload: `${name}, ${count(LARGE)}, ${side}`,
      seconds,
      peer: count(SMALL),
      peerSeconds,
      limit: LIMIT,
    });
  }
}

report.finish();
