// The options of a filter decide the type of what it gives.
import * as gy from 'gyre';

declare const x: gy.Tensor;

const sos: gy.Tensor = gy.butter(4, [0.1, 0.2], { btype: 'band', output: 'sos' });
const [b, a] = gy.butter(2, 0.1);
const [, , gain] = gy.cheby1(2, 1, 0.1, { output: 'zpk' });
const [y, state] = gy.sosfilt(sos, x, { zi: gy.sosfiltZi(sos) });
export const results: gy.Tensor[] = [gain, y, state, gy.lfilter(b, a, x, { axis: 0 }), sos.sosfilt(x)];
// @ts-expect-error With a state, it gives two results.
export const lone: gy.Tensor = gy.lfilter(b, a, x, { zi: state });

export const forms: gy.Tensor[] = [
  x.medianFilter(3),
  x.medianFilter([3, 1], { mode: 'wrap' }),
  x.uniformFilter({ size: 5 }),
  sos.sosfilt(x, { zi: state })[1],
  gy.upfirdn(b, x, 2, 3, { axis: 0 }),
  gy.upfirdn(b, x, { up: 2 }),
  x.stft({ nFft: 8, window: ['kaiser', 8] }),
  x.powerToDb({ topDb: null }),
  gy.conv(x, x, { padding: 'same' }),
  gy.melFilterbank({ rate: 8000, nFft: 16 }),
  gy.fromWav(gy.toWav(x, { rate: 8000 })).samples,
];
// @ts-expect-error Only some windows take a number.
gy.window(['hann', 8], 4);
gy.compile(gy.abs).runInto(new Uint8ClampedArray(4), x);
