// What conformance rows are too short to show of filters: streams, long gradients, precision and memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertClose, assertFails, finiteDifferences, noise, typed } from './support.mjs';

await gy.init();

const signalOf = (dtype, shape, seed = 1) => {
  const count = shape.reduce((product, size) => product * size);
  const part = (own) => gy.tensor(noise(count, own)).reshape(shape);
  return (dtype.startsWith('complex') ? gy.complex(part(seed), part(seed + 100)) : part(seed)).astype(dtype);
};
const sos = gy.butter(6, 0.1, { output: 'sos' });
const [b, a] = gy.butter(5, 0.1);

test('a stream cut anywhere has the bits of the whole', () => {
  const cuts = [0, 0, 1, 2, 130, 130, 131, 700, 1500];
  const filters = [
    [(x, options) => gy.sosfilt(sos, x, options), [3, 3, 2]],
    [(x, options) => gy.lfilter(b, a, x, options), [3, 5]],
    [(x, options) => gy.lfilter([0.5], [2, -1.9], x, options), [3, 1]],
    [(x, options) => gy.lfilter(noise(200), [3], x, options), [3, 199]],
  ];
  for (const dtype of ['float32', 'float64', 'complex64']) {
    // The silence is long enough for the sections to come to rest.
    const x = signalOf(dtype, [3, 1500]).mul(gy.arange(1500).less(200));
    for (const [filter, stateShape] of filters) {
      let zi = gy.zeros(stateShape, { dtype });
      const blocks = cuts.slice(1).map((stop, index) => {
        const [y, zf] = filter(x.slice(cuts[index], stop, { axis: 1 }), { zi });
        zi = zf;
        return y;
      });
      const whole = filter(x, {});
      assert.equal(whole.dtype, dtype);
      assert.deepEqual(gy.concat(blocks, { axis: 1 }).data, whole.data);
    }
  }
});

test('the last state is as precise as the first, and as the arithmetic', () => {
  const x = signalOf('float32', [8]);
  const state = (dtype, ...shape) => ({ zi: gy.zeros(shape, { dtype }) });
  assert.equal(gy.sosfilt(sos, x, state('float32', 3, 2))[1].dtype, 'float32');
  assert.equal(gy.sosfilt(sos, x, state('float64', 3, 2))[1].dtype, 'float64');
  assert.equal(gy.lfilter([1, 2, 3], [1, 0.5], x, state('float32', 2))[1].dtype, 'float32');
  assert.equal(gy.lfilter(b, a, x, state('float32', 5))[1].dtype, 'float64');
  const inputs = { c: typed('float64', null), zi: typed('float32', null) };
  assertFails(() => gy.compile(({ c, zi }) => ({ zf: gy.lfilter(c, c, x, { zi })[1] }), { inputs }), 'type', /open order/);
});

test('a high order stays stable on a float32 signal', () => {
  const y = gy.lfilter(...gy.butter(6, 0.02), gy.ones([3000], { dtype: 'float32' }));
  assertClose(y.slice(-1), [1], 1e-5);
});

test('filtering both ways keeps a constant at a low cutoff', () => {
  const x = gy.full([2000], 3, { dtype: 'float32' });
  const highpass = gy.butter(3, 0.5, { btype: 'high', fs: 48000, output: 'sos' });
  assertClose(gy.sosfiltfilt(highpass, x).abs().max(), 0, 1e-6);
  assertClose(gy.filtfilt(...gy.butter(4, 0.01), x), x, 1e-6);
});

