// Usage: node scripts/sample-wav.mjs OUT.wav. Writes a plucked arpeggio, for the demo to work on.
import { writeFileSync } from 'node:fs';

import * as gy from 'gyre';

const RATE = 22050;
const SECONDS = 3;
const NOTES_HZ = [220, 277.18, 329.63, 440, 554.37, 659.26];
const NOTE_GAP_SECONDS = 0.3;
const HARMONICS = 6;

/** @param {number} time */
function level(time) {
  let sum = 0;
  for (const [note, hertz] of NOTES_HZ.entries()) {
    const age = time - note * NOTE_GAP_SECONDS;
    for (let harmonic = 1; age > 0 && harmonic <= HARMONICS; harmonic++) {
      sum += (Math.exp(-2 * harmonic * age) * Math.sin(2 * Math.PI * hertz * harmonic * age)) / harmonic;
    }
  }
  return sum / 4;
}

const samples = Float32Array.from({ length: RATE * SECONDS }, (_, index) => level(index / RATE));
await gy.init();
writeFileSync(process.argv[2], gy.toWav(samples, { rate: RATE }));
