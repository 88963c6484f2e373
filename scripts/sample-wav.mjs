// Usage: node scripts/sample-wav.mjs OUT.wav. Writes a plucked arpeggio, for the demo to work on.
import { writeFileSync } from 'node:fs';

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

const samples = Int16Array.from({ length: RATE * SECONDS }, (_, index) => 32767 * level(index / RATE));
const header = Buffer.alloc(44);
header.write('RIFF    WAVEfmt ');
header.writeUInt32LE(36 + samples.byteLength, 4);
header.writeUInt32LE(16, 16); // the size of the format chunk
header.writeUInt16LE(1, 20); // integer samples
header.writeUInt16LE(1, 22); // one channel
header.writeUInt32LE(RATE, 24);
header.writeUInt32LE(RATE * 2, 28); // bytes a second
header.writeUInt16LE(2, 32); // bytes a frame
header.writeUInt16LE(16, 34); // bits a sample
header.write('data', 36);
header.writeUInt32LE(samples.byteLength, 40);
writeFileSync(process.argv[2], Buffer.concat([header, Buffer.from(samples.buffer)]));
