// An adaptive Runge-Kutta solver, called for one orbit and batched over a thousand. Narrow orbits take many
// more steps than round ones, and each leaves the loop as soon as it is done.
import * as gy from 'gyre';
import { odeint } from 'gyre/solvers';

await gy.init();

// Place and velocity are complex numbers. Each orbit starts at its farthest point, and has a period of 2π.
function orbit(eccentricity, duration) {
  const gravity = (t, [place, velocity]) => [velocity, place.div(place.abs().pow(3)).neg()];
  const far = eccentricity.add(1);
  const start = [gy.complex(far, 0), gy.complex(0, gy.sub(1, eccentricity).div(far).sqrt())];
  const { ys, trips } = odeint(gravity, start, gy.stack([0, duration]), { rtol: 1e-9, atol: 1e-9 });
  return { place: ys[0].get(-1), steps: trips };
}

export const orbits = gy.compile(gy.vmap(orbit, { inAxes: [0, null] }));

export const eccentricities = gy.linspace(0, 0.99, 1000);
export const { place, steps } = orbits(eccentricities, 2 * Math.PI);

const gap = place.sub(eccentricities.add(1)).abs().max().item();
console.log(`The orbits took from ${steps.min().item()} to ${steps.max().item()} steps.`);
console.log(`After one period, all are within ${gap.toExponential(1)} of where they began.`);
