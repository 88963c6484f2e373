// The README and the pages under docs/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../js/support.mjs';

export const read = (path) => readFileSync(join(root, path), 'utf8');

export const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
