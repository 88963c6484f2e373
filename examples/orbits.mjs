// An adaptive Runge-Kutta solver, written for one orbit and batched over a thousand. Narrow orbits take many
// more steps than round ones, and each leaves the loop as soon as it is done.
import * as gy from 'gyre';

await gy.init();

/** Bogacki and Shampine's third-order step, and an estimate of its error. */
function attempt(slope, y, dt) {
  const combine = (...terms) => dt.mul(terms.map(([weight, k]) => k.mul(weight)).reduce((a, b) => a.add(b)));
  const k1 = slope(y);
  const k2 = slope(y.add(combine([1 / 2, k1])));
  const k3 = slope(y.add(combine([3 / 4, k2])));
  const next = y.add(combine([2 / 9, k1], [1 / 3, k2], [4 / 9, k3]));
  return { next, error: combine([-5 / 72, k1], [1 / 12, k2], [1 / 9, k3], [-1 / 8, slope(next)]).norm() };
}

function solve(slope, start, duration, tolerance) {
  return gy.whileLoop(
    ({ left }) => left.greater(0),
    ({ y, left, dt, steps }) => {
      const taken = dt.minimum(left);
      const { next, error } = attempt(slope, y, taken);
      const isGood = error.lessEqual(tolerance);
      const growth = gy.mul(0.9, gy.div(tolerance, error).pow(1 / 3));
      return {
        y: gy.where(isGood, next, y),
        left: gy.where(isGood, left.sub(taken), left),
        dt: taken.mul(growth.clip(0.2, 5)),
        steps: steps.add(1),
      };
    },
    { y: start, left: duration, dt: 0.01, steps: 0 },
    { maxTrips: 100_000 },
  );
}

// Place and velocity are complex numbers. Each orbit starts at its farthest point, and has a period of 2π.
function orbit(eccentricity, duration) {
  const gravity = ([place, velocity]) => gy.stack([velocity, place.div(place.abs().pow(3)).neg()]);
  const far = eccentricity.add(1);
  const start = gy.stack([gy.complex(far, 0), gy.complex(0, gy.sub(1, eccentricity).div(far).sqrt())]);
  const { y, steps } = solve(gravity, start, duration, 1e-8);
  return { place: y.take(0), steps };
}

export const orbits = gy.compile(gy.vmap(orbit, { inAxes: [0, null] }));

export const eccentricities = gy.linspace(0, 0.99, 1000);
export const { place, steps } = orbits(eccentricities, 2 * Math.PI);

const gap = place.sub(eccentricities.add(1)).abs().max().item();
console.log(`The orbits took from ${steps.min().item()} to ${steps.max().item()} steps.`);
console.log(`After one period, all are within ${gap.toExponential(1)} of where they began.`);
