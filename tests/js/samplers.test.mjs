// Each sampler against its distribution, as SciPy gives that in tests/conformance/distributions.json.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import * as gy from 'gyre';
import { assertClose, assertValues, f64, root } from './support.mjs';

await gy.init();

const { laws, chiSquaredLimits, gammaSlopes } = JSON.parse(readFileSync(join(root, 'tests/conformance/distributions.json'), 'utf8'));
const DRAWS = 200_000;
const key = gy.random.key(2026);
const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** Neighbouring cells are joined until each expects enough. A true sampler fails once in a million. */
function assertCounts(counts, chances) {
  const draws = total(counts);
  const cells = [[0, 0]];
  chances.forEach((chance, cell) => {
    assert.ok(chance > 0 || counts[cell] === 0, `cell ${cell} is impossible, but has ${counts[cell]}`);
    if (cells.at(-1)[1] >= 15 && total(chances.slice(cell)) * draws >= 15) cells.push([0, 0]);
    cells.at(-1)[0] += counts[cell];
    cells.at(-1)[1] += chance * draws;
  });
  const statistic = total(cells.map(([seen, expected]) => (seen - expected) ** 2 / expected));
  assert.ok(statistic < chiSquaredLimits[cells.length - 2], `χ² is ${statistic} for ${cells.length} cells`);
}

function countsOf(values, cellCount, cellOf = (value) => value) {
  const counts = new Array(cellCount).fill(0);
  for (const value of values) counts[cellOf(value)]++;
  assert.equal(total(counts.slice(0, cellCount)), values.length);
  return counts;
}

function assertLaw(sample, { edges, below }) {
  const bounds = [...edges, Infinity];
  const counts = countsOf(sample.data, bounds.length, (value) => bounds.findIndex((edge) => value <= edge));
  assertCounts(counts, [...below, 1].map((chance, cell) => chance - (below[cell - 1] ?? 0)));
}

/** One draw from each of many keys. */
const byLanes = (draw) => gy.vmap(draw)(gy.random.split(key, DRAWS));

describe('a sampler has its law', () => {
  for (const law of laws) {
    const { name, parameters, dtype } = law;
    test(`${name}(${parameters}) in ${dtype}`, () => {
      const given = parameters.map((value) => gy.tensor(value, { dtype }));
      const draw = (own, shape) => gy.random[name](own, ...given, shape, name === 'exponential' ? { dtype } : {});
      assertLaw(draw(key, [DRAWS]), law);
      assertLaw(byLanes((own) => draw(own, [])), law);
    });
  }

  for (const name of ['gamma', 'poisson']) {
    test(`${name}, with a parameter for each lane`, () => {
      const own = laws.filter((law) => law.name === name && law.dtype === 'float64');
      const parameters = Float64Array.from(own, (law) => law.parameters[0]);
      const samples = gy.vmap((each, value) => gy.random[name](each, value, [DRAWS / 4]))(gy.random.split(key, own.length), parameters);
      [...samples].forEach((sample, lane) => assertLaw(sample, own[lane]));
    });
  }

  test('but not that of a parameter a fiftieth away', () => {
    const law = laws.find(({ name, parameters }) => name === 'gamma' && parameters[0] === 2.5);
    assert.throws(() => assertLaw(gy.random.gamma(key, 2.55, [DRAWS]), law), /χ²/);
  });
});

