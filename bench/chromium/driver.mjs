// Opens page.mjs in headless Chromium, and reaches its contenders from Node.
import { fileURLToPath } from 'node:url';

import { launch, serve } from '../../tests/browser/browser.mjs';

/** Only for the sake of a fine clock: Gyre itself needs no isolation. */
const ISOLATED = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

async function enter(page, ...name) {
  const { index, ...entered } = await page.evaluate(
    async (key) => (await globalThis.bench).enter(...key),
    name,
  );
  return {
    ...entered,
    sample: () => page.evaluate(async (key) => (await globalThis.bench).sample(key), index),
  };
}

/**
 * Gives `measure` a function that enters a contender of the page, by its maker's name and argument.
 * @param {(inPage: (...name: unknown[]) => Promise<import('../harness/entrants.mjs').Entrant>) => Promise<void>} measure
 * @returns {Promise<string>} The browser's version.
 */
export async function inChromium(measure) {
  const cleanUps = [];
  const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
  try {
    const origin = await serve(scope, fileURLToPath(new URL('../..', import.meta.url)), () => ISOLATED);
    const browser = await launch(scope);
    const page = await browser.newPage();
    await page.goto(`${origin}/bench/chromium/index.html`);
    await measure((...name) => enter(page, ...name));
    return browser.version();
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
