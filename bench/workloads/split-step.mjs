// A pulse in a nonlinear fibre, by the split-step Fourier method.

export function splitStepTrip(gy, u, drift, gain) {
  return gy.ifft(gy.fft(u.mul(gy.cis(u.abs().square().mul(gain)))).mul(drift));
}

function evolve(gy, { pulse, drift, gain, trips }, options = {}) {
  return gy.forLoop(trips, (_, u) => splitStepTrip(gy, u, drift, gain), pulse, options);
}

function workload(gy, name, program, { points = 1024, trips = 200 }) {
  const wave = { dtype: 'complex64', shape: [null] };
  const types = {
    pulse: wave,
    drift: wave,
    gain: { dtype: 'float32', shape: [] },
    trips: { dtype: 'int32', shape: [] },
  };
  const pulse = new Float32Array(2 * points);
  const drift = new Float32Array(2 * points);
  const [width, step] = [20, 0.005];
  for (let point = 0; point < points; point++) {
    const wavenumber = (2 * Math.PI * (point < points / 2 ? point : point - points)) / width;
    pulse[2 * point] = 1.5 / Math.cosh((point / points - 0.5) * width);
    drift[2 * point] = Math.cos(-0.5 * step * wavenumber ** 2);
    drift[2 * point + 1] = Math.sin(-0.5 * step * wavenumber ** 2);
  }
  const complex = (data) => gy.tensor(data, { dtype: 'complex64' });
  return {
    name,
    run: gy.compile(program, { inputs: types }),
    inputs: { pulse: complex(pulse), drift: complex(drift), gain: step, trips },
    per: trips,
  };
}

export function splitStep(gy, sizes = {}) {
  return workload(gy, 'split-step', (inputs) => evolve(gy, inputs), sizes);
}

/** The gradient, by the first pulse, of how sharply peaked the last one is. */
export function splitStepGradient(gy, { checkpoints, ...sizes } = {}) {
  const gradient = (inputs) => {
    const sharpness = (pulse) => {
      const power = evolve(gy, { ...inputs, pulse }, { checkpoints }).abs().square();
      return power.square().sum();
    };
    return gy.grad(sharpness)(inputs.pulse);
  };
  return workload(gy, 'split-step gradient', gradient, sizes);
}
