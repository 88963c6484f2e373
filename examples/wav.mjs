// WAV files as an array for each channel, which is how Web Audio takes and gives sound.
import * as gy from 'gyre';

await gy.init();

/** @param {Uint8Array} bytes @returns {{ rate: number, channels: Float32Array[] }} */
export function readWav(bytes) {
  const { samples, rate } = gy.fromWav(bytes);
  return { rate, channels: Array.from(samples, (channel) => channel.data) };
}

/** @param {{ rate: number, channels: Float32Array[] }} sound */
export const writeWav = ({ rate, channels }) => gy.toWav(gy.stack(channels), { rate });
