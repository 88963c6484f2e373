// WAV and .npz files, against files made byte by byte, libsndfile and NumPy.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';

import { parseFloatWav, wavFile } from '../cli/wav.mjs';
import { assertFails, assertValues, f32, i32, root, run, scratchFolder, typed } from './support.mjs';

await gy.init();

const PYTHON = process.env.GYRE_PYTHON ?? 'python3';
const STEREO = [
  [0, 0.5, -1, 0.25, -0.125],
  [0.75, -0.5, 0, 1 / 128, 127 / 128],
];

/** What the command line, which reads through libsndfile, makes of a file. */
function byLibsndfile(t, bytes) {
  const folder = scratchFolder(t);
  const [graph, input, output] = ['copy.gyre', 'in.wav', 'out.npy'].map((name) => join(folder, name));
  writeFileSync(graph, gy.compile(({ x }) => x, { inputs: { x: typed('float32', null, null) } }).save());
  writeFileSync(input, bytes);
  run(join(root, 'build/gyre'), ['run', graph, '-i', `x=${input}`, '-o', `output=${output}`]);
  return gy.fromNpy(readFileSync(output)).toArray();
}

test('fromWav reads every common form', () => {
  const samples = [{ bytes: 1 }, {}, { bytes: 3 }, { bytes: 4 }, { bytes: 8 }, { bytes: 3, bits: 20 }];
  samples.push({ bytes: 4, bits: 24 });
  samples.push({ bytes: 4, float: true }, { bytes: 8, float: true });
  const wrappings = [{}, { container: 'RIFX' }, { container: 'RF64' }, { extraChunks: true }];
  wrappings.push({ placeholder: 0 }, { placeholder: 0xffffffff }, { placeholder: 0x7ffff000 });
  const forms = samples.flatMap((sample) => wrappings.map((wrapping) => ({ ...sample, ...wrapping })));
  forms.push({ extensible: true, bytes: 4, bits: 24 }, { extensible: true, bytes: 4, float: true }, { block: 2 });
  for (const form of forms) {
    const file = wavFile(STEREO, { ...form, rate: 44_100 });
    const before = Buffer.from(file);
    const sound = gy.fromWav(file);
    assert.deepEqual([sound.rate, sound.samples.dtype, sound.samples.toArray()], [44_100, 'float32', STEREO], JSON.stringify(form));
    assert.deepEqual(file, before);
  }
  assertValues(gy.fromWav(wavFile([[0.1]], { bytes: 8, float: true }), { dtype: 'float64' }).samples, [[0.1]]);
  const fine = [[0.5 + 2 ** -23, -(2 ** -23)]];
  assertValues(gy.fromWav(wavFile(fine, { bytes: 4, bits: 24, low: true })).samples, fine);
  assert.deepEqual(gy.fromWav(wavFile([[]])).samples.shape, [1, 0]);
});

test('fromWav reads every code of A-law and µ-law as libsndfile does', (t) => {
  for (const encoding of [6, 7]) {
    const file = wavFile([Array.from({ length: 256 }, (_, code) => code / 128 - 1)], { bytes: 1 });
    file[20] = encoding;
    assertValues(gy.fromWav(file).samples, byLibsndfile(t, file));
  }
});

test('fromWav names what is wrong with a file', () => {
  const file = wavFile(STEREO);
  const changed = (place, ...bytes) => Buffer.concat([file.subarray(0, place), Buffer.from(bytes), file.subarray(place + bytes.length)]);
  assertFails(() => gy.fromWav(gy.toNpy(1)), 'file', /^fromWav: this is not a WAV file/);
  for (let length = 0; length < file.length; length++) assertFails(() => gy.fromWav(file.subarray(0, length)), 'file');
  assertFails(() => gy.fromWav(file.subarray(0, -3)), 'file', /cut short/);
  assertFails(() => gy.fromWav(changed(20, 0x55)), 'file', /encoding, number 85/);
  assertFails(() => gy.fromWav(changed(22, 0)), 'file', /0 channels/);
  assertFails(() => gy.fromWav(changed(24, 0, 0)), 'file', /rate is 0/);
  assertFails(() => gy.fromWav('sound.wav'), 'type', /Uint8Array/);
  assertFails(() => gy.fromWav(file, { dtype: 'int32' }), 'type', /dtype/);
});

