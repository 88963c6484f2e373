// This file is only type-checked: the solvers' types follow the tree of unknowns.
import * as gy from 'gyre';
import type { Tensor } from 'gyre';
import { adam, cg, fixedPoint, gmres, leastSquares, minimize, root, sgd } from 'gyre/solvers';

declare const x: Tensor;

export const answers: Tensor[] = [
  cg((v) => v.mul(2), Float64Array.of(1, 2), { x0: x, tol: x, precondition: (r) => r.div(2) }).x,
  gmres(({ u, s }) => ({ u: u.add(s), s }), { u: x, s: 1 }, { restart: 5 }).x.s,
  fixedPoint(([a, b]) => [b.cos(), a], [0, 0]).x[1],
  root((v) => [v.sum(), v.prod()], x, { maxTrips: 10 }).converged,
  minimize(({ w }) => w.square().sum(), { w: x }).value,
  leastSquares(({ slope }) => ({ fit: x.mul(slope), prior: slope }), { slope: 0 }).x.slope,
];

// @ts-expect-error: the unknown has no such key
minimize(({ v }) => v, { w: x });
// @ts-expect-error: the result must be a tree like the unknown
fixedPoint(({ w }) => w, { w: x });
// @ts-expect-error: only gmres restarts
cg((v) => v, x, { restart: 5 });

const start = { w: x, b: 0 };
const loss = ({ w, b }: { w: Tensor; b: Tensor }) => w.add(b).sum();
const optimizer = adam({ rate: x });
const [params, state] = gy.forLoop(10, (_, [p, s]) => optimizer.step(p, gy.grad(loss)(p), s), [start, optimizer.init(start)]);
export const trained: Tensor[] = [params.b, state.mean.w, sgd().step(start, start, sgd().init(start))[1].velocity.b];
