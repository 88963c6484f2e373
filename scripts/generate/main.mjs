// Rewrites all that is generated from the core's table of ops. `./dev generate` runs it.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { cppFiles } from './cpp.mjs';
import { readTable, root } from './table.mjs';
import { typescriptFiles } from './typescript.mjs';

/** Leaves a file alone if it has not changed, so that nothing is rebuilt for it. @param {Record<string, string>} files */
function write(files) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name);
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
  }
}

const ops = readTable();
write({ ...cppFiles(ops), ...typescriptFiles(ops) });
// This module reads the declarations as it loads.
const { REFERENCE_FOLDER, referenceFiles } = await import('./reference.mjs');
const pages = referenceFiles(ops);
rmSync(join(root, REFERENCE_FOLDER), { recursive: true, force: true });
mkdirSync(join(root, REFERENCE_FOLDER));
write(pages);
