// The memory and time of a long loop's gradient when it keeps only a few states.
import * as gy from '../dist/index.js';
import { checkAgreement, Entrants, race, Report } from './harness/index.mjs';
import { splitStep, splitStepGradient } from './workloads/index.mjs';

/** 2,048 complex64 numbers are 16 kB. */
const SIZES = { points: 2048, trips: 4000 };
const CHECKPOINTS = 32;
const TIME_LIMIT = 8;
const PEAK_BYTES = 2e6;

await gy.init();
const report = new Report('checkpoints');

for (const side of ['wasm', 'native']) {
  const enter = (name, workload) => new Entrants(gy, { ...workload, name })[side]();
  const forward = await enter('long loop', splitStep(gy, SIZES));
  const taped = await enter('taped', splitStepGradient(gy, SIZES));
  const sparing = await enter('checkpointed', splitStepGradient(gy, { ...SIZES, checkpoints: CHECKPOINTS }));
  checkAgreement('the gradient with checkpoints', sparing, 'the one without', taped, 1e-3);
  const best = await race({ forward, taped, sparing }, { seconds: 0.5 });

  const subject = `gradient of ${SIZES.trips.toLocaleString('en')} trips`;
  const workload = `${subject}, ${CHECKPOINTS} checkpoints, ${side}`;
  report.add({
    workload,
    seconds: best.sparing,
    peer: 'forward loop',
    peerSeconds: best.forward,
    limit: TIME_LIMIT,
  });
  report.add({ workload, bytes: sparing.peakBytes(), peer: 'allowance', peerBytes: PEAK_BYTES, limit: 1 });
  report.add({ workload: `${subject}, every trip kept, ${side}`, seconds: best.taped });
  report.add({ workload: `${subject}, every trip kept, ${side}`, bytes: taped.peakBytes() });
}

report.finish();
