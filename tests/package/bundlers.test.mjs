// The tarball in Node: required, imported, and bundled.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import * as esbuild from 'esbuild';
import ts from 'typescript';
import * as vite from 'vite';

import { root, run, scratchFolder } from '../js/support.mjs';
import { install, pack } from './install.mjs';
import { buildWithWebpack } from './webpack.mjs';

const project = install({ after }, pack({ after }).tarball);
const installed = (name) => join(project, 'node_modules/gyre/dist', name);

/** Makes this Node behave as 20.0 does, which can neither require an ES module nor get a built-in one at once. */
const AS_OLD_NODE = [
  ...(process.features.require_module ? ['--no-experimental-require-module'] : []),
  '--import=data:text/javascript,delete process.getBuiltinModule',
];

function write(name, text) {
  writeFileSync(join(project, name), text);
  return join(project, name);
}

const JOB = `
  gy.init({ wasm: process.argv[2] }).then(() => {
    const doubled = gy.whileLoop((x) => x.less(5), (x) => x.mul(2), 1);
    const lanes = gy.vmap((n) => gy.forLoop(n, (_, x) => x.mul(3), 1))(gy.tensor([1, 2]));
    try {
      gy.add([1, 2], [1, 2, 3]);
    } catch (error) {
      console.log(JSON.stringify([doubled, lanes, solvers.root((x) => x.sub(doubled), 0).x, error instanceof gy.GyreError, error.code]));
    }
  }, (error) => console.log(JSON.stringify([error instanceof gy.GyreError, error.code, error.message])));`;
const ANSWER = [8, [3, 9], 8, true, 'shape'];
const importing = write('app.mjs', `import * as gy from 'gyre'; import * as solvers from 'gyre/solvers';${JOB}`);
const requiring = write('app.cjs', `const gy = require('gyre'), solvers = require('gyre/solvers');${JOB}`);

function outcomeOf(...args) {
  const { stdout, stderr } = run(process.execPath, args);
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

/** A copy of the script in a folder from which the package cannot be found. */
function deploy(t, script) {
  const copy = join(scratchFolder(t), script.split('/').at(-1));
  cpSync(script, copy);
  return copy;
}

for (const [version, flags] of Object.entries({ this: [], 'the oldest': AS_OLD_NODE })) {
  test(`require and import each work in ${version} Node, and give one runtime`, () => {
    for (const script of [importing, requiring]) assert.deepEqual(outcomeOf(...flags, script), ANSWER);
    write('library.cjs', "module.exports = require('gyre');");
    const both = write(
      'both.mjs',
      `import required from './library.cjs';
       import * as imported from 'gyre';
       await imported.init();
       const differing = Object.keys({ ...required, ...imported }).filter((name) => required[name] !== imported[name]);
       console.log(JSON.stringify([differing, required.add(imported.tensor(1), 2)]));`,
    );
    assert.deepEqual(outcomeOf(...flags, both), [[], 3]);
  });
}

test('CommonJS has the same types as ES modules', () => {
  const library = `
    import gy = require('gyre');
    import solvers = require('gyre/solvers');
    export const one: gy.Tensor = solvers.root((x) => x.sub(1), 0).x;
    export const total: gy.Tensor = gy.forLoop(3, (i, x) => x.add(i), 0);
    // @ts-expect-error There is no such op.
    gy.frobnicate();`;
  const user = `
    import { type Tensor, variable } from 'gyre';
    import { total } from './typed.cjs';
    export const same: Tensor = total;
    using weights = variable(total);
    weights.assign(1);`;
  const files = [write('typed.cts', library), write('typed-user.mts', user)];
  const options = ['--strict', '--noEmit', '--module', 'node16', '--target', 'es2022', '--lib', 'es2022'];
  run(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), ...options, ...files], {
    cwd: project,
  });
});

const BUNDLERS = {
  async esbuild(format, outfile) {
    const entryPoints = [format === 'cjs' ? requiring : importing];
    const { warnings } = await esbuild.build({
      entryPoints,
      outfile,
      format,
      platform: 'node',
      bundle: true,
      minify: true,
    });
    assert.deepEqual(warnings, []);
  },
  async Vite(format, outfile) {
    const { output } = await vite.build({
      root: project,
      configFile: false,
      logLevel: 'warn',
      ssr: { noExternal: true },
      build: { ssr: importing, write: false, minify: true, rollupOptions: { output: { format } } },
    });
    writeFileSync(outfile, output[0].code);
  },
};

