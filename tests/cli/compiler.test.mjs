// Native code: what becomes of a run when LLVM or the cache of compiled code is not as it should be.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { test } from 'node:test';

import * as gy from 'gyre';

import { executable, Workspace } from './support.mjs';

const TRIPS = 100_000;

/** Gives a way to run commands on a saved loop, each with its own environment. */
function withLoop(t) {
  const space = new Workspace(t);
  space.save('loop.gyre', { x: { dtype: 'float64', shape: [] } }, ({ x }) => ({
    y: gy.forLoop(TRIPS, (_, y) => y.mul(3.7).mul(gy.sub(1, y)), x),
  }));
  const gyre = (line, variables) => {
    const env = { ...process.env, GYRE_CODE_CACHE: space.path('code'), ...variables };
    const { status, stdout, stderr } = spawnSync(executable, line.split(' '), { cwd: space.folder, encoding: 'utf8', env });
    assert.deepEqual([status, stderr], [0, '']);
    return stdout;
  };
  let expected = 0.25;
  for (let trip = 0; trip < TRIPS; trip++) expected = expected * 3.7 * (1 - expected);
  const runs = (variables) =>
    assert.deepEqual(JSON.parse(gyre('run loop.gyre -i x=0.25 --json', variables)).y.data, [expected]);
  return { space, gyre, runs };
}

test('a loop is compiled, and its plan and code can be seen', (t) => {
  const { gyre } = withLoop(t);
  assert.match(gyre('devices'), /compiled by LLVM \d+/);
  assert.match(gyre('inspect loop.gyre --plan'), /forLoop.*\[compiled as one routine\]/);
  assert.match(gyre('inspect loop.gyre --plan --code'), /routine of step \d+:[^]*\n +loop\n[^]*f64 = mul/);
});

test('without LLVM the answer is the same, and the reason is given', (t) => {
  const { space, gyre, runs } = withLoop(t);
  for (const [GYRE_LLVM, reason] of [
    ['', /turns LLVM off/],
    [space.path('absent.so'), /LLVM was not found/],
    [space.path('loop.gyre'), /LLVM was not found/],
    ['libm.so.6', /is not LLVM/],
  ]) {
    runs({ GYRE_LLVM });
    assert.match(gyre('devices', { GYRE_LLVM }), reason);
    assert.match(gyre('inspect loop.gyre --plan', { GYRE_LLVM }), reason);
  }
});

test('compiled code is kept and used again, and a damaged file is replaced', (t) => {
  const { space, runs } = withLoop(t);
  runs();
  const file = space.path(`code/${readdirSync(space.path('code'))[0]}`);
  const { ino, size } = statSync(file);
  runs();
  assert.equal(statSync(file).ino, ino);

  truncateSync(file, size - 100);
  runs();
  assert.equal(statSync(file).size, size);
});

test('a cache that cannot be written costs nothing but time', (t) => {
  const { space, runs } = withLoop(t);
  for (const GYRE_CODE_CACHE of ['', space.path('loop.gyre'), space.path('loop.gyre/code')]) runs({ GYRE_CODE_CACHE });
  assert.deepEqual(space.list(), ['loop.gyre']);
});
