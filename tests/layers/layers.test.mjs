// The source's includes go one way.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** The folders of core/, lowest first. Each may include itself and those before it. */
const LAYERS =
  `base fft kernels interpreter code work graph emit ops record analysis autodiff batch lower optimise generate
  plan link runtime cpu io driver binding api`.split(/\s+/);

/** Each quoted include of the C++ files under a folder. */
function includesUnder(folder) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.(cpp|hpp|h)$/.test(name))
    .flatMap((name) => {
      const file = `${folder}/${name}`;
      const found = readFileSync(join(root, file), 'utf8').matchAll(/^#\s*include\s*"([^"]+)"/gm);
      return Array.from(found, ([, header]) => ({ file, header, layer: header.split('/')[0] }));
    });
}

function assertNone(includes) {
  assert.deepEqual(
    includes.map(({ file, header }) => `${file} includes ${header}`),
    [],
  );
}

test('every folder of the core is a layer', () => {
  assert.deepEqual(readdirSync(join(root, 'core')).sort(), LAYERS.toSorted());
});

test('the docs draw the layers in this order', () => {
  const page = readFileSync(join(root, 'docs/architecture.md'), 'utf8');
  const drawn = Array.from(page.matchAll(/[│▼] core\/(\w+)/g), ([, folder]) => folder);
  assert.deepEqual(drawn.reverse(), LAYERS);
});

test('a layer includes only itself and those below it', () => {
  const others = { io: ['gyre_generated.h'], api: ['gyre'] };
  LAYERS.forEach((folder, height) => {
    const allowed = [...LAYERS.slice(0, height + 1), ...(others[folder] ?? [])];
    const includes = includesUnder(`core/${folder}`);
    assert.ok(includes.length > 0);
    assertNone(includes.filter(({ header, layer }) => !allowed.includes(layer) || header.includes('..')));
  });
});

test('the CUDA device reaches the CPU through one header', () => {
  const fromCpu = includesUnder('native/cuda').filter(({ layer }) => ['cpu', 'interpreter'].includes(layer));
  assert.deepEqual([...new Set(fromCpu.map(({ header }) => header))], ['cpu/standalone_step.hpp']);
});

test('a back end includes nothing of the passes', () => {
  const passes = LAYERS.slice(LAYERS.indexOf('emit'), LAYERS.indexOf('optimise') + 1);
  assert.ok(passes.includes('lower'));
  for (const folder of ['native/cuda', 'wasm/jit']) {
    assertNone(includesUnder(folder).filter(({ layer }) => passes.includes(layer)));
  }
});

test('the public headers include only each other', () => {
  assertNone(includesUnder('core/api/include').filter(({ layer }) => layer !== 'gyre'));
});
