// Serves a folder on this machine, and opens its pages in headless Chromium.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';

import { chromium } from 'playwright-core';

const MEDIA_TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

/** `headersFor(url)` may add to or override the headers of a response. Gives the origin. */
export async function serve(scope, folder, headersFor = () => ({})) {
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const file = join(folder, url.pathname);
    const type = MEDIA_TYPES[extname(file)] ?? 'application/octet-stream';
    if (url.pathname === '/favicon.ico') response.writeHead(204).end();
    else if (existsSync(file))
      response.writeHead(200, { 'content-type': type, ...headersFor(url) }).end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.GYRE_CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (found === undefined)
    throw new Error('Chromium is needed: install it (apt install chromium), or set GYRE_CHROMIUM');
  return found;
}

export async function launch(scope) {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
  ];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  scope.after(() => browser.close());
  return browser;
}

/** Opens a page, and gives what it put in `globalThis.outcome` and what it wrote to the console. */
export async function visit(browser, url) {
  const page = await browser.newPage();
  const messages = [];
  page.on('console', (message) => messages.push(message.text()));
  page.on('pageerror', (error) => messages.push(String(error)));
  try {
    await page.goto(url);
    return { outcome: await page.evaluate(() => globalThis.outcome), messages };
  } finally {
    await page.close();
  }
}
