// Conjugate gradients and GMRES on vectors, real or complex, with no care for derivatives.
import * as gy from '../index.js';
import { allOf, type Goal } from './progress.js';
import { epsilonOf, lengthUpTo, type VectorFunction } from './unknowns.js';

/**
 * One cycle of a method. From zero, it solves for a `b` of norm 1 until its own estimate of the residual is `target`,
 * in at most `budget` trips. `isSound` is false if the matrix does not suit the method.
 */
export type Method = (
  matvec: VectorFunction,
  b: gy.Tensor,
  target: gy.Tensor,
  budget: gy.Tensor,
) => { x: gy.Tensor; trips: gy.Tensor; isSound: gy.Tensor | boolean };

const noTrips = (): gy.Tensor => gy.astype(0, 'int32');

/**
 * The matrix may be positive or negative definite. Curvature of both signs, or a residual that blows up, ends the
 * cycle.
 */
export function conjugateGradients(precondition: VectorFunction = (r) => r): Method {
  return (matvec, b, target, budget) =>
    gy.whileLoop(
      ({ r, trips, isSound }) => {
        const square = r.vdot(r).real();
        return allOf(isSound, trips.less(budget), square.greater(target.square()), square.less(epsilonOf(b) ** -2));
      },
      (before) => {
        const z = precondition(before.r);
        const rz = before.r.vdot(z).real();
        const p = z.add(before.p.mul(rz.div(before.rz)));
        const image = matvec(p);
        const length = rz.div(p.vdot(image).real());
        const isSound = length.isFinite().logicalAnd(length.sign().mul(before.length).greaterEqual(0));
        const x = before.x.add(p.mul(gy.where(isSound, length, 0)));
        return { x, r: before.r.sub(image.mul(length)), p, rz, length, trips: before.trips.add(1), isSound };
      },
      { x: gy.zerosLike(b), r: b, p: gy.zerosLike(b), rz: 1, length: 0, trips: noTrips(), isSound: true },
    );
}

/**
 * Flexible GMRES (Saad, 1993): the preconditioner acts on the right, so the residual that is minimised is the true one.
 * Givens rotations, gathered in `rotation`, keep the Hessenberg matrix a `triangle`.
 */
export function minimalResiduals(restart: number, precondition?: VectorFunction): Method {
  return (matvec, b, target, budget) => {
    const { dtype } = b;
    const most = lengthUpTo(b, restart);
    const rows = gy.zeros([most, b.size], { dtype });
    const places = gy.arange(gy.add(most, 1));
    const end = gy.whileLoop(
      ({ j, rotation }) => allOf(j.less(most), j.less(budget), rotation.get([j, 0]).abs().greater(target)),
      ({ j, v, ...before }) => {
        const basis = before.basis.update(j, v);
        const z = precondition?.(v) ?? v;
        const [w, overlaps] = gy.forLoop(
          j.add(1),
          (i, [w, overlaps]) => {
            const overlap = basis.take(i).vdot(w);
            return [w.sub(basis.take(i).mul(overlap)), overlaps.update(i, overlap)];
          },
          [matvec(z), gy.zeros(places.shape, { dtype })],
        );
        const [column, rest] = [before.rotation.matmul(overlaps), w.norm()];
        const diagonal = gy.hypot(column.take(j).abs(), rest);
        const [cos, sin] = [column.take(j).div(diagonal), rest.div(diagonal)];
        const [upper, lower] = [before.rotation.take(j), places.equal(j.add(1)).astype(dtype)];
        return {
          j: j.add(1),
          v: w.div(rest),
          basis,
          directions: before.directions?.update(j, z),
          triangle: before.triangle.update(j, column.update(j, diagonal).slice(0, -1), { axis: 1 }),
          rotation: before.rotation
            .update(j, upper.mul(cos.conj()).add(lower.mul(sin)))
            .update(j.add(1), lower.mul(cos).sub(upper.mul(sin))),
        };
      },
      {
        j: noTrips(),
        v: b,
        basis: rows,
        directions: precondition && rows,
        triangle: gy.eye(most, { dtype }),
        rotation: gy.eye(places.size, { dtype }),
      },
    );
    const projection = gy.where(places.less(end.j), end.rotation.get(':, 0'), 0).slice(0, -1);
    return {
      x: gy.solveTriangular(end.triangle, projection).matmul(end.directions ?? end.basis),
      trips: end.j,
      isSound: true,
    };
  };
}

/** The default of `maxTrips`. In exact arithmetic, conjugate gradients need a trip for each unknown at most. */
export const linearTrips = (b: gy.Tensor): gy.Tensor =>
  gy
    .astype(b.size, 'float32')
    .mul(10)
    .add(10_000)
    .minimum(2 ** 30);

/**
 * Runs cycles of a method on the true residual, for as long as that falls. `x` stays finite, and is exactly zero if `b`
 * is.
 */
export function solveInCycles(method: Method, matvec: VectorFunction, b: gy.Tensor, goal: Goal, x0?: gy.Tensor) {
  const scale = b.norm();
  const target = goal.aim.mul(scale);
  const start = x0 && gy.where(scale.equal(0), 0, x0);
  const r = start ? b.sub(matvec(start)) : b;
  const { x, size, trips } = gy.whileLoop(
    ({ size, trips, isFalling }) => allOf(isFalling, size.greater(target), trips.less(goal.maxTrips)),
    (before) => {
      const budget = gy.sub(goal.maxTrips, before.trips);
      const cycle = method(matvec, before.r.div(before.size), target.div(before.size).maximum(epsilonOf(b)), budget);
      const x = before.x.add(cycle.x.mul(before.size));
      const r = b.sub(matvec(x));
      const [size, trips] = [r.norm(), before.trips.add(cycle.trips)];
      // Conjugate gradients that are cut short have come nearer to the answer, even if the residual has grown.
      const isBetter = size.less(gy.where(cycle.trips.less(budget), before.size, Infinity));
      const isFalling = size.less(before.size.mul(1 - 1e-6)).logicalAnd(cycle.isSound);
      return gy.cond(
        isBetter.logicalAnd(x.isFinite().all()),
        () => ({ x, r, size, trips, isFalling }),
        () => ({ ...before, trips, isFalling: false }),
      );
    },
    {
      x: start?.nanToNum({ posinf: 0, neginf: 0 }) ?? gy.zerosLike(b),
      r,
      size: r.norm(),
      trips: noTrips(),
      isFalling: true,
    },
  );
  return { x, trips, converged: size.lessEqual(goal.enough.mul(scale)).logicalAnd(size.isFinite()) };
}