test('toWav writes floats as they are, and rounds and saturates integers', (t) => {
  assert.deepEqual(parseFloatWav(Buffer.from(gy.toWav([[1, 2], [-3, 0.5]], { rate: 48_000 }))), {
    tag: 3,
    channels: 2,
    rate: 48_000,
    samples: [1, -3, 2, 0.5],
  });
  assert.deepEqual(byLibsndfile(t, gy.toWav(STEREO, { rate: 8000 })), STEREO);
  for (const [encoding, step] of [['int16', 2 ** -15], ['int24', 2 ** -23]]) {
    const file = gy.toWav([1, -Infinity, 0.6 * step, -1.4 * step, 0.5], { rate: 8000, encoding });
    assert.equal(file.length % 2, 0);
    assert.deepEqual(byLibsndfile(t, file), [[1 - step, -1, step, -step, 0.5]]);
  }
});

test('toWav refuses what would not sound right', () => {
  assertFails(() => gy.toWav([0]), 'type', /rate/);
  assertFails(() => gy.toWav([0], { rate: 0 }), 'value', /rate/);
  assertFails(() => gy.toWav([0], { rate: 2 ** 31 - 1 }), 'limit', /Hz/);
  assertFails(() => gy.toWav([0], { rate: 1, encoding: 'mp3' }), 'value', /encoding/);
  assertFails(() => gy.toWav(Int16Array.of(9000), { rate: 1 }), 'type', /32768/);
  assertFails(() => gy.toWav(gy.zeros([2000, 2]), { rate: 1 }), 'shape', /^toWav: .*\[channels, samples]/);
  assertFails(() => gy.toWav([{ re: 0, im: 1 }], { rate: 1 }), 'type', /complex/);
  assertFails(() => gy.toWav([0, NaN], { rate: 1, encoding: 'int16' }), 'value', /sample 1 is NaN/);
});

test('.npz files go to NumPy and come from it, compressed or not', (t) => {
  const folder = scratchFolder(t);
  const arrays = { x: f32(1, 2, 3, 4).reshape([2, 2]), 'größe/0': i32(7), ['__proto__']: true, none: gy.zeros([0, 3]) };
  for (const [name, compressed] of [['plain', false], ['packed', true]])
    writeFileSync(join(folder, `${name}.npz`), gy.toNpz({ ...arrays, flat: gy.zeros([1000]) }, { compressed }));
  const script = `
import numpy as np, os
for name, save in (("plain", np.savez), ("packed", np.savez_compressed)):
    with np.load(name + ".npz") as file:
        arrays = dict(file)
    assert (os.path.getsize(name + ".npz") < 2000) == (name == "packed") and not arrays.pop("flat").any()
    save(name + "-back.npz", np.arange(3), **arrays | {"x": arrays["x"].T})
np.savez("mixed.npz", x=[1.5], labels=["a", "b"])`;
  run(PYTHON, ['-c', script], { cwd: folder });
  const read = (name, options) => gy.fromNpz(readFileSync(join(folder, `${name}.npz`)), options);
  for (const name of ['plain-back', 'packed-back']) {
    assertValues(read(name), { x: [[1, 3], [2, 4]], 'größe/0': [7], ['__proto__']: true, none: [], arr_0: [0, 1, 2] });
    assert.equal(read(name).x.dtype, 'float32');
  }
  assertFails(() => read('mixed'), 'file', /^fromNpz: the array 'labels'/);
  assertValues(read('mixed', { keys: ['x'] }), { x: [1.5] });
  assertFails(() => read('mixed', { keys: ['y'] }), 'value', /no array 'y'; there are x, labels/);
  assertValues(gy.fromNpz(gy.toNpz({})), {});
});

test('a damaged or huge .npz is refused', () => {
  const file = Buffer.from(gy.toNpz({ x: gy.arange(100) }));
  for (const bytes of [new Uint8Array(), gy.toNpy(1), file.subarray(0, -30)])
    assertFails(() => gy.fromNpz(bytes), 'file', /^fromNpz: this is not a whole \.npz file/);
  file.writeUInt32LE(2 ** 31 + 1, file.indexOf('PK\x01\x02') + 24);
  assertFails(() => gy.fromNpz(file), 'limit', /2 GiB/);
  assertFails(() => gy.toNpz([f32(1)]), 'type', /an object of tensors/);
  assertFails(() => gy.toNpz({ x: 'text' }), 'type', /toNpz: x/);
});
