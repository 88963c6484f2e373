// The No-U-Turn sampler, on distributions whose moments are known.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';
import { nuts } from 'gyre/solvers';

import { assertClose, assertFails, assertValues, f32, f64, runNatively, typed } from './support.mjs';

await gy.init();

const key = gy.random.key(1);
const normal = (x) => x.square().sum().div(-2);
const CHAINS = 16;

function chains(logDensity, x0, options) {
  const result = gy.vmap((own) => nuts(logDensity, x0, own, options))(gy.random.split(key, CHAINS));
  assertValues(result.converged.all(), true);
  return result;
}

/**
 * `values` has axes for chains and draws first. The scatter of the chains' means gives the standard error, which must be
 * small beside that of the values, so that a chain cannot pass by mixing badly.
 */
function assertMean(values, expected) {
  const means = values.mean({ axis: 1 });
  const error = means.std({ axis: 0, ddof: 1 }).div(Math.sqrt(CHAINS));
  const found = means.mean({ axis: 0 });
  assert.ok(found.sub(expected).abs().less(error.mul(4.5)).all().item(), `${found} ± ${error}, not ${expected}`);
  assert.ok(error.less(values.std({ axis: [0, 1] }).mul(0.04)).all().item(), `a standard error of ${error}`);
}

function assertMoments(values, mean, variance) {
  assertMean(values, mean);
  assertMean(values.sub(mean).square(), variance);
}

test('a correlated Gaussian, as a tree', () => {
  const logDensity = ({ a, rest: [b] }) => normal(a.sub(3)).add(normal(b.sub(a.mul(0.95)).div(Math.sqrt(1 - 0.95 ** 2))));
  const { samples, divergences } = chains(logDensity, { a: 0, rest: [Int32Array.of(0, 0)] });
  const [a, b] = [samples.a, samples.rest[0]];
  assert.deepEqual([a.shape, b.shape], [[CHAINS, 1000], [CHAINS, 1000, 2]]);
  assertMoments(a, 3, 1);
  assertMoments(b, 2.85, 1);
  assertMean(a.sub(3).expandDims(2).mul(b.sub(2.85)), 0.95);
  assertValues(divergences.sum(), 0);
});

test('scales from 1e-6 to 1e6 are learned, after which a draw takes few steps', () => {
  const scales = f64(1e-6, 1e-3, 1, 1e3, 1e6);
  const run = (samples) => nuts((x) => normal(x.div(scales)), gy.ones([5]), key, { samples });
  const [short, long] = [run(1), run(4001)];
  assertClose(long.samples.div(scales).std({ axis: 0 }), [1, 1, 1, 1, 1], 0.06);
  assertClose(long.samples.div(scales).mean({ axis: 0 }), [0, 0, 0, 0, 0], 0.06);
  assert.ok(long.trips.sub(short.trips).item() / 4000 < 10);
});

test('log-gamma, logit-beta and Student’s t, in both precisions', () => {
  const logDensity = ([g, b, t]) =>
    g.mul(2).sub(g.exp()).add(b.mul(2).sub(b.softplus().mul(7))).sub(t.square().div(8).log1p().mul(4.5));
  for (const x0 of [f64(0, 0, 0), f32(0, 0, 0)]) {
    const { samples } = chains(logDensity, x0);
    assert.equal(samples.dtype, x0.dtype);
    assertMoments(samples.get('..., 0').exp(), 2, 2);
    assertMoments(samples.get('..., 1').sigmoid(), 2 / 7, 10 / 392);
    assertMoments(samples.get('..., 2'), 0, 8 / 6);
  }
});

test('the eight schools, against quadrature', () => {
  const [effects, errors] = [f64(28, 8, -3, 7, -1, 1, 18, 12), f64(15, 10, 16, 11, 9, 11, 10, 18)];
  const prior = (mu, logTau) => normal(mu.div(5)).sub(logTau.exp().div(5).square().log1p()).add(logTau);
  const logDensity = ({ mu, logTau, z }) =>
    prior(mu, logTau).add(normal(z)).add(normal(z.mul(logTau.exp()).add(mu).sub(effects).div(errors)));
  const { samples, divergences } = chains(logDensity, { mu: 0, logTau: 0, z: gy.zeros([8]) }, { targetAccept: 0.9 });

  // The schools' own effects integrate out in closed form.
  const marginal = (mu, logTau) => {
    const spreads = gy.hypot(errors, logTau.exp());
    return prior(mu, logTau).add(normal(effects.sub(mu).div(spreads))).sub(spreads.log().sum());
  };
  const [mus, logTaus] = gy.meshgrid([gy.linspace(-20, 30, 100), gy.linspace(-14, 6, 100)]).map((grid) => grid.ravel());
  const weights = gy.vmap(marginal)(mus, logTaus).softmax();
  assertMean(samples.mu, weights.dot(mus));
  assertMean(samples.logTau.exp(), weights.dot(logTaus.exp()));
  assert.ok(divergences.sum().item() < 16, `${divergences} divergences`);
});

