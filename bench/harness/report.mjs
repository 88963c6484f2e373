// The outcome of one benchmark file: a Markdown table on standard output, and JSON in build/bench/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

import { resultsFolder } from './processes.mjs';

/**
 * @typedef {object} Row
 * @property {string} workload
 * @property {number} seconds Gyre's time.
 * @property {string} [peer]
 * @property {number} [peerSeconds]
 * @property {number} [target] The least speed-up, the peer's time over Gyre's, that meets the target.
 * @property {number} [firstSeconds] The whole of Gyre's first call.
 * @property {number} [peerFirstSeconds]
 */

const HEADER = ['Workload', 'Gyre', 'Peer', "Peer's time", 'Speed-up', 'Target', 'First call', "Peer's"];

/** @param {number} value */
const threeDigits = (value) => String(Number(value.toPrecision(3)));

/** @param {number | undefined} seconds */
function formatTime(seconds) {
  if (seconds === undefined) return '';
  const units = ['s', 'ms', 'µs', 'ns'];
  let unit = 0;
  while (unit < units.length - 1 && seconds * 1000 ** unit < 1) unit++;
  return `${threeDigits(seconds * 1000 ** unit)} ${units[unit]}`;
}

/** @param {Row} row */
function judged(row) {
  if (row.peerSeconds === undefined) return { ...row, speedUp: undefined, met: undefined };
  const speedUp = row.peerSeconds / row.seconds;
  return { ...row, speedUp, met: row.target === undefined ? undefined : speedUp >= row.target };
}

/** @param {ReturnType<typeof judged>} row */
function cellsOf({ workload, seconds, peer, peerSeconds, speedUp, target, met, ...first }) {
  return [
    workload,
    formatTime(seconds),
    peer ?? '',
    formatTime(peerSeconds),
    speedUp === undefined ? '' : `${threeDigits(speedUp)} ×`,
    target === undefined ? '' : `${threeDigits(target)} × ${met ? 'met' : 'MISSED'}`,
    formatTime(first.firstSeconds),
    formatTime(first.peerFirstSeconds),
  ];
}

/** @param {string[][]} allLines The header, then the rows. Empty columns are left out. */
function markdownTable(allLines) {
  const isUsed = (_, column) => allLines.slice(1).some((cells) => cells[column] !== '');
  const lines = allLines.map((cells) => cells.filter(isUsed));
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const [header, ...rows] = lines;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

export class Report {
  #name;
  /** @type {ReturnType<typeof judged>[]} */
  #rows = [];

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @param {Row} row */
  add(row) {
    this.#rows.push(judged(row));
  }

  finish() {
    const machine = `${cpus()[0]?.model.trim()}, Node ${process.versions.node}`;
    console.log(`\n## ${this.#name} (${machine})\n\n${markdownTable([HEADER, ...this.#rows.map(cellsOf)])}`);
    mkdirSync(resultsFolder, { recursive: true });
    const json = JSON.stringify({ name: this.#name, machine, rows: this.#rows }, null, 2);
    writeFileSync(join(resultsFolder, `${this.#name}.json`), `${json}\n`);
  }
}
