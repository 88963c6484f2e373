// Solves i·∂u/∂t + ½·∂²u/∂x² + g·|u|²·u = 0 by split-step, and fits g by differentiating the solver.
import * as gy from 'gyre';
import { minimize } from 'gyre/solvers';

await gy.init();

const [POINTS, LENGTH] = [256, 40];
const [STEPS, DURATION] = [200, 1];
const [dx, dt] = [LENGTH / POINTS, DURATION / STEPS];

export function evolve(start, g) {
  const k = gy.fftfreq(POINTS, { d: dx }).mul(2 * Math.PI);
  const dispersion = gy.cis(k.square().mul(-dt / 2));
  const halfKick = (u) =>
    u.mul(
      gy.cis(
        u
          .abs()
          .square()
          .mul(g)
          .mul(dt / 2),
      ),
    );
  return gy.forLoop(STEPS, (_, u) => halfKick(gy.ifft(gy.fft(halfKick(u)).mul(dispersion))), start);
}

// The minimiser is a loop around the gradient of a loop, and all of it is one call.
export const fit = gy.compile((start, observed, guess) => {
  const { x, trips } = minimize((g) => evolve(start, g).sub(observed).norm().square().mul(dx), guess);
  return { g: x, trips };
});

/** The equation's exact solution: a pulse that moves at speed 2 and keeps its shape. */
export function soliton(g, time) {
  const x = gy.linspace(-LENGTH / 2, LENGTH / 2, POINTS, { endpoint: false });
  const envelope = gy.div(1 / Math.sqrt(g), gy.cosh(x.sub(2 * time)));
  return envelope.mul(gy.cis(x.mul(2).sub(1.5 * time)));
}

export const { g, trips } = fit(soliton(1.5, 0), soliton(1.5, DURATION), 0.5);
console.log(`From a guess of 0.5, ${trips.item()} trips find g = ${g.item().toFixed(4)}; the truth is 1.5.`);
