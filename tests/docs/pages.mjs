// The README and the pages under docs/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../js/support.mjs';

export const read = (path) => readFileSync(join(root, path), 'utf8');

const pagesIn = (folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

export const referencePages = pagesIn('docs/reference');
export const pages = ['README.md', ...pagesIn('docs'), ...referencePages];
