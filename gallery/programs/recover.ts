import * as gy from 'gyre';
import type { Tensor } from 'gyre';

const FRAMES = { nFft: 512, hop: 128 };

export const magnitudes = (sound: Tensor) =>
  gy.stft(sound, FRAMES).abs();

/** Each trip keeps the phases and puts the magnitudes back. */
export const improve = (guess: Tensor, wanted: Tensor, n: Tensor) =>
  gy.forLoop(
    n,
    (_, sound) => {
      const spectrum = gy.stft(sound, FRAMES);
      const gain = wanted.div(spectrum.abs().maximum(1e-12));
      const length = sound.dim(-1);
      return gy.istft(spectrum.mul(gain), { ...FRAMES, length });
    },
    guess,
  );

/** The sound with no phases at all: a robot's buzz. */
export function withoutPhases(audio: Tensor) {
  const spectrum = magnitudes(audio).astype('complex64');
  return gy.istft(spectrum, { ...FRAMES, length: audio.dim(-1) });
}

// One graph, for any number of channels and samples.
export const recover = gy.compile(
  ({ audio, trips }) => ({
    y: improve(withoutPhases(audio), magnitudes(audio), trips),
  }),
  {
    inputs: {
      audio: { dtype: 'float32', shape: [null, null] },
      trips: { dtype: 'int32', shape: [] },
    },
  },
);