describe('draws among choices', () => {
  const chances = [0, 0.5, 0.0002, 0, 0.2998, 0.2, 0];

  test('follow their weights', () => {
    const logits = gy.log(chances).add(1000).astype('float32');
    const rounded = logits.astype('float64').softmax().toArray();
    assertCounts(countsOf(gy.random.categorical(key, logits, [DRAWS]).data, 7), rounded);
    assertCounts(countsOf(byLanes((own) => gy.random.categorical(own, logits)).data, 7), rounded);
    assertCounts(countsOf(gy.random.choice(key, 7, [DRAWS], { p: gy.mul(chances, 1e-300) }).data, 7), chances);
    assertCounts(countsOf(gy.random.choice(key, 5, [DRAWS]).data, 5), new Array(5).fill(0.2));
  });

  test('without replacement follow what is left', () => {
    const pairs = byLanes((own) => gy.random.choice(own, 7, [2], { replace: false, p: chances })).matmul(Int32Array.of(7, 1));
    const expected = chances.flatMap((first, i) => chances.map((second, j) => (i === j ? 0 : (first * second) / (1 - first))));
    assertCounts(countsOf(pairs.data, 49), expected);
  });

  test('give every order alike', () => {
    const isOrder = (code) => new Set([0, 2, 4, 6].map((shift) => (code >> shift) & 3)).size === 4;
    const expected = Array.from({ length: 256 }, (_, code) => (isOrder(code) ? 1 / 24 : 0));
    const rows = gy.arange(4).broadcastTo([DRAWS, 4]);
    for (const orders of [byLanes((own) => gy.random.permutation(own, 4)), gy.random.permutation(key, rows, { axis: 1, independent: true })])
      assertCounts(countsOf(orders.matmul(Int32Array.of(1, 4, 16, 64)).data, 256), expected);
  });
});

test('a float32 chance may be finer than a float32 uniform number', () => {
  const draws = 2 ** 22;
  const hits = gy.compile((p) => gy.forLoop(40, (i, sum) => sum.add(gy.random.bernoulli(gy.random.foldIn(key, i), p, [draws]).sum()), 0));
  // The uniform number is 0 about twenty times here.
  assertValues(hits(gy.tensor(1e-12, { dtype: 'float32' })), 0);
});

test('a multivariate normal has the law of its Mahalanobis distance, by every method', () => {
  const mean = f64(1, -2);
  const cov = gy.tensor([[4, 1.9], [1.9, 1]]);
  const inverse = gy.tensor([[1, -1.9], [-1.9, 4]]).div(0.39);
  const halfDistance = (x) => x.sub(mean).matmul(inverse).mul(x.sub(mean)).sum({ axis: 1 }).div(2);
  const law = laws.find(({ name, dtype }) => name === 'exponential' && dtype === 'float64');
  for (const method of ['cholesky', 'eigh', 'svd']) {
    assertLaw(halfDistance(gy.random.multivariateNormal(key, mean, cov, [DRAWS], { method })), law);
    assertLaw(halfDistance(byLanes((own) => gy.random.multivariateNormal(own, mean, cov, [], { method }))), law);
  }
  const line = gy.random.multivariateNormal(key, [0, 0, 0], gy.outer([1, 2, 3], [1, 2, 3]), [5], { method: 'eigh' });
  assertClose(line, gy.outer(line.get(':, 0'), [1, 2, 3]), 1e-6);
});

test('beta numbers of subnormal parameters are 0 or 1, by their ratio', () => {
  assertClose(gy.random.beta(key, 1e-310, 3e-310, [DRAWS]).mean(), 0.25, 0.01);
});

describe('derivatives by a shape parameter', () => {
  test("are JAX's", () => {
    const draw = (a) => gy.random.gamma(Uint32Array.from(gammaSlopes.key), a);
    const shapes = gy.tensor(gammaSlopes.shapes);
    const ones = gy.onesLike(shapes);
    assertClose(gy.grad((a) => draw(a).sum())(shapes).div(gammaSlopes.slopes), ones, 1e-9);
    assertClose(gy.jvp(draw, [shapes], [ones])[1].div(gammaSlopes.slopes), ones, 1e-9);
  });

  test('give those of the moments, to second order', () => {
    const squares = (a) => gy.random.gamma(key, a, [DRAWS]).square().mean();
    for (const a of [0.3, 4, 1e6, 1e15]) assertClose(gy.grad(squares)(a).div(2 * a + 1), 1, 0.03);
    for (const a of [0.3, 4]) assertClose(gy.grad(gy.grad(squares))(a), 2, 0.03);
    const share = (a, b) => gy.random.beta(key, a, b, [DRAWS]).mean();
    assertClose(gy.grad(share, { argnums: [0, 1] })(gy.tensor(0.5, { dtype: 'float32' }), 1.5), [0.375, -0.125], 0.003);
  });
});
