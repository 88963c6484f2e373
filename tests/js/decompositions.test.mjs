// Derivatives of decompositions where a factor is not smooth. The conformance table covers the other points.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertClose, assertFails, f64, finiteDifferences, noise } from './support.mjs';

await gy.init();

const randomMatrix = (rows, columns, seed) => gy.tensor(noise(rows * columns, seed)).reshape([rows, columns]);
const diagonal = (...values) => gy.eye(values.length).mul(f64(...values));
const column = (x, index) => x.take(index, { axis: 1 });
const rotation = gy.qr(randomMatrix(3, 3, 5))[0];
const rotated = (a) => rotation.matmul(a).matmul(rotation.transpose());

/** Holds both modes against finite differences at the matrix `at`. */
function checkAt(loss, at, tolerance = 1e-7) {
  const flat = (x) => loss(x.reshape(at.shape));
  const compiled = gy.compile(flat);
  const expected = finiteDifferences((x) => compiled(x).item(), at.data);
  assertClose(gy.grad(flat)(at.data), expected, tolerance);
  const direction = noise(expected.length, 9);
  const slope = expected.reduce((sum, entry, index) => sum + entry * direction[index], 0);
  assertClose(gy.jvp(flat, [at.data], [direction])[1], slope, tolerance);
}

const VALUES = {
  eigvalsh: (a) => gy.eigvalsh(a),
  eigh: (a) => gy.eigh(a)[0],
  svdvals: (a) => gy.svdvals(a),
  svd: (a) => gy.svd(a)[1],
  eigvals: (a) => gy.eigvals(a),
  eig: (a) => gy.eig(a)[0],
};

for (const [name, valuesOf] of Object.entries(VALUES)) {
  const loss = (a) => valuesOf(a).exp().sum().real();

  test(`a symmetric function of ${name}'s values has a derivative where they are equal`, () => {
    for (const at of [gy.eye(3), rotated(diagonal(2, 2, 0.5)), gy.eye(10)]) checkAt(loss, at);
    checkAt((a) => loss(a.mul(gy.complex(0.6, 0.8)).add(gy.eye(3))), gy.zeros([3, 3]));
  });

  test(`so it has in a loop and under vmap, for ${name}`, () => {
    const inLoop = (a) => gy.forLoop(2, (_, [m, sum]) => [m.mul(0.5), sum.add(loss(m))], [a, 0])[1];
    checkAt(inLoop, gy.eye(3));
    checkAt((a) => gy.vmap((scale) => loss(a.mul(scale)))(f64(1, 0.5)).sum(), gy.eye(3));
  });
}

test('singular values have a derivative for any shape and rank', () => {
  for (const at of [gy.eye(4, 2), gy.eye(2, 4), gy.ones([3, 2]), gy.zeros([2, 3])]) {
    for (const fullMatrices of [false, true]) checkAt((a) => gy.svd(a, { fullMatrices })[1].square().sum(), at);
  }
});

test('a vector has a derivative though the values of others are equal', () => {
  const at = rotated(diagonal(3, 1, 1));
  checkAt((a) => column(gy.eigh(a)[1], 2).dot(f64(1, 2, 3)), diagonal(1, 1, 3));
  checkAt((a) => column(gy.svd(a)[0], 0).dot(f64(1, 2, 3)), at);
});

test('the span of the last columns of a complete basis has a derivative where they themselves jump', () => {
  const weights = randomMatrix(4, 4, 3);
  for (const basisOf of [(a) => gy.qr(a, { mode: 'complete' })[0], (a) => gy.svd(a, { fullMatrices: true })[0]]) {
    checkAt((a) => {
      const rest = basisOf(a).take(Int32Array.of(2, 3), { axis: 1 });
      return rest.matmul(rest.transpose()).mul(weights).sum();
    }, gy.eye(4, 2));
  }
});

test('the covariance of a pure tone has two equal eigenvalues, far above its entries', () => {
  for (const [size, period] of [[68, 4], [144, 4], [160, 8], [48, 6], [132, 4], [136, 8]]) {
    for (const [dtype, tolerance] of [['float64', 1e-11], ['float32', 1e-4]]) {
      const times = gy.arange(size);
      const a = times.get(':, None').sub(times).mul((2 * Math.PI) / period).cos().astype(dtype);
      const [w, v] = gy.eigh(a);
      const expected = gy.zeros([size]).set('-2:', size / 2);
      for (const values of [w, gy.eigvalsh(a)]) assertClose(values, expected, tolerance);
      assertClose(v.mul(w).matmul(v.transpose()), a, tolerance);
      assertClose(v.matmul(v.transpose()), gy.eye(size), tolerance);
    }
  }
});

test('a chain whose links are graded down to underflow has eigenvectors', () => {
  for (const size of [16, 32, 64]) {
    const places = gy.arange(size).div(size);
    for (const depth of [places, places.neg().add(1), places.mul(2).sub(1).abs().neg().add(1)]) {
      const links = gy.diag(gy.pow(10, depth.mul(-300)).get(':-1'), { k: 1 });
      const a = links.add(links.transpose());
      const [w, v] = gy.eigh(a.div(a.max()));
      assertClose(v.mul(w).matmul(v.transpose()), a.div(a.max()));
      assertClose(v.matmul(v.transpose()), gy.eye(size));
    }
  }
});

test('lstsq has a gradient at any scale', () => {
  const [a, b] = [randomMatrix(4, 2, 1), gy.tensor(noise(4, 2))];
  const gradientAt = (scale) => gy.grad((m) => gy.lstsq(m.mul(scale), b.mul(scale)).sum())(a);
  for (const scale of [1e-140, 1e140]) assertClose(gradientAt(scale), gradientAt(1));
});

test('lstsq keeps a small singular value of many rows in float32', () => {
  const t = gy.linspace(1000, 1100, 100_000, { dtype: 'float32' });
  const fitted = gy.lstsq(gy.stack([t, gy.ones(t.shape, { dtype: 'float32' })], { axis: 1 }), t.mul(2).sub(2000));
  assertClose(fitted, [2, -2000], 1e-6);
});

test('lstsq and pinv of a matrix that is not finite are NaN', () => {
  const a = f64(1, 2, Infinity, 4).reshape([2, 2]);
  for (const result of [gy.pinv(a), gy.lstsq(a, f64(1, 0))]) assert.ok(result.data.every(Number.isNaN));
});

test('a derivative through the vectors of eig is an error', () => {
  const a = randomMatrix(3, 3, 4);
  const ofVectors = (x) => gy.eig(x)[1].abs().sum();
  const message = /^eig: only the eigenvalues have a derivative/;
  assertFails(() => gy.grad(ofVectors)(a).data, 'value', message);
  assertFails(() => gy.jvp(ofVectors, [a], [a])[1].data, 'value', message);
  assertFails(() => gy.vmap(gy.grad(ofVectors))(gy.stack([a, a])).data, 'value', message);
  const weighted = (x) => gy.eig(x)[0].sum().real().mul(gy.stopGradient(ofVectors(x)));
  assertClose(gy.grad(weighted)(a), gy.eye(3).mul(ofVectors(a)));
});
