// The conformance suite, through the public interface.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import * as gy from 'gyre';

import { MODES, runCases } from './conformance.mjs';
import { inNewProcess } from './support.mjs';

await gy.init();

const cases = readFileSync(new URL('../conformance/cases.jsonl', import.meta.url), 'utf8');

function assertConforms({ count, failures }) {
  assert.deepEqual(failures, []);
  assert.ok(count > 0.9 * cases.split('\n').length);
}

for (const mode of Object.keys(MODES)) {
  test(`conformance: ${mode}`, () => assertConforms(runCases(gy, cases, mode)));
}

test('conformance: KissFFT and the interpreter', () => {
  const main = async (gy, text) => {
    await gy.init({ fftEngine: 'kiss', jit: false });
    const { runCases } = await import('./tests/js/conformance.mjs');
    return runCases(gy, text, 'compiled');
  };
  assertConforms(inNewProcess(main, { input: cases }));
});

test('a wrong value, type or error is noticed', () => {
  const program = { op: 'sqrt', args: [4] };
  const giving = (dtype, value) => ({
    program,
    inputs: [],
    outputs: [{ dtype, shape: [], data: [value] }],
    epsilons: 4,
  });
  const wrong = [
    giving('float64', 2 + 1e-14),
    giving('float64', 'NaN'),
    giving('float32', 2),
    { program, inputs: [], error: 'type' },
  ];
  const text = [...wrong, giving('float64', 2 + 1e-15)].map((item) => JSON.stringify(item)).join('\n');
  assert.equal(runCases(gy, text, 'eager').failures.length, wrong.length);
});
