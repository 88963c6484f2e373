// Griffin-Lim: recovers a sound from the magnitudes of its spectrogram alone.
//
//   node examples/griffin-lim.mjs IN.wav FOLDER
//
// writes FOLDER/node.wav, and the graph, which runs natively on recordings of any length:
//
//   gyre run FOLDER/griffin-lim.gyre -i audio=IN.wav -i trips=32 -o y=out.wav
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import * as gy from 'gyre';

const TRIPS = 32;
const FRAMES = { nFft: 1024, hop: 256 };

function griffinLim({ audio, trips }) {
  const magnitude = gy.stft(audio, FRAMES).abs();
  const toSound = (spectrum) => gy.istft(spectrum, { ...FRAMES, length: gy.dim(audio, -1) });

  // Each trip keeps the phases of the sound so far, and puts the known magnitudes back.
  const improve = (_, sound) => {
    const spectrum = gy.stft(sound, FRAMES);
    return toSound(spectrum.mul(magnitude.div(spectrum.abs().maximum(1e-12))));
  };
  return { y: gy.forLoop(trips, improve, toSound(magnitude.astype('complex64'))) };
}

const [input, folder] = process.argv.slice(2);
if (folder === undefined) {
  console.error('Usage: node griffin-lim.mjs IN.wav FOLDER');
  process.exit(2);
}

await gy.init();
const { samples: audio, rate } = gy.fromWav(readFileSync(input));

const recover = gy.compile(griffinLim, {
  inputs: {
    audio: { dtype: 'float32', shape: [null, null] },
    trips: { dtype: 'int32', shape: [] },
  },
});

const start = performance.now();
const { y } = recover({ audio, trips: TRIPS });
const milliseconds = performance.now() - start;

mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'griffin-lim.gyre'), recover.save());
writeFileSync(join(folder, 'node.wav'), gy.toWav(y, { rate }));

const [wanted, reached] = [audio, y].map((sound) => gy.stft(sound, FRAMES).abs());
const error = reached.sub(wanted).norm().div(wanted.norm().maximum(1e-12)).item();
console.log(
  `${TRIPS} trips over ${(audio.shape[1] / rate).toFixed(2)} s of sound took ${milliseconds.toFixed(0)} ms; ` +
    `the magnitudes are within ${(100 * error).toFixed(1)}% of the original's.`,
);