for (const [format, extension] of Object.entries({ esm: 'mjs', cjs: 'cjs' })) {
  for (const [name, bundle] of Object.entries(BUNDLERS)) {
    test(`${name}'s ${format} bundle finds the module, or says how to pass it`, async (t) => {
      const script = join(project, `${name}-bundle.${extension}`);
      await bundle(format, script);
      for (const flags of [[], AS_OLD_NODE]) assert.deepEqual(outcomeOf(...flags, script), ANSWER);
      const alone = deploy(t, script);
      const [isGyreError, code, message] = outcomeOf(alone);
      assert.deepEqual([isGyreError, code], [true, 'file']);
      assert.match(message, /gyre\/gyre\.wasm as init\(\{ wasm }\)/);
      assert.deepEqual(outcomeOf(alone, installed('gyre.wasm')), ANSWER);
      cpSync(installed('gyre.wasm'), join(alone, '../gyre.wasm'));
      assert.deepEqual(outcomeOf(alone), ANSWER);
    });
  }

  test(`webpack's ${format} bundle needs nothing beside it`, async (t) => {
    const filename = `webpack-bundle.${extension}`;
    await buildWithWebpack({
      entry: format === 'cjs' ? requiring : importing,
      target: 'node20',
      experiments: { outputModule: format === 'esm' },
      // As Next.js builds a server route: the URL of an emitted file is then neither a path nor one to fetch.
      output: { path: project, filename, publicPath: '/_next/' },
      module: {
        parser: { javascript: { url: 'relative' } },
        generator: { asset: { filename: 'static/media/[name].[hash:8][ext]' } },
      },
    });
    assert.deepEqual(outcomeOf(deploy(t, join(project, filename))), ANSWER);
  });
}

test("with webpack's alias for a separate module, the solvers share its runtime", async () => {
  const resolve = { alias: { gyre$: installed('index.js') } };
  await buildWithWebpack({ entry: importing, target: 'node20', resolve, output: { path: project, filename: 'aliased.cjs' } });
  assert.deepEqual(outcomeOf(join(project, 'aliased.cjs'), installed('gyre.wasm')), ANSWER);
});

test('even in development, webpack emits no file and adds no code that needs the URL of a page', async () => {
  const output = { path: project, filename: 'development.js' };
  assert.deepEqual(await buildWithWebpack({ entry: importing, mode: 'development', output }), [
    output.filename,
  ]);
  assert.doesNotMatch(readFileSync(join(project, output.filename), 'utf8'), /baseURI|publicPath/);
});

test("the conformance suite passes after webpack's minifier", async () => {
  cpSync(join(root, 'tests/js/conformance.mjs'), join(project, 'conformance.mjs'));
  const entry = write(
    'conformance-main.mjs',
    `import { readFileSync } from 'node:fs';
     import * as gy from 'gyre';
     import { runCases } from './conformance.mjs';
     await gy.init();
     console.log(JSON.stringify(runCases(gy, readFileSync(process.argv[2], 'utf8'), 'compiled')));`,
  );
  await buildWithWebpack({ entry, target: 'node', output: { path: project, filename: 'conformance.cjs' } });
  const cases = join(root, 'tests/conformance/cases.jsonl');
  const { count, failures } = outcomeOf(join(project, 'conformance.cjs'), cases);
  assert.deepEqual(failures, []);
  assert.ok(count > 1000);
});

/**
 * webpack 5.114.2 turns `var a = f(), b = g(); b(a)` into `g()(f())`, and likewise with assignments. This finds
 * the calls of that form, in which a function and an argument are set one after the other by calls.
 */
function reorderableCalls(text) {
  const found = [];
  const hasCall = (node) =>
    !ts.isFunctionLike(node) && (ts.isCallLikeExpression(node) || ts.forEachChild(node, hasCall));
  const isVar = (node) => ts.isVariableDeclaration(node) && !(node.parent.flags & ts.NodeFlags.BlockScoped);
  const isAssignment = (node) =>
    ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  const visit = (node, settings) => {
    const own = ts.isFunctionLike(node) ? [] : settings;
    ts.forEachChild(node, (child) => void visit(child, own));
    if (isVar(node) && node.initializer) own.push({ name: node.name.text, value: node.initializer });
    if (isAssignment(node) && ts.isIdentifier(node.left))
      own.push({ name: node.left.text, value: node.right });
    if (!(ts.isCallExpression(node) || ts.isNewExpression(node)) || !ts.isIdentifier(node.expression)) return;
    const [argument, callee] = own.slice(-2);
    if (callee?.name !== node.expression.text || !(hasCall(argument.value) || hasCall(callee.value))) return;
    if (node.arguments?.some((item) => (item.expression ?? item).text === argument.name))
      found.push(node.getText());
  };
  visit(ts.createSourceFile('script.js', text, ts.ScriptTarget.Latest, true), []);
  return found;
}

test("no script has a call that webpack's minifier would reorder", () => {
  assert.deepEqual(reorderableCalls('() => { var a = list.pop(), b = list.pop(); b(a); }'), ['b(a)']);
  for (const name of ['index.js', 'index.cjs', 'webpack.js', 'solvers.js', 'solvers.cjs', 'webpack-solvers.js'])
    assert.deepEqual(reorderableCalls(readFileSync(installed(name), 'utf8')), [], name);
});
