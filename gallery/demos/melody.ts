// The built-in recording: a voice that slides between notes, and a bird above it.

const NOTES_HZ = [294, 392, 440, 587, 523, 440, 330, 392];
const NOTE_SECONDS = 0.5;
const CHIRP_SECONDS = 0.17;
const HARMONICS = 12;

const ramp = (share: number) => Math.sin((Math.PI / 2) * Math.min(Math.max(share, 0), 1)) ** 2;

function voicePitch(time: number): number {
  const note = Math.floor(time / NOTE_SECONDS);
  const age = time - note * NOTE_SECONDS;
  const from = NOTES_HZ[Math.max(note - 1, 0)];
  const vibrato = 1 + 0.025 * ramp(age / 0.3) * Math.sin(2 * Math.PI * 6 * time);
  return (from + (NOTES_HZ[note] - from) * ramp(age / 0.12)) * vibrato;
}

export function melody(rate: number): Float32Array<ArrayBuffer> {
  const seconds = NOTES_HZ.length * NOTE_SECONDS;
  let [voicePhase, birdPhase] = [0, 0];
  return Float32Array.from({ length: seconds * rate }, (_, index) => {
    const time = index / rate;
    voicePhase += (2 * Math.PI * voicePitch(time)) / rate;
    let voice = 0;
    for (let harmonic = 1; harmonic <= HARMONICS; harmonic++) {
      voice += Math.sin(harmonic * voicePhase) * 0.62 ** harmonic;
    }
    const chirp = (time / CHIRP_SECONDS) % 1;
    birdPhase += (2 * Math.PI * (7200 - 2400 * chirp ** 0.6)) / rate;
    const isSinging = Math.floor(time / CHIRP_SECONDS) % 8 >= 5;
    const bird = isSinging ? Math.sin(birdPhase) * Math.sin(Math.PI * chirp) ** 2 : 0;
    return (0.3 * voice + 0.03 * bird) * ramp(time / 0.08) * ramp((seconds - time) / 0.3);
  });
}
