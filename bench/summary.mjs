// Gathers the latest results of every benchmark into tables and a chart, in build/bench/.
// With --docs it also puts them in docs/performance.md, between its two markers.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import { drawChart } from './harness/chart.mjs';
import { resultsFolder } from './harness/processes.mjs';
import { markdownTable } from './harness/table.mjs';

const CHART = 'performance.svg';
const [BEGIN, END] = ['<!-- begin results: ./dev bench --docs -->', '<!-- end results -->'];

const benchFolder = fileURLToPath(new URL('.', import.meta.url));
const docsFolder = join(benchFolder, '..', 'docs');

function quit(message) {
  console.error(`bench: ${message}`);
  process.exit(1);
}

function readReports() {
  const files = existsSync(resultsFolder)
    ? readdirSync(resultsFolder).filter((name) => name.endsWith('.json'))
    : [];
  return files.sort().map((name) => JSON.parse(readFileSync(join(resultsFolder, name), 'utf8')));
}

function describeVerdicts(reports) {
  const judged = reports.flatMap(({ name, rows }) =>
    rows.filter((row) => row.met !== undefined).map((row) => ({ ...row, name })),
  );
  const missed = judged.filter((row) => !row.met);
  const count = `${judged.length - missed.length} of ${judged.length} targets are met.`;
  if (missed.length === 0) return count;
  const named = missed.map((row) => ({
    ...row,
    workload: `${row.name}: ${row.workload}`,
    firstSeconds: undefined,
    peerFirstSeconds: undefined,
  }));
  return `${count} These are missed:\n\n${markdownTable(named)}`;
}

function writeDocs(chart, results) {
  const path = join(docsFolder, 'performance.md');
  const page = readFileSync(path, 'utf8');
  const [begin, end] = [page.indexOf(BEGIN), page.indexOf(END)];
  if (begin < 0 || end < begin) quit(`docs/performance.md needs the lines ${BEGIN} and ${END}`);
  writeFileSync(path, `${page.slice(0, begin)}${BEGIN}\n\n${results}\n${page.slice(end)}`);
  writeFileSync(join(docsFolder, CHART), chart);
}

const { values: flags } = parseArgs({ options: { docs: { type: 'boolean' } } });
const reports = readReports();
if (reports.length === 0) quit('there are no results yet; run ./dev bench');
const machine = [...new Set(reports.map((report) => report.machine))].join('; ');
const chart = drawChart(reports, machine);
const verdicts = describeVerdicts(reports);
const tables = reports.map(({ name, rows }) => `### ${name}\n\n${markdownTable(rows)}\n`);
const results = [
  `![Speed-ups and their targets](${CHART})\n`,
  `Measured on ${machine}. ${verdicts}\n`,
  ...tables,
].join('\n');

writeFileSync(join(resultsFolder, CHART), chart);
writeFileSync(join(resultsFolder, 'results.md'), results);
console.log(`\n${verdicts}\n\nAll tables and the chart: ${relative('.', join(resultsFolder, 'results.md'))}`);
if (flags.docs) writeDocs(chart, results);
