// Checks what a sample says about itself. samples.mjs turns its comments into calls of these.
import { isDeepStrictEqual } from 'node:util';

import * as gy from 'gyre';

import { plain } from '../js/support.mjs';

/** A number as it was written. One with a decimal point is right to its last digit. */
export class Stated {
  constructor(text) {
    const decimals = /\.(\d+)/.exec(text)?.[1].length;
    this.value = Number(text);
    this.tolerance = decimals === undefined ? 1e-12 * Math.abs(this.value) : 0.5 * 10 ** -decimals;
  }
}

/** `stated`, with each number replaced by the actual one if that is close enough. */
function settle(stated, actual) {
  if (stated instanceof Stated) {
    const isClose = typeof actual === 'number' && Math.abs(actual - stated.value) <= stated.tolerance;
    return isClose ? actual : stated.value;
  }
  if (stated === null || typeof stated !== 'object') return stated;
  if (Array.isArray(stated)) return stated.map((entry, index) => settle(entry, actual?.[index]));
  return Object.fromEntries(
    Object.entries(stated).map(([key, entry]) => [key, settle(entry, actual?.[key])]),
  );
}

/** The program goes on, so that one run finds every false claim of a page. */
function report(message) {
  console.error(message);
  process.exitCode = 1;
}

export function gives(where, value, stated) {
  const actual = ArrayBuffer.isView(value) ? Array.from(value) : plain(value);
  if (!isDeepStrictEqual(actual, settle(stated, actual))) report(`${where} gives ${JSON.stringify(actual)}`);
}

export async function throws(where, action, code, words) {
  try {
    await action();
    report(`${where} throws nothing`);
  } catch (error) {
    const isStated = error instanceof gy.GyreError && error.code === code && error.message.includes(words);
    if (!isStated) report(`${where} throws ${error.code}: ${error.message}`);
  }
}

export function prints(where, action, lines) {
  const [log, printed] = [console.log, []];
  console.log = (line) => printed.push(line);
  try {
    action();
  } finally {
    console.log = log;
  }
  if (!isDeepStrictEqual(printed, lines)) report(`${where} prints ${JSON.stringify(printed)}`);
}
