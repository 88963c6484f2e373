// The package as users get it: from a tarball, and from a git URL.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';

import { root, run, scratchFolder } from '../js/support.mjs';
import { install, pack } from './install.mjs';

/** Of what one import loads: the module, and one form of the script. */
const MOST_GZIPPED_BYTES = 900_000;

const { tarball, files } = pack({ after });
const project = install({ after }, tarball);

/** The example must give the same sound there as it does in the checkout. */
function assertRunsMainJob(folder) {
  cpSync(join(root, 'examples'), join(folder, 'examples'), { recursive: true });
  const sample = join(folder, 'sample.wav');
  run(process.execPath, ['scripts/sample-wav.mjs', sample]);
  const [installed, original] = [folder, root].map((cwd, index) => {
    const output = join(folder, `output-${index}`);
    const { stdout, stderr } = run(process.execPath, ['examples/griffin-lim.mjs', sample, output], { cwd });
    assert.match(stdout + stderr, /^32 trips .*\n$/);
    return readFileSync(join(output, 'node.wav'));
  });
  assert.ok(installed.equals(original));
}

test('the tarball runs the main job, and brings no other package', () => {
  assertRunsMainJob(project);
  assert.deepEqual(
    readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['gyre'],
  );
});

test('it holds one module, its scripts and their types, and is small', (t) => {
  const code = files.filter((path) => /^dist\/(?!types\/)/.test(path) && !/\.(d\.ts|txt)$/.test(path));
  const scripts = ['index.cjs', 'index.js', 'index.mjs', 'solvers.cjs', 'solvers.js', 'solvers.mjs'];
  scripts.push('webpack-loader.cjs', 'webpack-solvers.js', 'webpack.js');
  assert.deepEqual(code.sort(), ['dist/gyre.wasm', ...scripts.map((name) => `dist/${name}`)]);
  const sizes = code.map((path) => gzipSync(readFileSync(join(project, 'node_modules/gyre', path))).length);
  t.diagnostic(`gzipped bytes: ${code.map((path, index) => `${path} ${sizes[index]}`).join(', ')}`);
  const [module, ...forms] = sizes;
  assert.ok(module + Math.max(...forms) <= MOST_GZIPPED_BYTES);
});

test('the solvers are not in the main script, and bring no runtime of their own', () => {
  const script = (name) => readFileSync(join(project, 'node_modules/gyre/dist', name), 'utf8');
  assert.deepEqual(['index.js', 'solvers.js'].map((name) => /rosenbrock/.test(script(name))), [false, true]);
  assert.deepEqual(['index.js', 'solvers.js'].map((name) => /WebAssembly/.test(script(name))), [true, false]);
});

test('its types work where it is installed', () => {
  cpSync(join(root, 'tests/js/types'), join(project, 'types'), { recursive: true });
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--project', join(project, 'types')]);
});

test('installed from a git URL, it builds itself and runs the main job', (t) => {
  const repository = scratchFolder(t);
  const tracked = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).stdout.split(
    '\0',
  );
  for (const path of tracked.filter((name) => name !== '' && existsSync(join(root, name)))) {
    cpSync(join(root, path), join(repository, path));
  }
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], { cwd: repository });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--no-gpg-sign', '--message=The working tree');
  assertRunsMainJob(install(t, `git+${pathToFileURL(repository)}`));
});
