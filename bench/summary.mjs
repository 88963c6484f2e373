// Gathers the latest results of every benchmark into tables and a chart, in build/bench/.
// With --docs it also puts them in docs/performance.md, between its two markers.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import { drawChart } from './harness/chart.mjs';
import { resultsFolder } from './harness/processes.mjs';
import { markdownReport } from './harness/table.mjs';
import { describeVerdicts } from './harness/verdicts.mjs';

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

/** The page is rewritten whole, so a benchmark or a row without a result would vanish from it. */
function requireAll(reports) {
  const missing = readdirSync(benchFolder)
    .filter((file) => file.endsWith('.bench.mjs'))
    .map((file) => basename(file, '.bench.mjs'))
    .filter((name) => !reports.some((report) => report.name === name && !report.isPartial));
  if (missing.length === 0) return;
  quit(
    `the docs are unchanged, as some results are missing; add them with ./dev bench --docs ${missing.join(' ')}`,
  );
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
const tables = reports.map((report) => `### ${report.name}\n\n${markdownReport(report)}\n`);
const results = [
  `![Speed-ups and their targets](${CHART})\n`,
  `Measured on ${machine}. ${verdicts}\n`,
  ...tables,
].join('\n');

writeFileSync(join(resultsFolder, CHART), chart);
writeFileSync(join(resultsFolder, 'results.md'), results);
console.log(`\n${verdicts}\n\nAll tables and the chart: ${relative('.', join(resultsFolder, 'results.md'))}`);
if (flags.docs) {
  requireAll(reports);
  writeDocs(chart, results);
}
