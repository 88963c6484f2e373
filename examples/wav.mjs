// Reads and writes WAV files, for the examples. The command line does this by itself.

/** @typedef {{ rate: number, channels: Float32Array[] }} Sound */

const [PCM, FLOAT, EXTENSIBLE] = [1, 3, 0xfffe];

/** @param {DataView} view @param {number} at */
function tagAt(view, at) {
  return String.fromCharCode(...new Uint8Array(view.buffer, view.byteOffset + at, 4));
}

/** The chunks by name. Files that were written to a pipe overstate their last size. @param {DataView} view */
function chunksOf(view, littleEndian) {
  const chunks = new Map();
  for (let at = 12; at + 8 <= view.byteLength;) {
    const size = Math.min(view.getUint32(at + 4, littleEndian), view.byteLength - at - 8);
    chunks.set(tagAt(view, at), new DataView(view.buffer, view.byteOffset + at + 8, size));
    at += 8 + size + (size % 2);
  }
  return chunks;
}

/** A function that reads the sample at a byte offset, scaled to ±1. @param {DataView} data */
function sampleReader(data, encoding, width, littleEndian) {
  if (encoding === FLOAT && width === 4) return (at) => data.getFloat32(at, littleEndian);
  if (encoding === FLOAT && width === 8) return (at) => data.getFloat64(at, littleEndian);
  if (encoding !== PCM || ![1, 2, 3, 4].includes(width))
    throw new Error('the WAV file is neither PCM nor float');
  if (width === 1) return (at) => (data.getUint8(at) - 128) / 128;
  return (at) => {
    let word = 0;
    for (let byte = 0; byte < width; byte++) {
      word |= data.getUint8(at + (littleEndian ? width - 1 - byte : byte)) << (24 - 8 * byte);
    }
    return word / 2 ** 31;
  };
}

/** @param {Uint8Array} bytes @returns {Sound} */
export function readWav(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes.length < 12 || tagAt(view, 8) !== 'WAVE') throw new Error('this is not a WAV file');
  const littleEndian = tagAt(view, 0) !== 'RIFX';
  const chunks = chunksOf(view, littleEndian);
  const [format, data] = [chunks.get('fmt '), chunks.get('data')];
  if (!format || !data) throw new Error('the WAV file has no format or no data');

  const field = (at) => format.getUint16(at, littleEndian);
  const [count, frameBytes] = [field(2), field(12)];
  const width = frameBytes / count;
  const sampleAt = sampleReader(data, field(0) === EXTENSIBLE ? field(24) : field(0), width, littleEndian);
  // RF64 keeps the true size in a chunk of its own.
  const dataBytes = Math.min(data.byteLength, Number(chunks.get('ds64')?.getBigUint64(8, true) ?? Infinity));
  const length = Math.floor(dataBytes / frameBytes);
  const channels = Array.from({ length: count }, (_, channel) =>
    Float32Array.from({ length }, (_, frame) => sampleAt(frame * frameBytes + channel * width)),
  );
  return { rate: format.getUint32(4, littleEndian), channels };
}

/** The bytes of a file of 32-bit floats. @param {Sound} sound */
export function writeWav({ rate, channels }) {
  const frameBytes = 4 * channels.length;
  const bytes = new Uint8Array(44 + frameBytes * channels[0].length);
  const view = new DataView(bytes.buffer);
  bytes.set(Array.from('RIFF....WAVEfmt ', (letter) => letter.charCodeAt(0)));
  bytes.set(
    Array.from('data', (letter) => letter.charCodeAt(0)),
    36,
  );
  view.setUint32(4, bytes.length - 8, true);
  view.setUint32(16, 16, true);
  view.setUint16(20, FLOAT, true);
  view.setUint16(22, channels.length, true);
  view.setUint32(24, rate, true);
  view.setUint32(28, rate * frameBytes, true);
  view.setUint16(32, frameBytes, true);
  view.setUint16(34, 32, true);
  view.setUint32(40, bytes.length - 44, true);
  channels.forEach((samples, channel) => {
    samples.forEach((sample, frame) => view.setFloat32(44 + frame * frameBytes + 4 * channel, sample, true));
  });
  return bytes;
}