test('where the density is zero or NaN, a trajectory diverges and the draws stay right', () => {
  for (const outside of [-Infinity, NaN]) {
    const { samples, divergences } = chains((x) => gy.where(x.greater(0), normal(x), outside), 1);
    assert.ok(samples.min().item() > 0 && divergences.min().item() > 100 && divergences.max().item() < 1000);
    assertMoments(samples, Math.sqrt(2 / Math.PI), 1 - 2 / Math.PI);
  }
});

test('a bad start fails its own lane alone', () => {
  const run = (x0) => nuts((x) => x.log().mul(2).sub(x), x0, key, { warmup: 100, samples: 100 });
  const { samples, converged, trips } = gy.vmap(run)(f64(1, -1, NaN, 0));
  assertValues([converged, trips.get('1:')], [[true, false, false, false], [0, 0, 0]]);
  assertValues(samples.isNaN().all({ axis: 1 }), [false, true, true, true]);
  assert.ok(samples.get(0).min().item() > 0);
});

test('a density that is a point, or has no finite integral, does not converge', () => {
  const densities = [
    (x) => normal(x),
    (x) => gy.where(x.equal(0).all(), 0, -Infinity),
    () => 0,
    (x) => normal(x.get(0)),
    (x) => x.sum(),
    (x) => x.square().sum(),
  ];
  const run = gy.compile((i) => nuts((x) => gy.switchCase(i, densities, x), gy.zeros([2]), key, { warmup: 300, samples: 300 }));
  assert.deepEqual(densities.map((_, i) => run(i).converged.item()), [true, false, false, false, false, false]);
});

test('trips counts leapfrog steps, and any warm-up will do', () => {
  assertValues(nuts(normal, 1, key, { warmup: 30, samples: 70, maxDepth: 1 }).trips, 100);
  for (const warmup of [0, 1, 20]) {
    const { samples, converged } = nuts((x) => normal(x.div(1e-3)), 0, key, { warmup, samples: 4000 });
    assertValues(converged, true);
    assertClose(samples.std().mul(1e3), 1, 0.1);
  }
});

test('saved with an open size, and run natively', (t) => {
  const program = ({ centre, key }) => nuts((x) => normal(x.sub(centre)), gy.zerosLike(centre), key, { samples: 4000 });
  const { samples, converged, divergences } = runNatively(t, program, { centre: f64(1, -2, 3), key }, { centre: typed('float64', null) });
  assertValues([converged, divergences], [true, 0]);
  assertClose(samples.mean({ axis: 0 }).sub([1, -2, 3]), [0, 0, 0], 0.06);
  assertClose(samples.std({ axis: 0 }), [1, 1, 1], 0.06);
});

test('draws are constants to a derivative', () => {
  const shifted = (centre) => nuts((x) => normal(x.sub(centre)), centre, key, { warmup: 10, samples: 10 }).samples.sum().add(centre);
  assertValues(gy.grad(shifted)(2), 1);
});

test('bad arguments are refused by name', () => {
  assertFails(() => nuts(null, 0, key), 'type', /nuts: logDensity/);
  assertFails(() => nuts((x) => x, f64(1, 2), key), 'shape', /nuts: logDensity must give a real scalar/);
  assertFails(() => nuts(() => {}, f64(1, 2), key), 'type', /nuts: logDensity must give a real scalar/);
  assertFails(() => nuts(normal, 0, 7), ['type', 'shape'], /key/);
  assertFails(() => nuts(normal, 0, key, { samples: 0 }), 'value', /nuts: samples/);
  assertFails(() => nuts(normal, 0, key, { maxDepth: 21 }), 'limit', /nuts: maxDepth/);
  assertFails(() => nuts(normal, 0, key, { chains: 4 }), 'value', /no option 'chains'/);
});
