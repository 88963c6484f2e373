import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';

import { buildFolder, count, root, scalar, vector, Workspace } from './support.mjs';

/** Saves `power.gyre`, whose loss is `weight` · Σx · `base` ^ `n`. @param {Workspace} space */
function savePower(space) {
  const weight = gy.variable(3, { name: 'weight' });
  space.save('power.gyre', { x: vector, base: scalar, n: count }, ({ x, base, n }) => {
    const y = gy.forLoop(n, (_, state) => state.mul(base), x);
    return { y, loss: y.sum().mul(weight) };
  });
  space.write('x.csv', '1\n4\n');
  return '-i x=x.csv -i base=2 -i n=3';
}

test('--help shows examples, and --version is that of the package', (t) => {
  const space = new Workspace(t);
  assert.match(space.succeeds('--help'), /^Examples:\n {2}gyre /m);
  for (const command of ['run', 'grad', 'inspect', 'bench']) {
    assert.match(space.succeeds(`${command} --help`), new RegExp(`^Examples?:\\n {2}gyre ${command} `, 'm'));
  }
  assert.equal(space.succeeds('help run'), space.succeeds('run --help'));
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  assert.equal(space.succeeds('--version'), `gyre ${version}\n`);
});

test('grad follows the rules that a file holds', (t) => {
  const space = new Workspace(t);
  const doubled = gy.customVjp((y) => y, { forward: (y) => [y, null], backward: (_, g) => [g.mul(2)] });
  space.save('root.gyre', { a: scalar }, ({ a }) => ({
    loss: doubled(gy.customRoot((x) => x.square().sub(a), 4, (_, guess) => guess)),
  }));
  space.succeeds('grad root.gyre --of loss --wrt a -o slope.gyre');
  assert.deepEqual(space.json('run slope.gyre -i a=16')['grad.a'].data, [2 / (2 * 4)]);
});

test('grad adds gradients by inputs and variables, and can be applied again', (t) => {
  const space = new Workspace(t);
  const inputs = savePower(space);
  space.succeeds('grad power.gyre --of loss --wrt base weight x -o first.gyre');
  const first = space.json(`run first.gyre ${inputs}`);
  assert.deepEqual(Object.fromEntries(Object.entries(first).map(([name, { data }]) => [name, data])), {
    y: [8, 32],
    loss: [3 * 5 * 8],
    'grad.base': [3 * 5 * 3 * 4],
    'grad.weight': [5 * 8],
    'grad.x': [3 * 8, 3 * 8],
  });
  space.succeeds('grad --of grad.base -o second.gyre --wrt base first.gyre');
  assert.deepEqual(space.json(`run second.gyre ${inputs}`)['grad.grad.base'].data, [3 * 5 * 6 * 2]);

  space.fails(1, 'grad power.gyre --of y --wrt base -o bad.gyre', /'y'.*scalar/);
  space.fails(1, 'grad power.gyre --of loss --wrt n -o bad.gyre', /input 'n'/);
  space.fails(2, 'grad power.gyre --of loss --wrt bse -o bad.gyre', /did you mean 'base'/);
  assert.ok(!space.list().includes('bad.gyre'));
});

test('inspect lists the interface, and plans for given or assumed sizes', (t) => {
  const space = new Workspace(t);
  savePower(space);
  const summary = space.succeeds('inspect power.gyre');
  for (const line of [/^ +x +float64\[\?\]$/m, /^ +loss +float64/m, /^ +weight .* = 3$/m, /^ +forLoop +1$/m]) {
    assert.match(summary, line);
  }
  assert.match(space.succeeds('inspect power.gyre --plan --shape x=777'), /^plan for [^]*777/m);
  assert.match(space.succeeds('inspect power.gyre --plan -i x=x.csv'), /^plan for [^]*\[2\]/m);
  const assumed = space.gyre('inspect power.gyre --plan');
  assert.match(assumed.stderr, /open sizes are taken to be 4096/);
  assert.match(assumed.stdout, /^plan for [^]*4096/m);
});

