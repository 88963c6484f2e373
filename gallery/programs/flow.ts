import * as gy from 'gyre';

export const [HEIGHT, WIDTH] = [192, 288];
const float32 = { dtype: 'float32' } as const;

/** Navier-Stokes on a torus, by the pseudo-spectral method. */
export function simulate(vorticity: gy.Variable) {
  const run = (steps: gy.Tensor, viscosity: gy.Tensor) => {
    const d = 1 / (2 * Math.PI);
    const kx = gy.rfftfreq(WIDTH, { d, ...float32 });
    const ky = gy.fftfreq(HEIGHT, { d, ...float32 }).expandDims(1);
    const [dx, dy] = [gy.complex(0, kx), gy.complex(0, ky)];
    const k2 = kx.square().add(ky.square());
    const stream = gy.where(k2.greater(0), gy.div(1, k2), 0);
    // The finest scales would alias, so they are faded out.
    const filter = k2.div(5.5).pow(8).neg().exp();

    const motion = (w: gy.Tensor) => {
      const u = gy.irfft2(w.mul(stream).mul(dy));
      const v = gy.irfft2(w.mul(stream).mul(dx).neg());
      const carried = u
        .mul(gy.irfft2(w.mul(dx)))
        .add(v.mul(gy.irfft2(w.mul(dy))));
      return {
        rate: gy.rfft2(carried).neg(),
        speed: u.square().add(v.square()).max().sqrt(),
      };
    };

    // Three Runge-Kutta stages, as long as the speed allows.
    const end = gy.forLoop(
      steps,
      (_, { w, time }) => {
        const { rate, speed } = motion(w);
        const dt = gy.div(0.75, speed.maximum(0.01));
        const third = w.add(rate.mul(dt.div(3)));
        const half = w.add(motion(third).rate.mul(dt.div(2)));
        const whole = w.add(motion(half).rate.mul(dt));
        const decay = k2.mul(viscosity.mul(dt).neg()).exp();
        return { w: whole.mul(decay.mul(filter)), time: time.add(dt) };
      },
      { w: gy.rfft2(vorticity), time: 0 },
    );
    vorticity.assign(gy.irfft2(end.w));
    return { vorticity: vorticity.read(), time: end.time };
  };

  return gy.compile((inputs) => run(inputs.steps, inputs.viscosity), {
    inputs: {
      steps: { dtype: 'int32', shape: [] },
      viscosity: { dtype: 'float32', shape: [] },
    },
  });
}
