import * as gy from '../node_modules/gyre/dist/index.js';
import { runCases } from './conformance.mjs';

async function main() {
  await gy.init();
  const response = await fetch('./cases.jsonl');
  return runCases(gy, await response.text(), 'compiled');
}

globalThis.outcome = main();