test('inspect --dot draws nested loops as nested boxes', (t) => {
  const space = new Workspace(t);
  const halve = (/** @type {gy.Tensor} */ x) =>
    gy.whileLoop(
      (y) => y.greater(1),
      (y) => y.div(2),
      x,
    );
  space.save('g.gyre', { x: scalar }, ({ x }) => gy.forLoop(3, (_, y) => halve(y.exp()), x));
  const boxes = [];
  const places = {};
  const lines = space.succeeds('inspect g.gyre --dot').split('\n');
  for (const [index, line] of lines.entries()) {
    if (line.includes('subgraph cluster')) boxes.push(/label="(\w+)/.exec(lines[index + 1])[1]);
    if (line.trim() === '}') boxes.pop();
    const op = /\[label="(exp|greater|div)/.exec(line);
    if (op) places[op[1]] = boxes.join(' > ');
  }
  assert.deepEqual(places, {
    exp: 'forLoop > body',
    greater: 'forLoop > body > whileLoop > condition',
    div: 'forLoop > body > whileLoop > body',
  });
});

test('names from a file stay text', (t) => {
  const space = new Workspace(t);
  const names = ['a"];evil[x="\\', 'line\nbreak\u001b[2J', 'größe'];
  space.save('g.gyre', { x: scalar }, ({ x }) => Object.fromEntries(names.map((name) => [name, x])));
  assert.deepEqual(Object.keys(space.json('run g.gyre -i x=1')).sort(), names.toSorted());
  const outsideStrings = space.succeeds('inspect g.gyre --dot').replace(/"(?:[^"\\\n]|\\.)*"/g, '');
  assert.doesNotMatch(outsideStrings, /evil|break|"/);
  for (const line of ['inspect g.gyre', 'run g.gyre -i x=1']) {
    assert.ok(space.succeeds(line).includes('line\\x0abreak\\x1b[2J'));
  }
});

test('bench reports planning, the first call and warm calls', (t) => {
  const space = new Workspace(t);
  const line = `bench power.gyre ${savePower(space)} --seconds 0.02 --device cpu --threads 1`;
  const figures = space.json(line);
  assert.equal(figures.device, 'cpu, 1 thread, simd FFT');
  assert.ok(figures.seconds > 0 && figures.seconds <= figures.medianSeconds);
  assert.ok(figures.planSeconds > 0 && figures.firstSeconds > 0 && figures.calls >= 1);
  assert.match(space.succeeds(line), /^best call +[\d.]+ [nµm]?s$/m);
});

test('--device cuda does what `devices` says it will, and auto always works', (t) => {
  const space = new Workspace(t);
  space.saveCopy('float64', 0);
  const devices = space.succeeds('devices');
  assert.match(devices, /^cpu +\d+ thread/);
  assert.deepEqual(space.json('run copy.gyre -i x=2 --device auto').y.data, [2]);
  const reason = /^cuda +not available: (.+)$/m.exec(devices)?.[1];
  const { status, stderr } = space.gyre('run copy.gyre -i x=2 --device cuda');
  assert.equal(status, reason ? 1 : 0);
  assert.ok(reason ? stderr.includes(reason) : stderr === '', stderr);
});

test('an installed copy runs from anywhere, with an empty environment', (t) => {
  const space = new Workspace(t);
  space.saveCopy('int32', 0);
  execFileSync('cmake', ['--install', buildFolder, '--prefix', space.path('prefix')]);
  renameSync(space.path('prefix/bin/gyre'), space.path('moved'));
  const args = ['run', space.path('copy.gyre'), '-i', 'x=5', '--json'];
  const printed = execFileSync(space.path('moved'), args, { cwd: '/', env: {}, encoding: 'utf8' });
  assert.deepEqual(JSON.parse(printed).y.data, [5]);
});
