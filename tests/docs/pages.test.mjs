// The docs agree with the tree around them.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';

import { root } from '../js/support.mjs';
import { pages, read } from './pages.mjs';

const prose = (page) => read(page).replace(/^```[^]*?^```$/gm, '');

/** As GitHub makes them. */
function anchorsOf(page) {
  return Array.from(prose(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page) {
  return Array.from(
    prose(page)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\(([^)\s]+)\)/g),
    ([, link]) => link,
  )
    .filter((link) => !/^https?:/.test(link))
    .map((link) => {
      const [path, anchor] = link.split('#');
      return { page, link, file: path === '' ? page : join(dirname(page), path), anchor };
    });
}

test('every link leads to a file, and to a heading in it', () => {
  const isBroken = ({ file, anchor }) =>
    !existsSync(join(root, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  const broken = pages.flatMap(linksOf).filter(isBroken);
  assert.deepEqual(
    broken.map(({ page, link }) => `${page}: ${link}`),
    [],
  );
});

test('the README leads to every page and JavaScript example', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  const examples = readdirSync(join(root, 'examples'))
    .filter((name) => name.endsWith('.mjs') && name !== 'wav.mjs')
    .map((name) => `examples/${name}`);
  const missing = [...pages.slice(1), ...examples].filter((file) => !linked.includes(file));
  assert.deepEqual(missing, []);
});

test('the API reference has everything that the package exports', () => {
  const reference = read('docs/api.md').split('\n## Reference\n')[1];
  const names = [...Object.keys(gy), ...Object.keys(gy.random).map((name) => `random.${name}`)];
  const isListed = (name) => ['(', '`', '.'].some((next) => reference.includes(`\`${name}${next}`));
  assert.deepEqual(
    names.filter((name) => !isListed(name)),
    [],
  );
});
