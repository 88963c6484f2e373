// A batched loop's time follows the sum of its lanes' trips, and its bookkeeping costs little.
import * as gy from '../dist/index.js';
import { checkAgreement, Entrants, race, Report } from './harness/index.mjs';
import { lanes } from './workloads/lanes.mjs';

const LANES = 256;
const [LONG, SHORT] = [500, 2];
const SLOW_LANE_TARGET = 20;
const BATCHED_LIMIT = 1.3;
/** Ten times the lanes take "about" ten times the time, as they no longer fit the same cache. */
const [TIME_LIMIT, MEMORY_LIMIT] = [12, 10];

await gy.init();
const report = new Report('vmap');
const tripsOf = (count, tripsOfLane) => Array.from({ length: count }, (_, lane) => tripsOfLane(lane));
const varied = (lane) => 1 + ((lane * 7) % 32);
const workloads = {
  oneSlow: { trips: tripsOf(LANES, (lane) => (lane === LANES - 1 ? LONG : SHORT)) },
  allSlow: { trips: tripsOf(LANES, () => LONG) },
  shared: { trips: tripsOf(LANES, () => LONG), shared: true },
  few: { trips: tripsOf(LANES, varied) },
  many: { trips: tripsOf(10 * LANES, varied) },
};

const lastLane = ({ result }) => ({ result: result.subarray(-result.length / LANES) });

for (const side of ['wasm', 'native']) {
  const entered = {};
  for (const [name, sizes] of Object.entries(workloads)) {
    entered[name] = await new Entrants(gy, lanes(gy, { name: `vmap ${name}`, ...sizes }))[side]();
  }
  const { oneSlow, allSlow, shared, few, many } = entered;
  checkAgreement('a batched condition', allSlow, 'a shared one', shared, 1e-4);
  checkAgreement('one slow lane', lastLane(oneSlow), 'all slow', lastLane(allSlow), 1e-4);
  const best = await race(entered, { seconds: 0.5 });

  report.add({
    workload: `one slow lane of ${LANES}, ${side}`,
    seconds: best.oneSlow,
    peer: 'all lanes slow',
    peerSeconds: best.allSlow,
    target: SLOW_LANE_TARGET,
  });
  report.add({
    workload: `equal trips, batched condition, ${side}`,
    seconds: best.allSlow,
    peer: 'shared condition',
    peerSeconds: best.shared,
    limit: BATCHED_LIMIT,
  });
  const scaled = { workload: `${(10 * LANES).toLocaleString('en')} lanes, ${side}`, peer: `${LANES} lanes` };
  report.add({ ...scaled, seconds: best.many, peerSeconds: best.few, limit: TIME_LIMIT });
  report.add({ ...scaled, bytes: many.peakBytes(), peerBytes: few.peakBytes(), limit: MEMORY_LIMIT });
}

report.finish();
