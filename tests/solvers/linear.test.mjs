// cg and gmres.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import * as gy from 'gyre';
import { cg, gmres } from 'gyre/solvers';

import { laplacian, neighbours } from './problems.mjs';
import { assertClose, assertFails, assertValues, f64, noise } from './support.mjs';

const times = (matrix) => (x) => gy.matmul(matrix, x);
const random = (shape, seed) => gy.tensor(noise(shape.reduce((a, b) => a * b), seed), { shape });
const randomComplex = (shape, seed) => gy.complex(random(shape, seed), random(shape, seed + 100));
const relativeResidual = (matvec, x, b) => matvec(x).sub(b).norm().div(b.norm()).item();

for (const [name, solve] of Object.entries({ cg, gmres })) {
  describe(name, () => {
    test("Poisson's equation has a parabola for its answer", () => {
      const i = gy.arange(1, 61);
      const { x, converged } = solve(laplacian, gy.full([60], 2));
      assertValues(converged, true);
      assertClose(x, i.mul(gy.sub(61, i)), 1e-8);
    });

    test('a complex system, and its gradients, agree with a dense solve', () => {
      const root = randomComplex([6, 6], 1);
      const matrix = (name === 'cg' ? root.matmul(root.conj().transpose()) : root).add(gy.eye(6).mul(2));
      const iterative = (a, b) => solve(times(a), b, { tol: 1e-13, precondition: (r) => r.div(a.diagonal()) }).x;
      const gradients = (method, b) => gy.valueAndGrad((a, y) => method(a, y).abs().pow(3).sum(), { argnums: [0, 1] })(matrix, b);
      for (const b of [randomComplex([6], 2), random([6], 3)]) assertClose(gradients(iterative, b), gradients(gy.solve, b), 1e-10);
    });

    test('the unknown may be a tree', () => {
      const matvec = ({ u, s }) => ({ s: s.mul(4).add(u.sum()), u: u.mul(2).add(s) });
      assertClose(solve(matvec, { u: Float64Array.of(3, 5), s: 7 }).x, { u: [1, 2], s: 1 }, 1e-9);
    });

    test('a preconditioner saves trips', () => {
      const weights = gy.linspace(0, 8, 50).exp();
      const matvec = (x) => x.mul(weights).add(laplacian(x));
      const [plain, helped] = [undefined, (r) => r.div(weights.add(2))].map((precondition) => solve(matvec, gy.ones([50]), { precondition }));
      assertClose(helped.x, plain.x, 1e-7);
      assert.ok(helped.trips.item() * 3 < plain.trips.item());
    });

    test('the right-hand side may be zero, huge or tiny', () => {
      const run = gy.compile((b) => solve(times([[2, 1], [1, 3]]), b, { x0: b }));
      assertValues(solve(laplacian, f64(0, 0), { x0: f64(1, 2) }), { x: [0, 0], converged: true, trips: 0 });
      for (const scale of [1e-200, 1e200]) assertClose(run(f64(3, 4).mul(scale)).x.div(scale), [1, 1], 1e-9);
    });

    test('a system with no answer does not converge, and soon ends', () => {
      const matrices = gy.tensor([[[1, 1], [1, 1]], [[0, 0], [0, 0]], [[1, NaN], [NaN, 1]], [[Infinity, 0], [0, 1]]]);
      const { converged, trips } = gy.vmap((a) => solve(times(a), f64(1, 2)))(matrices);
      assertValues(converged, [false, false, false, false]);
      assert.ok(trips.max().item() < 100);
      assertValues(solve((x) => x.mul(2).sub(x.roll(1)).sub(x.roll(-1)), gy.linspace(1, 2, 50)).converged, false);
    });

    test('success is that of the true residual, which rounding keeps above the recurrence', () => {
      const b = gy.linspace(0, 1, 40).exp().astype('float32');
      const run = gy.compile((tol) => solve(laplacian, b, { tol }));
      assertValues([run(1e-3).converged, run(1e-9).converged], [true, false]);
      assert.ok(relativeResidual(laplacian, run(1e-3).x, b) <= 1e-3);
      assert.ok(relativeResidual(laplacian, run(1e-9).x, b) <= 1e-4);
    });

    test("a derivative is NaN if its own solve fails, though the caller's has converged", () => {
      const short = (b) => solve(times([[2, 0], [0, 4]]), b, { maxTrips: 1 });
      const eigenvector = f64(2, 0);
      assertValues(short(eigenvector), { x: [1, 0], converged: true, trips: 1 });
      assertValues(gy.grad((b) => short(b).x.sum())(eigenvector), [NaN, NaN]);
      assertValues(gy.jvp((b) => short(b).x, [eigenvector], [f64(1, 1)])[1], [NaN, NaN]);
    });

    test('it can be transposed, and so serves as a tangentSolve', () => {
      const tangentSolve = (g, y) => solve(g, y).x;
      const roots = (c) => gy.customRoot((x) => x.square().sub(c), c, () => c.sqrt(), { tangentSolve }).sum();
      assertClose(gy.hessian(roots)(f64(4, 1)), [[-1 / 32, 0], [0, -1 / 4]], 1e-9);
    });
  });
}

test('cg takes a negative definite matrix, and leaves an indefinite one to gmres', () => {
  assertClose(cg((x) => laplacian(x).neg(), f64(1, 1)).x, [-1, -1]);
  const indefinite = times([[1, 0], [0, -2]]);
  assertValues(cg(indefinite, f64(1, 1)).converged, false);
  assertClose(gmres(indefinite, f64(1, 1)).x, [1, -0.5]);
});

test('gmres solves convection and diffusion across restarts', () => {
  const matvec = (x) => laplacian(x).add(x).sub(neighbours(x)[0]);
  const b = gy.linspace(0, 3, 80).cos();
  for (const restart of [3, 1000]) assert.ok(relativeResidual(matvec, gmres(matvec, b, { restart, tol: 1e-12 }).x, b) <= 1e-12);
});

test('gmres ends when restarts make no progress', () => {
  const shift = (restart) => gmres((x) => x.roll(1), gy.eye(8).take(0), { restart });
  assertValues([shift(7).converged, shift(7).trips, shift(8).converged], [false, 7, true]);
  assertFails(() => shift(0), 'value', /^gmres: restart must be a whole number from 1/);
});