test('derivatives over many blocks agree with differences, in a loop too', () => {
  const x = signalOf('float64', [2, 900]);
  const inBlocks = (c) => {
    const step = (zi, block) => gy.sosfilt(c.reshape([3, 6]), block, { zi }).reverse();
    return gy.scan(step, gy.zeros([3, 2]), x)[1];
  };
  const cases = [
    [(c) => gy.sosfilt(c.reshape([3, 6]), x.mul(c.sum())), gy.butter(6, 0.4, { output: 'sos' }).data],
    [inBlocks, gy.butter(6, 0.4, { output: 'sos' }).data],
    [(c) => gy.lfilter(c.slice(0, 4), c.slice(4), x), Float64Array.of(1, 2, 3, 4, 2, 0.5, -0.3, 0.2)],
    [(c) => gy.lfilter(gy.complex(c, c.flip()), gy.complex(c, 0.1), x), Float64Array.of(2, 0.5, -0.3)],
    [(c) => gy.lfilter(c, [1], x.mul(c.sum())), noise(12)],
  ];
  for (const [filter, at] of cases) {
    const loss = (c) => filter(c).abs().square().mean();
    const slope = (c) => gy.grad(loss)(c).mul(noise(at.length, 7)).sum();
    for (const fn of [loss, slope]) {
      const value = gy.compile(fn);
      assertClose(gy.grad(fn)(at), finiteDifferences((c) => value(c).item(), at), 1e-6);
    }
  }
});

test('a long float32 gradient is accurate, and keeps no signal for each section', () => {
  const wide = gy.butter(16, 0.3, { output: 'sos' }).astype('float32');
  const gradient = gy.compile(gy.grad((c, x) => gy.sosfilt(c, x).square().sum()));
  for (const shape of [[2 ** 20], [16, 2 ** 16]]) {
    const x = signalOf('float32', shape);
    const exact = gradient(wide.astype('float64'), x.astype('float64'));
    assertClose(gradient(wide, x).div(exact), gy.onesLike(exact), 1e-4);
    assert.ok(gradient.profile(wide, x).peakBytes <= 3 * x.data.byteLength);
    assert.ok(gy.compile(gy.sosfilt).profile(wide, x).peakBytes <= 6 * x.data.byteLength);
  }
});

test('a gain that single precision cannot hold is spread over the sections', () => {
  const tone = gy.arange(30_000).mul((2 * Math.PI * 1000) / 44_100).sin().mul(1e-4);
  const x = tone.astype('float32');
  for (const sos of [gy.butter(18, [900, 1100], { btype: 'band', fs: 44_100, output: 'sos' }), gy.butter(48, 0.06, { output: 'sos' })]) {
    const whole = gy.sosfilt(sos, x);
    assert.ok(whole.sub(gy.sosfilt(sos, tone)).abs().max().item() < 1e-6);
    const [head, zi] = gy.sosfilt(sos, x.get(':777'), { zi: gy.zeros([sos.shape[0], 2]) });
    assert.deepEqual(gy.concat([head, gy.sosfilt(sos, x.get('777:'), { zi })[0]]).data, whole.data);
    const exact = gy.sosfilt(sos, tone.get(':777'), { zi: gy.zeros([sos.shape[0], 2]) })[1];
    assert.ok(zi.sub(exact).norm({ axis: 1 }).div(exact.norm({ axis: 1 })).max().item() < 1e-2);
    assert.throws(() => gy.sosfilt(sos, x, { zi: zi.astype('float32') }), /zi must be float64/);
  }
});

test('filtering both ways keeps the precision of the design', () => {
  const ones = gy.ones([1000], { dtype: 'float32' });
  const [b, a] = gy.butter(2, 2, { fs: 48_000 });
  for (const y of [gy.filtfilt(b, a, ones), gy.sosfiltfilt(gy.butter(20, 0.004, { output: 'sos' }), ones, { padtype: null })]) {
    assert.equal(y.dtype, 'float32');
    assert.ok(y.sub(1).abs().max().item() < 1e-6);
  }
});

test('coefficients may be lists of recorded values', () => {
  const second = (r) => gy.lfilter([r], [1, r.sub(1)], [1, 0]).get(1);
  assert.equal(gy.grad(second)(0.25).item(), 0.5);
  const twice = gy.compile((row) => gy.sosfilt([row, row], [1, 0, 0]));
  assert.deepEqual(twice(gy.tensor([1, 1, 0, 1, 0, 0])).toArray(), [1, 2, 1]);
});
