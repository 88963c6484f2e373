// The outcome of one benchmark file: a Markdown table on standard output, and JSON in build/bench/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

import { resultsFolder } from './processes.mjs';
import { hasLeftOut } from './selection.mjs';
import { markdownReport } from './table.mjs';

/**
 * @typedef {object} Row
 * @property {string} workload
 * @property {string} [table] The title of its table, where a report has several.
 * @property {string} [side] Which of Gyre's times this is. A table of such rows has one line for each workload.
 * @property {number} [seconds] Gyre's time.
 * @property {number} [bytes] Or its memory.
 * @property {string} [peer]
 * @property {number} [peerSeconds]
 * @property {number} [peerBytes]
 * @property {number} [target] The least speed-up, the peer's time over Gyre's, that meets the target.
 * @property {number} [limit] Or the greatest cost, Gyre's time or memory over the peer's, that does.
 * @property {number} [firstSeconds] The whole of Gyre's first call.
 * @property {number} [peerFirstSeconds]
 * @property {string[]} [slowerWhenWarm] The sides whose best warm call took longer than their first.
 * @property {{ peer: string, seconds: number }} [runnerUp] The other peer, where `peer` is the better of two.
 */

/**
 * A row with its verdict. `ratio` is the cost if it has a limit, and otherwise the speed-up.
 * @typedef {Row & { ratio?: number, met?: boolean }} JudgedRow
 */

/** @param {Row} row */
function judged(row) {
  const [own, peer] = [row.seconds ?? row.bytes, row.peerSeconds ?? row.peerBytes];
  if (peer === undefined) return row;
  if (row.limit !== undefined) return { ...row, ratio: own / peer, met: own / peer <= row.limit };
  return { ...row, ratio: peer / own, met: row.target === undefined ? undefined : peer / own >= row.target };
}

export class Report {
  #name;
  /** @type {JudgedRow[]} */
  #rows = [];
  /** @type {Set<string>} */
  #notes = new Set();

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @param {Row} row */
  add(row) {
    this.#rows.push(judged(row));
  }

  /** @param {string} text A line to go under the table, once however often it is given. */
  note(text) {
    this.#notes.add(text);
  }

  finish() {
    const machine = `${cpus()[0]?.model.trim()}, Node ${process.versions.node}`;
    const report = {
      name: this.#name,
      machine,
      rows: this.#rows,
      notes: [...this.#notes],
      isPartial: hasLeftOut(),
    };
    // Node starts this clock with the process.
    const elapsed = `${Math.round(performance.now() / 1000)} s`;
    console.log(`\n## ${this.#name} (${machine}; ${elapsed})\n\n${markdownReport(report)}`);
    mkdirSync(resultsFolder, { recursive: true });
    writeFileSync(join(resultsFolder, `${this.#name}.json`), `${JSON.stringify(report, null, 2)}\n`);
  }
}
