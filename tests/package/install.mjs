// Installs the package as a user would, in a folder outside the checkout.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { root, run, scratchFolder } from '../js/support.mjs';

/** A new project that depends on `specifier`. */
export function install(scope, specifier) {
  const project = scratchFolder(scope);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  run('npm', ['install', '--no-audit', '--no-fund', specifier], { cwd: project });
  return project;
}

/** Packs what has been built. It packs a copy, so that nothing is built again under other tests' feet. */
export function pack(scope) {
  const folder = scratchFolder(scope);
  for (const name of ['package.json', 'LICENSE', 'dist'])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  run('npm', ['pkg', 'delete', 'scripts'], { cwd: folder });
  const [{ filename, files }] = JSON.parse(run('npm', ['pack', '--json'], { cwd: folder }).stdout);
  return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}
