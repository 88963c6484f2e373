// The gallery in headless Chromium, used as a visitor would, down to running each download natively.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import * as gy from 'gyre';

import { readWav, writeWav } from '../../examples/wav.mjs';
import { serveGallery } from '../../scripts/serve.mjs';
import { launch } from '../browser/browser.mjs';
import { assertClose, root, run, scratchFolder } from '../js/support.mjs';

await gy.init();
const server = await serveGallery(0);
after(server.close);
const browser = await launch({ after });

/** Opens the page at a section. The test fails if the page logs anything, or asks another host for something. */
async function visit(t, name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('request', (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server.url}#${name}`);

  const section = page.locator(`#${name}`);
  const folder = scratchFolder(t);
  const figure = (key) => section.locator(`[data-figure="${key}"]`);
  const press = (label) => section.getByRole('button', { name: label, exact: true }).click();
  return {
    page,
    section,
    folder,
    press,
    read: async (key) => Number((await figure(key).textContent()).replaceAll(',', '')),
    until: (key, pattern) => figure(key).filter({ hasText: pattern }).waitFor(),
    picture: () =>
      section
        .locator('canvas')
        .first()
        .evaluate((canvas) => canvas.toDataURL()),
    file: (file) => readFileSync(join(folder, file)),
    async download(label) {
      const [download] = await Promise.all([page.waitForEvent('download'), press(label)]);
      await download.saveAs(join(folder, download.suggestedFilename()));
    },
    /** Runs the line that the page shows, in a shell, and gives it. */
    async runCommand() {
      const line = await section.locator('.command').textContent();
      const env = { ...process.env, PATH: `${join(root, 'build')}:${process.env.PATH}` };
      run('sh', ['-c', line], { cwd: folder, env });
      return line;
    },
  };
}

test('the gallery passes the type checker', () => {
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'gallery']);
});

test('a dropped recording converges, plays, and converges as far natively', async (t) => {
  const demo = await visit(t, 'recover');
  await demo.until('speed', /\d/);
  const drop = async (name, bytes) => {
    const dataTransfer = await demo.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer;
      },
      [name, Array.from(bytes)],
    );
    await demo.section.locator('.stage').dispatchEvent('drop', { dataTransfer });
  };
  await drop('notes.txt', [1, 2, 3]);
  await demo.section.getByText('cannot read notes.txt').waitFor();

  const sweep = Float32Array.from(
    { length: 44_100 },
    (_, index) => Math.sin(index * (0.05 + index * 1e-6)) / 2,
  );
  await drop('sweep.wav', writeWav({ rate: 44_100, channels: [sweep, sweep] }));
  await demo.until('title', 'sweep.wav, 1.0 s');
  const early = await demo.picture();
  await demo.until('trip', /^120$/);
  assert.notEqual(await demo.picture(), early);

  await demo.page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function () {
      globalThis.played = Array.from(this.buffer.getChannelData(0));
      start.call(this);
    };
  });
  await demo.press('Recovered');
  await demo.download('Download the graph');
  await demo.download('Download input.wav');
  await demo.runCommand();

  const spectrogram = (samples) => gy.stft(Float32Array.from(samples), { nFft: 512, hop: 128 }).abs();
  const wanted = spectrogram(readWav(demo.file('input.wav')).channels[0]);
  const percentWrong = (samples) => 100 * spectrogram(samples).sub(wanted).norm().div(wanted.norm()).item();
  const shown = await demo.read('error');
  assert.ok(shown < 15, `${shown}% wrong`);
  assert.equal(Number(percentWrong(await demo.page.evaluate(() => globalThis.played)).toFixed(1)), shown);
  assert.ok(percentWrong(readWav(demo.file('recovered.wav')).channels[0]) < 15);
});

test('the fluid moves, can be stirred, and its graph solves Navier-Stokes natively', async (t) => {
  const demo = await visit(t, 'flow');
  await demo.until('speed', /\d/);
  await demo.press('Pause');
  await demo.download('Download the graph');
  const before = gy.load(demo.file('flow.gyre')).variables.vorticity.read();
  await demo.section.locator('canvas').dragTo(demo.section.locator('canvas'), {
    sourcePosition: { x: 100, y: 60 },
    targetPosition: { x: 160, y: 60 },
  });
  await demo.download('Download the graph');
  const flow = gy.load(demo.file('flow.gyre'));
  const { vorticity } = flow.variables;
  assert.ok(vorticity.sub(before).abs().max().item() > 0.05);

  await demo.runCommand();
  const later = gy.fromNpy(demo.file('vorticity.npy'));
  assert.ok(later.sub(vorticity).norm().item() > 0.5 * vorticity.norm().item(), 'the eddies have moved');
  assert.ok(later.norm().item() < vorticity.norm().item(), 'viscosity only takes away');

  // A Taylor-Green vortex keeps its shape, and decays at a known rate.
  const [ky, kx] = vorticity.shape.map((size) => (2 * Math.PI * 3) / size);
  const [rows, columns] = vorticity.shape.map((size) => gy.arange(size));
  const vortex = rows.mul(ky).sin().expandDims(1).mul(columns.mul(kx).sin()).astype('float32');
  vorticity.assign(vortex);
  const { time } = flow({ steps: 20, viscosity: 5 });
  assertClose(vorticity.read(), vortex.mul(Math.exp(-5 * (kx * kx + ky * ky) * time.item())), 1e-4);
});

test('the fractal zooms, and its graph gives natively what a plain loop gives', async (t) => {
  const demo = await visit(t, 'mandelbrot');
  await demo.press('Whole set');
  const finished = () => demo.section.locator('canvas[aria-busy="false"]').waitFor();
  await finished();
  const whole = await demo.picture();
  await demo.section.locator('.stage').click({ position: { x: 330, y: 180 } });
  await finished();
  assert.equal(await demo.read('zoom'), 3);
  assert.ok((await demo.read('speed')) > 0);
  assert.notEqual(await demo.picture(), whole);

  await demo.download('Download the graph');
  const line = await demo.runCommand();
  const view = Object.fromEntries(
    Array.from(line.matchAll(/-i (\w+)=(\S+)/g), ([, name, value]) => [name, +value]),
  );
  const rows = gy.fromNpy(demo.file('trips.npy')).toArray();
  const [row, pixel] = [100, view.span / rows[0].length];
  const expected = rows[row].map((_, column) => {
    const re = view.re + (column - (rows[row].length - 1) / 2) * pixel;
    const im = view.im - (row - (rows.length - 1) / 2) * pixel;
    let [x, y, trips] = [0, 0, 0];
    for (; x * x + y * y < 256 && trips < view.limit; trips++) [x, y] = [x * x - y * y + re, 2 * x * y + im];
    return trips < view.limit ? trips - Math.log2(Math.log2(x * x + y * y) / 8) : trips;
  });
  assert.ok(new Set(expected.map(Math.ceil)).size > 20, 'the row crosses the edge of the set');
  assertClose(rows[row], expected, 1e-9);
});

test('on a phone nothing overflows, and each section shows the source that it runs', async (t) => {
  const { page } = await visit(t, 'mandelbrot', { viewport: { width: 360, height: 740 } });
  await page.locator('#mandelbrot .command span').first().waitFor();
  for (const name of ['recover', 'flow', 'mandelbrot']) {
    const source = page.locator(`#${name} .source:not(:empty)`);
    assert.equal(await source.textContent(), readFileSync(join(root, `gallery/programs/${name}.ts`), 'utf8'));
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
