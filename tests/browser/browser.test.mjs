// The tarball in headless Chromium. Each script in pages/ puts a promise of its result in `globalThis.outcome`.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { build } from 'vite';

import { root } from '../js/support.mjs';
import { install, pack } from '../package/install.mjs';
import { buildWithWebpack } from '../package/webpack.mjs';
import { launch, serve, visit } from './browser.mjs';

const ANSWER = [[2, 3, 4, 1], 2000, 'shape'];
const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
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
  assert.deepEqual(await open(t, 'plain'), { outcome: { answer: ANSWER, root: 3, isolated: false }, messages: [] });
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

function assertSmoothed({ outcome: samples, messages }) {
  assert.deepEqual([samples.length, messages], [1024, []]);
  samples.forEach((sample, index) =>
    assert.ok(Math.abs(sample - (1 - 0.99 ** (index + 1))) < 1e-5, `sample ${index} is ${sample}`),
  );
}

test('an AudioWorklet that uses runInto', PATIENCE, async (t) => {
  assertSmoothed(await open(t, 'worklet'));
});

/** Bundles a script of pages/ into a new folder of the project, beside a page that loads `page`. */
async function webpacked(folder, script, page, config) {
  const path = join(project, folder);
  const entry = join(pages, `${script}.js`);
  const files = await buildWithWebpack({ entry, output: { path, filename: `${script}.js` }, ...config });
  writeFileSync(join(path, 'page.html'), `<!doctype html><title>page</title>${page}`);
  return files;
}

test('a webpack production build, under a strict policy', PATIENCE, async (t) => {
  await webpacked('embedded', 'bundled', '<script src="./bundled.js"></script>');
  const origin = await serve(t, project, () => ({ 'content-security-policy': STRICT_POLICY }));
  assert.deepEqual(await visit(browser, `${origin}/embedded/page.html`), { outcome: ANSWER, messages: [] });
});

test('a webpack build that is told to keep the module in a file', PATIENCE, async (t) => {
  const resolve = { alias: { gyre$: join(project, 'node_modules/gyre/dist/index.js') } };
  const files = await webpacked('apart', 'bundled', '<script src="./bundled.js"></script>', { resolve });
  assert.equal(files.filter((name) => name.endsWith('.wasm')).length, 1);
  const origin = await serve(t, project);
  assert.deepEqual(await visit(browser, `${origin}/apart/page.html`), { outcome: ANSWER, messages: [] });
});

test('an AudioWorklet that webpack has bundled', PATIENCE, async (t) => {
  const source = readFileSync(join(pages, 'worklet-side.js'), 'utf8');
  writeFileSync(join(pages, 'bare-side.js'), source.replace('../node_modules/gyre/dist/index.js', 'gyre'));
  const page = '<script type="module" src="../pages/worklet.js"></script>';
  await webpacked('audio', 'worklet-side', page, { entry: join(pages, 'bare-side.js') });
  assertSmoothed(await visit(browser, `${await serve(t, project)}/audio/page.html`));
});

test("a policy that allows only 'self' and 'wasm-unsafe-eval'", PATIENCE, async (t) => {
  const { outcome } = await open(t, 'strict', () => ({ 'content-security-policy': STRICT_POLICY }));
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
