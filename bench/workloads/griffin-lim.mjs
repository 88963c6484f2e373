const RATE = 22050;
const FRAMING = { nFft: 1024, hop: 256 };

/** A gliding tone with overtones, over a little noise. */
function sound(gy, samples) {
  const tone = new Float32Array(samples);
  for (let index = 0; index < samples; index++) {
    const time = index / RATE;
    const phase = 2 * Math.PI * (220 * time + 8 * Math.sin(3 * time));
    for (let overtone = 1; overtone <= 6; overtone++) tone[index] += Math.sin(overtone * phase) / overtone;
  }
  return gy.random.normal(gy.random.key(1), [samples], { dtype: 'float32' }).mul(0.02).add(tone);
}

/** Recovers a sound from the magnitudes of its short-time spectrum, starting from noise. */
export function griffinLim(gy, { seconds = 10, trips = 32 } = {}) {
  const run = gy.compile(
    ({ magnitudes, guess, trips }) => {
      const trip = (_, signal) => {
        const spectrum = gy.stft(signal, FRAMING);
        const fitted = spectrum.mul(magnitudes.div(spectrum.abs().add(1e-8)));
        return gy.istft(fitted, { ...FRAMING, length: gy.dim(guess, 0) });
      };
      return gy.forLoop(trips, trip, guess);
    },
    {
      inputs: {
        magnitudes: { dtype: 'float32', shape: [null, FRAMING.nFft / 2 + 1] },
        guess: { dtype: 'float32', shape: [null] },
        trips: { dtype: 'int32', shape: [] },
      },
    },
  );
  const samples = seconds * RATE;
  const inputs = {
    magnitudes: gy.stft(sound(gy, samples), FRAMING).abs(),
    guess: gy.random.normal(gy.random.key(2), [samples], { dtype: 'float32' }),
    trips,
  };
  return { name: 'Griffin-Lim', run, inputs, per: 1 };
}
