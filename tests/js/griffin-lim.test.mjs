// The main job, end to end: the example in Node, then the graph that it saved on the command line, against NumPy.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';

import { readWav, writeWav } from '../../examples/wav.mjs';
import { noise, root, run, scratchFolder } from './support.mjs';

await gy.init();

/** From Debian's alsa-utils, which `./dev test` unpacks into its cache where there is apt. */
const SPEECH = process.env.GYRE_SPEECH ?? '/usr/share/sounds/alsa/Front_Center.wav';
const PYTHON = process.env.GYRE_PYTHON ?? 'python3';
/** The trips magnify rounding: NumPy itself moves by up to 3e-5 when only its FFT is in single precision. */
const TOLERANCE = 1e-3;

/** A rising tone that swells and fades, in a little noise. */
function chirp(length, seed) {
  const level = (hiss, i) => 0.5 * Math.sin(0.05 * i + 1e-5 * i * i) * Math.sin(i / 1500) + 0.02 * hiss;
  return Float32Array.from(noise(length, seed), level);
}

function byNumPy(folder, samples) {
  const [input, output] = [join(folder, 'in.npy'), join(folder, 'out.npy')];
  writeFileSync(input, gy.toNpy(samples));
  run(PYTHON, ['tests/js/griffin_lim.py', input, '32', output]);
  return gy.fromNpy(readFileSync(output)).data;
}

function assertAgrees(t, folder, input, outputs) {
  const original = readWav(readFileSync(input));
  const expected = original.channels.map((samples) => byNumPy(folder, samples));
  for (const name of outputs) {
    const { rate, channels } = readWav(readFileSync(join(folder, name)));
    assert.deepEqual(
      [rate, channels.map(({ length }) => length)],
      [original.rate, expected.map(({ length }) => length)],
    );
    expected.forEach((wanted, channel) => {
      const squares = (term) => wanted.reduce((sum, value, index) => sum + term(value, index) ** 2, 0);
      const error = Math.sqrt(
        squares((value, index) => value - channels[channel][index]) / squares((value) => value),
      );
      t.diagnostic(`${name} is within ${error.toExponential(1)} of NumPy`);
      assert.ok(error < TOLERANCE);
    });
  }
}

function runNatively(folder, input) {
  const [graph, output] = [join(folder, 'griffin-lim.gyre'), join(folder, 'native.wav')];
  run(join(root, 'build/gyre'), [
    'run',
    graph,
    '-i',
    `audio=${input}`,
    '-i',
    'trips=32',
    '-o',
    `y=${output}`,
  ]);
}

function checkBothTargets(t, folder, input) {
  run(process.execPath, ['examples/griffin-lim.mjs', input, folder]);
  runNatively(folder, input);
  assertAgrees(t, folder, input, ['node.wav', 'native.wav']);
}

function saveSound(folder, channels) {
  const path = join(folder, 'in.wav');
  writeFileSync(path, writeWav({ rate: 16_000, channels }));
  return path;
}

test('both targets agree with NumPy, and the saved graph takes other lengths', (t) => {
  const folder = scratchFolder(t);
  checkBothTargets(t, folder, saveSound(folder, [chirp(20_011, 1)]));
  for (const length of [300, 4096]) {
    const input = saveSound(folder, [chirp(length, 2)]);
    runNatively(folder, input);
    assertAgrees(t, folder, input, ['native.wav']);
  }
});

test('both targets agree with NumPy in stereo', (t) => {
  const folder = scratchFolder(t);
  checkBothTargets(t, folder, saveSound(folder, [chirp(5000, 3), chirp(5000, 4)]));
});

test(
  'both targets agree with NumPy on recorded speech',
  { skip: !existsSync(SPEECH) && 'alsa-utils is not installed' },
  (t) => {
    checkBothTargets(t, scratchFolder(t), SPEECH);
  },
);
