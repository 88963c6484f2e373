// Fits a model of predators and prey to noisy counts. The error bars come twice: from the Jacobian at the best fit,
// and from draws of the posterior. Both differentiate through the ODE solver.
import * as gy from 'gyre';
import { leastSquares, nuts, odeint } from 'gyre/solvers';

await gy.init();

export const NOISE = 0.1;
export const times = gy.linspace(0, 20, 40);

function logCounts({ birth, hunting, death, feeding }) {
  const slope = (t, [prey, predators]) =>
    gy.stack([prey.mul(birth.sub(hunting.mul(predators))), predators.mul(feeding.mul(prey).sub(death))]);
  return odeint(slope, Float64Array.of(10, 5), times).ys.log();
}

export const truth = { birth: 1.1, hunting: 0.4, death: 0.4, feeding: 0.1 };
export const observed = gy.compile(logCounts)(truth).add(gy.random.normal(gy.random.key(0), [40, 2]).mul(NOISE));

const infer = gy.compile((guess, key) => {
  const residuals = (rates) => logCounts(rates).sub(observed).div(NOISE).ravel();
  const { x: best, converged } = leastSquares(residuals, guess);
  gy.assert(converged, 'the fit has not converged');

  const [vector, unravel] = gy.tree.ravel(best);
  const jacobian = gy.jacfwd((rates) => residuals(unravel(rates)))(vector);
  const errors = unravel(gy.inv(jacobian.transpose().matmul(jacobian)).diagonal().sqrt());

  const { samples } = nuts((rates) => residuals(rates).square().sum().div(-2), best, key, { warmup: 200, samples: 300 });
  return { best, errors, samples };
});

export const { best, errors, samples } = infer({ birth: 1, hunting: 0.5, death: 0.5, feeding: 0.12 }, gy.random.key(1));

const bar = (value, error) => `${value.item().toFixed(3)} ± ${error.item().toFixed(3)}`;
for (const [name, draws] of Object.entries(samples))
  console.log(`${name}: fitted ${bar(best[name], errors[name])}, drawn ${bar(draws.mean(), draws.std())}; the truth is ${truth[name]}.`);
