// Cleans up a recording of speech: takes out rumble, mains hum and steady hiss, and brings it to 16 kHz.
//
//   node examples/clean-speech.mjs IN.wav OUT.wav [MAINS_HZ]
import { readFileSync, writeFileSync } from 'node:fs';

import * as gy from 'gyre';

const RATE = 16_000;
const FRAMES = { nFft: 512, hop: 128 };

function clean(samples, rate, mains) {
  const slow = gy.resamplePoly(samples, RATE, rate, { axis: -1 });
  const highPass = gy.butter(4, 80, { btype: 'highpass', fs: RATE, output: 'sos' });
  const notches = gy.biquad('notch', { frequency: [mains, 2 * mains, 3 * mains], q: 10, fs: RATE });
  const filtered = gy.sosfiltfilt(gy.concat([highPass, notches]), slow);

  // Speech leaves each bin alone now and then, so the bin's quiet moments show its noise.
  const spectrum = gy.stft(filtered, FRAMES);
  const power = gy.uniformFilter(spectrum.abs().square(), [1, 5, 3]);
  const noise = gy.quantile(power, 0.2, { axis: 1, keepdims: true }).mul(3);
  const gain = gy.medianFilter(gy.sub(1, noise.div(power.maximum(1e-20))).maximum(0.1), [1, 3, 3]);
  return gy.istft(spectrum.mul(gain), { ...FRAMES, length: slow.dim(-1) });
}

const [input, output, mains = 50] = process.argv.slice(2);
if (output === undefined) {
  console.error('Usage: node clean-speech.mjs IN.wav OUT.wav [MAINS_HZ]');
  process.exit(2);
}

await gy.init();
const { samples, rate } = gy.fromWav(readFileSync(input));
const cleaned = gy.compile((x) => clean(x, rate, Number(mains)))(samples);
writeFileSync(output, gy.toWav(cleaned, { rate: RATE }));
