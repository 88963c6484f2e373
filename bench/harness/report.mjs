// The outcome of one benchmark file: a Markdown table on standard output, and JSON in build/bench/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

import { resultsFolder } from './processes.mjs';
import { markdownTable } from './table.mjs';

/**
 * @typedef {object} Row
 * @property {string} workload
 * @property {number} [seconds] Gyre's time.
 * @property {number} [bytes] Or its memory.
 * @property {string} [peer]
 * @property {number} [peerSeconds]
 * @property {number} [peerBytes]
 * @property {number} [target] The least speed-up, the peer's time over Gyre's, that meets the target.
 * @property {number} [limit] Or the greatest cost, Gyre's time or memory over the peer's, that does.
 * @property {number} [firstSeconds] The whole of Gyre's first call.
 * @property {number} [peerFirstSeconds]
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
    console.log(`\n## ${this.#name} (${machine})\n\n${markdownTable(this.#rows)}`);
    mkdirSync(resultsFolder, { recursive: true });
    const json = JSON.stringify({ name: this.#name, machine, rows: this.#rows }, null, 2);
    writeFileSync(join(resultsFolder, `${this.#name}.json`), `${json}\n`);
  }
}
