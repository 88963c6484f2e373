// The tarball in headless Chromium. Each script in pages/ puts a promise of its result in `globalThis.outcome`.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { build } from 'vite';

import { root } from '../js/support.mjs';
import { install, pack } from '../package/install.mjs';
import { launch, serve, visit } from './browser.mjs';

const ANSWER = [[2, 3, 4, 1], 2000];
const PATIENCE = { timeout: 120_000 };

const project = install({ after }, pack({ after }).tarball);
const pages = join(project, 'pages');
cpSync(join(root, 'tests/browser/pages'), pages, { recursive: true });
cpSync(join(root, 'tests/js/conformance.mjs'), join(pages, 'conformance.mjs'));
cpSync(join(root, 'tests/conformance/cases.jsonl'), join(pages, 'cases.jsonl'));
const browser = await launch({ after });

function writePage(name) {
  const path = join(pages, `${name}.html`);
  writeFileSync(
    path,
    `<!doctype html><title>${name}</title><script type="module" src="./${name}.js"></script>`,
  );
  return path;
}

async function open(t, name, headersFor) {
  writePage(name);
  return visit(browser, `${await serve(t, project, headersFor)}/pages/${name}.html`);
}

test('a plain module script, silently and without cross-origin isolation', PATIENCE, async (t) => {
  assert.deepEqual(await open(t, 'plain'), { outcome: { answer: ANSWER, isolated: false }, messages: [] });
});

test('a server that does not know the type of .wasm', PATIENCE, async (t) => {
  const headersFor = ({ pathname }) => (pathname.endsWith('.wasm') ? { 'content-type': 'text/plain' } : {});
  assert.deepEqual((await open(t, 'plain', headersFor)).outcome.answer, ANSWER);
});

test('a Vite production build, which gives no warning', PATIENCE, async (t) => {
  const warnings = [];
  const customLogger = {
    info() {},
    warn: (text) => warnings.push(text),
    warnOnce: (text) => warnings.push(text),
    error: (text) => warnings.push(text),
  };
  const outDir = join(project, 'built');
  await build({
    root: project,
    configFile: false,
    logLevel: 'warn',
    customLogger,
    build: { outDir, rollupOptions: { input: writePage('bundled') } },
  });
  assert.deepEqual(warnings, []);
  assert.deepEqual(await visit(browser, `${await serve(t, outDir)}/pages/bundled.html`), {
    outcome: ANSWER,
    messages: [],
  });
});

test('a module worker', PATIENCE, async (t) => {
  assert.deepEqual(await open(t, 'worker'), { outcome: ANSWER, messages: [] });
});

test('an AudioWorklet that uses runInto', PATIENCE, async (t) => {
  const { outcome: samples, messages } = await open(t, 'worklet');
  assert.deepEqual([samples.length, messages], [1024, []]);
  samples.forEach((sample, index) =>
    assert.ok(Math.abs(sample - (1 - 0.99 ** (index + 1))) < 1e-5, `sample ${index} is ${sample}`),
  );
});

test("a policy that allows only 'self' and 'wasm-unsafe-eval'", PATIENCE, async (t) => {
  const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
  const { outcome } = await open(t, 'strict', () => ({ 'content-security-policy': policy }));
  assert.deepEqual(outcome, { answer: ANSWER, violations: ['inline'] });
});

test('runAsync keeps a page responsive during an endless loop', PATIENCE, async (t) => {
  assert.deepEqual(await open(t, 'responsive'), {
    outcome: { code: 'aborted', progressed: true, value: 0 },
    messages: [],
  });
});

test('the conformance suite', PATIENCE, async (t) => {
  const { count, failures } = (await open(t, 'conformance')).outcome;
  assert.deepEqual(failures, []);
  assert.ok(count > 1000);
});
