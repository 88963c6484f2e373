// What the command line says about CUDA, with or without a GPU.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { promisify } from 'node:util';
import * as gy from 'gyre';
import { programs, workloadOf } from '../../bench/everyday/index.mjs';

import * as workloads from '../../bench/workloads/index.mjs';
import { executable, Workspace } from '../cli/support.mjs';

const devices = execFileSync(executable, ['devices'], { encoding: 'utf8' });
const skip = devices.includes('built without') && 'built without the CUDA back end';

test("the program needs none of NVIDIA's libraries to start", { skip }, () => {
  assert.doesNotMatch(execFileSync('ldd', [executable], { encoding: 'utf8' }), /libcu(da|fft|blas|solver)|libnv/);
});

test('auto does not look for CUDA when the work is short', { skip }, (t) => {
  const space = new Workspace(t);
  space.saveCopy('float64', 0);
  const options = { cwd: space.folder, encoding: 'utf8', env: { ...process.env, LD_DEBUG: 'libs' } };
  const loaderLog = (...flags) => spawnSync(executable, ['run', 'copy.gyre', '-i', 'x=1', ...flags], options).stderr;
  assert.match(loaderLog('--device', 'cuda'), /find library=libcuda/);
  assert.doesNotMatch(loaderLog(), /libcuda/);
});

for (const [name, make] of Object.entries(workloads)) {
  test(`${name} stays on the GPU, its loops included`, { skip }, (t) => {
    const space = new Workspace(t);
    const { run, inputs } = make(gy);
    space.write('workload.gyre', run.save());
    const shapes = Object.entries(inputs)
      .filter(([, value]) => value.shape?.length > 0)
      .map(([input, { shape }]) => `--shape ${input}=${shape.join(',')}`);
    const plan = space.succeeds(`inspect workload.gyre --plan --device cuda ${shapes.join(' ')}`);
    assert.match(plan, /\[CUDA (graph|kernel that makes the trips)/);
    assert.doesNotMatch(plan, /on the CPU|driven by the host/);
  });
}

test('the everyday programs stay on the GPU, and their kernels compile without spills', { skip }, async (t) => {
  const space = new Workspace(t);
  const files = programs.map((program) => {
    const file = `${program.name}.gyre`;
    space.write(file, workloadOf(gy, program).run.save());
    assert.doesNotMatch(space.succeeds(`inspect ${file} --plan --device cuda`), /on the CPU|driven by the host/, file);
    return file;
  });
  // NVRTC takes most of the time, so there are two processes.
  const compile = (half) =>
    promisify(execFile)(
      join(dirname(executable), 'cuda_tests'),
      ['--compile', ...files.filter((_, index) => index % 2 === half)],
      { cwd: space.folder },
    );
  const lines = (await Promise.all([0, 1].map(compile))).flatMap(({ stdout }) => stdout.trimEnd().split('\n'));
  if (lines[0].startsWith('skipped: ')) return t.skip(lines[0]);
  assert.deepEqual(lines.sort(), files.map((file) => `${file}: no error`).sort());
});

test('the plan shows an op that runs on the CPU, with its copies', { skip }, (t) => {
  const space = new Workspace(t);
  space.save('shown.gyre', { x: { dtype: 'float64', shape: [10] } }, ({ x }) => {
    gy.print('x', x);
    return x.neg();
  });
  const plan = space.succeeds('inspect shown.gyre --plan --device cuda');
  assert.match(plan, /print +\[on the CPU: copies 80 bytes to the host and 0 back\]/);
});
