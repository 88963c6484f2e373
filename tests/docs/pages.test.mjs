// The docs agree with the tree around them.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';

import { root } from '../js/support.mjs';
import { pages, read, referencePages } from './pages.mjs';

const exported = Object.entries(gy).flatMap(([name, value]) =>
  typeof value === 'object' ? Object.keys(value).map((member) => `${name}.${member}`) : [name],
);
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
  const linked = ['README.md', 'docs/reference/README.md'].flatMap(linksOf).map(({ file }) => file);
  const examples = readdirSync(join(root, 'examples'))
    .filter((name) => name.endsWith('.mjs') && name !== 'wav.mjs')
    .map((name) => `examples/${name}`);
  const missing = [...pages.slice(1), ...examples].filter((file) => !linked.includes(file));
  assert.deepEqual(missing, []);
});

test('the API reference has everything that the package exports', () => {
  const topics = referencePages.filter((page) => !page.endsWith('README.md'));
  const reference = topics.map(read).join();
  const isListed = (name) => new RegExp(`(\`|= )${name}[(\`.]`).test(reference);
  assert.deepEqual(
    exported.filter((name) => !isListed(name)),
    [],
  );
});

test('the table of what NumPy and SciPy have is true to the package', () => {
  const table = read('docs/migrating.md').split('\n| From | There |')[1].split('\n\n')[0];
  const rows = table.split('\n').filter((line) => line.startsWith('| `')).map((line) => line.split('|').slice(1));
  const namesIn = (column) => rows.flatMap((row) => Array.from(row[column].matchAll(/`([\w. ]+)`/g), ([, names]) => names.split(' ')).flat());
  const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const isThere = (name) => [name, `random.${name}`, `tree.${name}`].some((each) => exported.includes(each));
  assert.ok(namesIn(1).length > 200);
  assert.deepEqual(namesIn(1).map(camelCase).filter((name) => !isThere(name)), []);
  const renamed = rows.flatMap((row) => Array.from(row[2].matchAll(/→ `([\w.]+)`/g), ([, name]) => name));
  assert.deepEqual(renamed.filter((name) => !isThere(name)), []);
  assert.deepEqual(namesIn(3).map(camelCase).filter((name) => exported.includes(name)), []);
});
