// Hamiltonian Monte Carlo. The sampler is handed a finished tensor, not a function: it moves the variable
// behind that tensor, and `recompute` gives the density and its gradient at each new place.
import * as gy from 'gyre';

await gy.init();

function sample(logDensity, position, key, { draws, leaps, step }) {
  const force = gy.gradients(logDensity, position);
  const energy = (momentum) => momentum.square().sum().div(2).sub(gy.recompute(logDensity));
  const halfKick = (momentum) => momentum.add(gy.recompute(force).mul(step / 2));
  const leapfrog = (_, momentum) => {
    const halfway = halfKick(momentum);
    position.assignAdd(halfway.mul(step));
    return halfKick(halfway);
  };

  const draw = (_, drawKey) => {
    const [momentumKey, chanceKey] = gy.random.split(drawKey);
    const [start, momentum] = [position.read(), gy.random.normal(momentumKey, position.shape)];
    const before = energy(momentum);
    const after = energy(gy.forLoop(leaps, leapfrog, momentum));
    const accepted = gy.random.uniform(chanceKey).log().less(before.sub(after));
    position.assign(gy.where(accepted, position, start));
    return [null, { samples: position.read(), accepted }];
  };
  return gy.scan(draw, null, gy.random.split(key, draws))[1];
}

// The model: a straight line through points with noise of 0.5, and a standard normal prior on it.
export const xs = [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5];
export const ys = [1.2, 1.1, 2.3, 2.0, 2.9, 2.6, 3.7, 3.8];
const line = gy.variable([0, 0], { name: 'line' });

const infer = gy.compile((key) => {
  const [intercept, slope] = line.read();
  const errors = slope.mul(xs).add(intercept).sub(ys).div(0.5);
  const logDensity = errors.square().sum().add(line.square().sum()).div(-2);
  return sample(logDensity, line, key, { draws: 20_000, leaps: 7, step: 0.08 });
});

export const { samples, accepted } = infer(gy.random.key(1));

console.log(
  `${(100 * accepted.astype('float64').mean().item()).toFixed(0)}% of the proposals were accepted.`,
);
const [intercepts, slopes] = samples.transpose();
for (const [name, values] of Object.entries({ intercept: intercepts, slope: slopes })) {
  const spread = values.sub(values.mean()).square().mean().sqrt();
  console.log(`${name}: ${values.mean().item().toFixed(2)} ± ${spread.item().toFixed(2)}`);
}
