// Ordinary programs, written the plain way: natively beside JAX, and as wasm beside JavaScript by hand.
import * as gy from '../dist/index.js';
import { dataOf, inputsOf, programs, workloadOf } from './everyday/index.mjs';
import {
  checkAgreement,
  Entrants,
  NodePeer,
  PythonPeer,
  raceEntrants,
  Report,
  selected,
  withEmptyCodeCache,
} from './harness/index.mjs';
import { formatRatio } from './harness/table.mjs';

const RIVALRIES = [
  { side: 'native', peer: 'JAX', meanTarget: 4 },
  { side: 'wasm', peer: 'JavaScript', meanTarget: 3.5 },
];
const LEAST_SPEED_UP = 0.9;
const MOST_NATIVE_COST = 1.1;
const MOST_FIRST_CALL_COST = 0.5;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));

function meanAndDeviation({ result }) {
  const centre = mean(result);
  return { result: [centre, Math.sqrt(mean(Array.from(result, (value) => (value - centre) ** 2)))] };
}

/** @param {import('./everyday/index.mjs').Program} program */
function checkAnswers({ name, tolerance, otherDraws }, sides) {
  checkAgreement(`${name}, native`, sides.native, 'its wasm', sides.wasm, tolerance);
  for (const { side, peer } of RIVALRIES.filter(({ peer }) => peer in sides)) {
    const isByStatistics = otherDraws?.peers.includes(peer);
    const [own, rival] = [sides[side], sides[peer]].map((one) =>
      isByStatistics ? meanAndDeviation(one) : one,
    );
    checkAgreement(`${name}, ${side}`, own, peer, rival, isByStatistics ? otherDraws.tolerance : tolerance);
  }
}

/** The warm and the first time of each side. */
async function measure(program, jax) {
  const inputs = inputsOf(gy, program);
  const start = performance.now();
  const workload = workloadOf(gy, program, inputs);
  const recordingSeconds = (performance.now() - start) / 1000;
  const entrants = new Entrants(gy, workload);
  const sides = {
    wasm: await entrants.wasm(),
    native: await entrants.native(),
    JAX: await entrants.python(jax),
  };
  // JAX's first call includes tracing.
  sides.wasm.firstSeconds += recordingSeconds;
  const node = program.byHand && new NodePeer();
  try {
    if (node)
      sides.JavaScript = await node.enter(
        new URL('everyday/index.mjs', import.meta.url),
        program.name,
        dataOf(inputs),
      );
    checkAnswers(program, sides);
    return await raceEntrants(sides, { seconds: 0.5, overtime: 2 });
  } finally {
    node?.close();
    workload.run.dispose();
  }
}

function addMean(report, measured, { side, peer, meanTarget }) {
  const pairs = measured
    .filter(({ times }) => peer in times)
    .map(({ name, times }) => ({ name, own: times[side].seconds, other: times[peer].seconds }))
    .sort((a, b) => a.other / a.own - b.other / b.own);
  if (pairs.length === 0) return;
  report.add({
    workload: `geometric mean of ${pairs.length}, ${side}`,
    seconds: geometricMean(pairs.map(({ own }) => own)),
    peer,
    peerSeconds: geometricMean(pairs.map(({ other }) => other)),
    target: meanTarget,
  });
  const describe = ({ name, own, other }) => `\`${name}\` at ${formatRatio(other / own)}`;
  report.note(`Against ${peer}, the worst is ${describe(pairs[0])} and the best ${describe(pairs.at(-1))}.`);
}

function addProgram(report, { name, times }) {
  const addWarm = (side, peer, bound) =>
    report.add({
      table: 'Warm calls',
      workload: name,
      side,
      seconds: times[side].seconds,
      peer,
      peerSeconds: times[peer].seconds,
      slowerWhenWarm: [side, peer].filter((one) => times[one].isDisturbed),
      ...bound,
    });
  for (const { side, peer } of RIVALRIES) if (peer in times) addWarm(side, peer, { target: LEAST_SPEED_UP });
  addWarm('native', 'wasm', { limit: MOST_NATIVE_COST });
  for (const { side } of RIVALRIES) {
    report.add({
      table: 'First calls',
      workload: name,
      side: `first ${side}`,
      seconds: times[side].firstSeconds,
      peer: "JAX's first",
      peerSeconds: times.JAX.firstSeconds,
      limit: MOST_FIRST_CALL_COST,
    });
  }
}

const chosen = selected(programs);
await gy.init();
// As on JAX's side, what is done once in a process is no part of any program's first call.
gy.compile((x) => gy.forLoop(2, (_, y) => y.add(1), x))(0);
const jax = new PythonPeer(new URL('everyday/with_jax.py', import.meta.url));
const measured = [];
try {
  for (const program of chosen) {
    measured.push({ name: program.name, times: await withEmptyCodeCache(() => measure(program, jax)) });
  }
} finally {
  jax.close();
}

const report = new Report('everyday');
for (const rivalry of RIVALRIES) addMean(report, measured, rivalry);
for (const program of measured) addProgram(report, program);
report.finish();
