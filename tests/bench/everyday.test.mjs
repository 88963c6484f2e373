// The everyday programs give what their loops by hand give, and their rows are laid out side by side.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import * as gy from 'gyre';

import { dataOf, programs, workloadOf } from '../../bench/everyday/index.mjs';
import { drawChart } from '../../bench/harness/chart.mjs';
import { relativeDistance } from '../../bench/harness/entrants.mjs';
import { markdownReport } from '../../bench/harness/table.mjs';
import { describeVerdicts } from '../../bench/harness/verdicts.mjs';

await gy.init();

for (const program of programs.filter(({ byHand, otherDraws }) => byHand && !otherDraws)) {
  test(`${program.name} agrees with its loop by hand, which leaves its inputs alone`, () => {
    const { run, inputs } = workloadOf(gy, program);
    const data = dataOf(inputs);
    const distance = relativeDistance(run(inputs).data, program.byHand(data));
    assert.ok(distance <= program.tolerance, `they differ by ${distance}`);
    assert.deepEqual(data, dataOf(inputs));
  });
}

test('every program has a twin in JAX', () => {
  const folder = new URL('../../bench/everyday/', import.meta.url);
  const scripts = readdirSync(folder).filter((file) => file.endsWith('.py'));
  const python = scripts.map((file) => readFileSync(new URL(file, folder), 'utf8')).join('\n');
  const lone = programs.filter(({ name }) => !python.includes(`\ndef ${name.replaceAll('-', '_')}(`));
  assert.deepEqual(lone, []);
});

test("a workload's sides share a line of its table, and are told apart in the verdicts and the chart", () => {
  const common = { table: 'Warm', peer: 'JAX', peerSeconds: 2, target: 1 };
  const rows = [
    { ...common, workload: 'a', side: 'native', seconds: 1, ratio: 2, met: true },
    { ...common, workload: 'a', side: 'wasm', seconds: 4, ratio: 0.5, met: false },
    { ...common, workload: 'b', side: 'native', seconds: 2, ratio: 1, met: true },
  ];
  assert.deepEqual(markdownReport({ rows }).replaceAll(/ +/g, ' ').split('\n').toSpliced(3, 1), [
    '#### Warm',
    '',
    '| Workload | native | JAX | JAX ÷ native ≥ 1 × | wasm | JAX ÷ wasm ≥ 1 × |',
    '| a | 1 s | 2 s | 2 × | 4 s | 0.5 × MISSED |',
    '| b | 2 s | 2 s | 1 × | | |',
  ]);
  const reports = [{ name: 'file', rows }];
  assert.match(describeVerdicts(reports), /^2 of 3 targets are met.*\| file: a, wasm /s);
  assert.match(drawChart(reports, 'a machine'), />a, native <.*>a, wasm </s);
});
