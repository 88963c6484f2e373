// What a small change in how a program is written costs, on both targets.
import * as gy from '../dist/index.js';
import { dataOf, workloadOf } from './everyday/index.mjs';
import { checkAgreement, Entrants, NodePeer, raceForRow, Report, selected } from './harness/index.mjs';
import { programs } from './workloads/cliffs.mjs';

const MOST_COST = 2;

/** @param {import('./workloads/cliffs.mjs').Cliff} cliff */
async function measure(report, cliff, node) {
  const { name, against, tolerance, work = 1, limit = MOST_COST } = cliff;
  const slow = workloadOf(gy, cliff);
  const fast = cliff.fast && workloadOf(gy, { ...cliff, ...cliff.fast, name: `${name}, ${against}` });
  const data = dataOf(slow.inputs);
  const byHand = await node?.enter(new URL('workloads/cliffs.mjs', import.meta.url), name, data);
  for (const side of ['wasm', 'native']) {
    const own = await new Entrants(gy, slow)[side]();
    const rival = byHand ?? (await new Entrants(gy, fast)[side]());
    const result = cliff.expected?.(data, fast.run) ?? rival.result;
    checkAgreement(`${name}, ${side}`, own, 'the expected result', { result }, tolerance);
    const row = await raceForRow(`${name}, ${side}`, own, against, rival, { limit, seconds: 0.5, overtime: 2 });
    report.add({ ...row, seconds: row.seconds / work, firstSeconds: undefined, peerFirstSeconds: undefined });
  }
}

await gy.init();
const report = new Report('cliffs');
for (const cliff of selected(programs)) {
  const node = cliff.byHand && new NodePeer();
  try {
    await measure(report, cliff, node);
  } finally {
    node?.close();
  }
}
report.finish();
