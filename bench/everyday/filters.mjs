// Filters, delay lines and feedback: a trip for each sample.

/** An adaptive filter of 64 taps. `dynamicSlice` and `dot`. */
export const lmsFilter = {
  name: 'lms-filter',
  tolerance: 1e-4,
  inputs(draw) {
    const signal = draw.normal([20_063]);
    return {
      signal,
      wanted: signal
        .slice(10, 20_010)
        .mul(0.5)
        .add(draw.normal([20_000]).mul(0.1)),
    };
  },
  inGyre(gy, { signal, wanted }) {
    const trip = (weights, [i, target]) => {
      const recent = signal.dynamicSlice(i, 64);
      const error = target.sub(weights.dot(recent));
      return [weights.add(recent.mul(error.mul(0.005))), error];
    };
    return gy.scan(trip, gy.zeros([64], { dtype: 'float32' }), [gy.arange(20_000), wanted])[1];
  },
  byHand({ signal, wanted }) {
    const [weights, errors] = [new Float32Array(64), new Float32Array(wanted.length)];
    for (let i = 0; i < wanted.length; i++) {
      let guess = 0;
      for (let tap = 0; tap < 64; tap++) guess += weights[tap] * signal[i + tap];
      errors[i] = wanted[i] - guess;
      const step = 0.005 * errors[i];
      for (let tap = 0; tap < 64; tap++) weights[tap] += step * signal[i + tap];
    }
    return errors;
  },
};

/** Twelve resonators on one signal, mixed. `vmap` of a `scan`. */
export const filterBank = {
  name: 'filter-bank',
  tolerance: 1e-4,
  inputs: (draw) => ({ signal: draw.normal([48_000]), pitches: draw.table([12], (i) => 0.2 * (i + 1)) }),
  inGyre(gy, { signal, pitches }) {
    const band = (pitch) => {
      const feedback = pitch.cos().mul(1.9);
      const trip = ([first, second], x) => {
        const y = x.mul(0.05).add(first);
        return [[y.mul(feedback).add(second), x.mul(-0.05).sub(y.mul(0.9025))], y];
      };
      return gy.scan(trip, [0, 0], signal)[1];
    };
    return gy.vmap(band)(pitches).sum({ axis: 0 });
  },
  byHand({ signal, pitches }) {
    const mix = new Float32Array(signal.length);
    for (const pitch of pitches) {
      const feedback = 1.9 * Math.cos(pitch);
      let first = 0;
      let second = 0;
      for (let i = 0; i < signal.length; i++) {
        const y = 0.05 * signal[i] + first;
        first = feedback * y + second;
        second = -0.05 * signal[i] - 0.9025 * y;
        mix[i] += y;
      }
    }
    return mix;
  },
};

/** Karplus and Strong's string. A ring buffer, by `take` and `update`. */
export const pluckedString = {
  name: 'plucked-string',
  tolerance: 1e-4,
  inputs: (draw) => ({ pluck: draw.uniform([218], -1, 1) }),
  inGyre(gy, { pluck }) {
    const trip = (ring, i) => {
      const here = i.mod(218);
      const y = ring.take(here);
      return [ring.update(here, y.add(ring.take(i.add(1).mod(218))).mul(0.498)), y];
    };
    return gy.scan(trip, pluck, gy.arange(48_000))[1];
  },
  byHand({ pluck }) {
    const [ring, sound] = [pluck.slice(), new Float32Array(48_000)];
    for (let i = 0; i < sound.length; i++) {
      const here = i % 218;
      sound[i] = ring[here];
      ring[here] = 0.498 * (ring[here] + ring[(i + 1) % 218]);
    }
    return sound;
  },
};

/** A speech synthesiser's filter of order 24. Its past outputs are shifted along by `concat`. */
export const allPole = {
  name: 'all-pole',
  tolerance: 1e-5,
  inputs: (draw) => ({ excitation: draw.normal([48_000]), weights: draw.uniform([24], -0.07, 0.07) }),
  inGyre(gy, { excitation, weights }) {
    const trip = (past, x) => {
      const y = x.sub(weights.dot(past));
      return [gy.concat([y.reshape([1]), past.slice(0, -1)]), y];
    };
    return gy.scan(trip, weights.zerosLike(), excitation)[1];
  },
  byHand({ excitation, weights }) {
    const order = weights.length;
    const sound = new Float32Array(order + excitation.length);
    for (let i = 0; i < excitation.length; i++) {
      let y = excitation[i];
      for (let lag = 0; lag < order; lag++) y -= weights[lag] * sound[order + i - 1 - lag];
      sound[order + i] = y;
    }
    return sound.subarray(order);
  },
};

/** An audio compressor. An envelope that rises faster than it falls, and a gain in decibels. */
export const compressor = {
  name: 'compressor',
  tolerance: 1e-4,
  inputs: (draw) => ({ signal: draw.table([96_000], (i) => Math.sin(i / 7) * Math.sin(i / 3000)) }),
  inGyre(gy, { signal }) {
    const trip = (envelope, x) => {
      const level = x.abs();
      const next = envelope.add(level.sub(envelope).mul(gy.where(level.greater(envelope), 0.1, 0.002)));
      const excess = next.add(1e-6).log10().mul(20).add(18).maximum(0);
      return [next, x.mul(gy.pow(10, excess.mul(-0.75 / 20)))];
    };
    return gy.scan(trip, 0, signal)[1];
  },
  byHand({ signal }) {
    const sound = new Float32Array(signal.length);
    let envelope = 0;
    for (let i = 0; i < signal.length; i++) {
      const level = Math.abs(signal[i]);
      envelope += (level - envelope) * (level > envelope ? 0.1 : 0.002);
      const excess = Math.max(20 * Math.log10(envelope + 1e-6) + 18, 0);
      sound[i] = signal[i] * 10 ** (excess * (-0.75 / 20));
    }
    return sound;
  },
};

/** A phase-locked loop that follows a wavering tone. Each trip's cosine waits for the last. */
export const phaseLock = {
  name: 'phase-lock',
  tolerance: 1e-9,
  inputs: (draw) => ({
    signal: draw.table([100_000], (i) => Math.sin(0.3 * i + 20 * Math.sin(i / 2000)), 'float64'),
  }),
  inGyre(gy, { signal }) {
    const trip = ({ phase, pitch }, x) => {
      const error = x.mul(phase.cos());
      const next = pitch.add(error.mul(0.002));
      return [
        {
          phase: phase
            .add(next)
            .add(error.mul(0.1))
            .mod(2 * Math.PI),
          pitch: next,
        },
        next,
      ];
    };
    return gy.scan(trip, { phase: 0, pitch: 0.3 }, signal)[1];
  },
  byHand({ signal }) {
    const pitches = new Float64Array(signal.length);
    let phase = 0;
    let pitch = 0.3;
    for (let i = 0; i < signal.length; i++) {
      const error = signal[i] * Math.cos(phase);
      pitches[i] = pitch += 0.002 * error;
      phase = (phase + pitch + 0.1 * error) % (2 * Math.PI);
    }
    return pitches;
  },
};
