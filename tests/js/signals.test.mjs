// Convolution, rates and spectra at sizes that the conformance cases cannot hold, and in the forms that only
// JavaScript has.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertClose, assertFails, assertValues, f32, i32, noise, runsOf, typed } from './support.mjs';

await gy.init();

const random = (...shape) => gy.random.normal(gy.random.key(shape[0]), shape, { dtype: 'float32' });
const tone = (length, rate) => gy.arange(length).mul((2 * Math.PI * 1000) / rate).sin().astype('float32');

test('a minute of audio is resampled to the same tone', () => {
  const slow = gy.resamplePoly(tone(60 * 44_100, 44_100), 16_000, 44_100);
  assert.deepEqual([slow.dtype, slow.shape], ['float32', [60 * 16_000]]);
  assert.ok(slow.sub(tone(60 * 16_000, 16_000)).get('20:-20').abs().max().item() < 2e-3);
});

test('no op or gradient stuffs zeros in or stores windows', () => {
  const programs = [
    [(x) => gy.resamplePoly(x, 160, 441), random(200_000)],
    [(x) => gy.upfirdn(gy.firwin(301, 0.1), x, 7, 9), random(200_000)],
    [(x) => gy.gaussianFilter(x, 5), random(500, 500)],
    [(x) => gy.uniformFilter(x, 2001), random(200_000)],
    [(x) => gy.convolve(x, random(9, 9), { method: 'direct' }), random(500, 500)],
    [(x) => gy.conv(x, random(8, 8, 5, 5), { padding: 2 }), random(8, 150, 150)],
    [(x) => gy.welch(x, { nperseg: 64, noverlap: 60 })[1], random(200_000)],
  ];
  for (const [program, x] of programs) {
    const { peakBytes, result } = gy.compile(program).profile(x);
    assert.ok(peakBytes <= 3 * 4 * (x.size + result.size), `${peakBytes} bytes for ${program}`);
    if (String(program).includes('welch')) continue;
    const gradient = gy.compile(gy.grad((y) => program(y).square().sum())).profile(x);
    assert.ok(gradient.peakBytes <= 3 * 8 * x.size, `${gradient.peakBytes} bytes for the gradient of ${program}`);
  }
});

test('the method is the cheaper one', () => {
  const transformsFor = (a, b, mode) => {
    const plan = gy.compile((x, y) => gy.convolve(x, y, { mode })).explain(random(...a), random(...b));
    return plan.match(/^.*fft.*$/gm)?.length ?? 0;
  };
  assert.equal(transformsFor([100_000], [16]), 0);
  assert.equal(transformsFor([200, 200], [5, 5], 'same'), 0);
  assert.equal(transformsFor([50_010], [50_000], 'valid'), 0);
  assert.equal(transformsFor([100_000], [2000]), 3);
  assert.equal(transformsFor([200, 200], [31, 31], 'same'), 3);
});

test('integers convolve exactly, by either method', () => {
  const [a, b] = [3000, 2000].map((length, seed) => Int32Array.from(noise(length, seed + 1), (x) => 900 * x));
  const expected = new Int32Array(a.length + b.length - 1);
  a.forEach((x, i) => b.forEach((y, j) => (expected[i + j] += x * y)));
  for (const method of ['auto', 'direct', 'fft']) {
    assert.deepEqual(gy.convolve(a, b, { method }).data, expected);
    const big = 2 ** 30;
    assertValues(gy.convolve(i32(big, 1 - big), i32(big + 1, big + 1), { method, mode: 'valid' }), [big + 1]);
  }
});

test('a long box keeps a NaN and a huge entry to itself', () => {
  const x = gy.ones([3000], { dtype: 'float32' }).set([500], NaN).set([1500], 1e30);
  const mean = gy.uniformFilter(x, 301).toArray();
  mean.forEach((value, place) => {
    assert.equal(Number.isNaN(value), Math.abs(place - 500) <= 150);
    if (!Number.isNaN(value)) assert.equal(Math.abs(value - 1) > 1e-5, Math.abs(place - 1500) <= 150);
  });
});

test('a window far longer than its axis costs no more than one that spans it', () => {
  const x = random(300, 300);
  for (const smooth of [gy.uniformFilter(x, 600_000), gy.gaussianFilter(x, 200_000)])
    assert.ok(smooth.sub(x.mean()).abs().max().item() < 1e-6);
  assertFails(() => gy.correlate(...[1, 2].map(() => gy.full([1e6], 30_000, { dtype: 'int32' }))), 'value', /does not fit/);
});

test('welch in blocks is the mean of its periodograms, and so is its gradient', () => {
  const x = gy.tensor(noise(2 * 70_001)).reshape([2, -1]);
  const window = gy.window('hann', 64);
  const plainly = (y) => {
    const power = gy.frame(y, { size: 64, hop: 24 }).mul(window).fft().abs().square().mean({ axis: 1 });
    return power.div(window.square().sum());
  };
  const byWelch = (y) => gy.welch(y, { nperseg: 64, noverlap: 40, detrend: false, returnOnesided: false })[1];
  assert.ok(runsOf(gy.compile(byWelch).profile(x), 'welch') > 1);
  assertClose(byWelch(x), plainly(x));
  const [gradient, expected] = [byWelch, plainly].map((f) => gy.grad((y) => f(y).log().sum())(x));
  assert.ok(gradient.sub(expected).norm().item() < 1e-12 * expected.norm().item());
});

test('a sigma may follow from open sizes, and otherwise needs a radius', () => {
  const inputs = { x: typed('float32', null) };
  const scaled = gy.compile(({ x }) => gy.gaussianFilter(x, x.dim(0).div(10)), { inputs });
  assertValues(gy.load(scaled.save())({ x: random(25) }), gy.gaussianFilter(random(25), 2.5).toArray());
  assertFails(() => gy.grad((sigma) => gy.gaussianFilter(random(9), sigma).sum())(1), 'value', /radius/);
  const blurred = gy.compile((sigma) => gy.gaussianFilter(f32(0, 1, 0), [sigma], { radius: 1 }));
  assertValues(blurred(0), [0, 1, 0]);
  assertFails(() => blurred(-1), 'value', /sigma must not be negative/);
});

test('designs take the precision of the signal, and null turns an option off', () => {
  assert.equal(gy.convolve(random(9), gy.firwin(5, [0.2, 0.4])).dtype, 'float32');
  assert.equal(gy.melFilterbank({ rate: 16_000, nFft: 16, nMels: 3 }).matmul(random(9, 2)).dtype, 'float32');
  assertClose(gy.powerToDb([1e-9, 100], { topDb: null }), [-90, 20]);
  assertClose(gy.powerToDb([1e-9, 100]), [-60, 20]);
  assertFails(() => gy.window(['kaiser', 1, 2], 8), 'type', /a name and a number/);
  assertFails(() => gy.stft(random(9), { nFft: 4, windowNumber: 3 }), 'value', /no option 'windowNumber'/);
  assertFails(() => gy.detrend(random(9), { bp: 3 }), 'value', /no option 'bp'/);
});

test("mel filters have librosa's documented values", () => {
  // `librosa.filters.mel(sr=22050, n_fft=2048)` begins 0, 0.016; with `fmax=8000`, 0, 0.02.
  assertClose(gy.melFilterbank({ rate: 22_050, nFft: 2048 }).get('0, :2'), [0, 0.016], 5e-4);
  assertClose(gy.melFilterbank({ rate: 22_050, nFft: 2048, fMax: 8000 }).get('0, :2'), [0, 0.02], 5e-4);
});
