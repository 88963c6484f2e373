// Initial value problems, by adaptive steps.
import * as gy from '../index.js';
import { withNanUnless } from './implicit.js';
import { interpolate, type Method, METHODS, type Point, type Slope } from './ode-methods.js';
import { callback, type Check, checkOptions, count, given, nonNegative, oneOf, type Scalar, size } from './options.js';
import { allOf } from './progress.js';
import { describeShape, epsilonOf, inOneGraph, isComplex, isSingle, realVectorOf, scalarLike, Unknowns } from './unknowns.js';

/** The settings of {@link odeint}. */
export interface OdeOptions<Y = gy.Tensor> {
  /** A step may be in error by `atol + rtol * |y|`. By default 1.4e-8, or 1e-5 in `float32`. */
  rtol?: Scalar;
  /** A scalar, or a tree like `y0`. By default 1.4e-8, or 1e-6 in `float32`. */
  atol?: Scalar | gy.Like<Y>;
  /** `'dopri5'`, the default, is explicit. `'rosenbrock'` is for stiff problems, and factors a dense Jacobian at each step. */
  method?: 'dopri5' | 'rosenbrock';
  /** No step is longer than this. By default there is no bound. */
  maxStep?: Scalar;
  /** The most steps to try, over all the times. By default 100,000. */
  maxTrips?: Scalar;
  /** A first-order gradient keeps this many states among the times, and as many among the steps between two times. */
  checkpoints?: number;
}

/** What {@link odeint} gives. */
export interface OdeResult<Y> {
  /** A tree like `y0`, with a row for each time. The first is `y0`, and those that were not reached are NaN. */
  ys: gy.Tensors<Y>;
  /** Whether the last time was reached. */
  converged: gy.Tensor;
  /** The steps that were tried, rejected ones included. */
  trips: gy.Tensor;
}

const DEFAULTS = {
  single: { rtol: 1e-5, atol: 1e-6, leastRtol: 2 ** -21 },
  double: { rtol: 1.4e-8, atol: 1.4e-8, leastRtol: 2 ** -50 },
};

interface Settings {
  method: Method;
  rtol: gy.Tensor;
  atol: gy.Tensor;
  maxStep: Scalar;
  maxTrips: Scalar;
  checkpoints?: number;
}

const tinyOf = (x: gy.Tensor) => (isSingle(x) ? 2 ** -126 : 2 ** -1022);
const isFinite = ({ y, slope }: Point) => y.isFinite().logicalAnd(slope.isFinite()).all();
const rms = (x: gy.Tensor) => x.square().sum().div(gy.maximum(x.size, 1)).sqrt();

/** A power iteration, whose `rate` tends to the size of the Jacobian's largest eigenvalue. */
type Probe = Record<'direction' | 'growth' | 'rate', gy.Tensor>;

function probed(f: Slope, { t, y, slope }: Point, { rtol, atol }: Settings, before?: Probe): Probe {
  // No symmetry is likely to hide the first direction.
  const direction = before?.direction ?? gy.arange(y.size).astype(y.dtype).mul(Math.SQRT2).mod(1).add(0.1);
  const unit = y.abs().add(atol.div(rtol).minimum(1)).mul(rtol.sqrt());
  const image = f(t, y.add(direction.mul(unit))).sub(slope).div(unit);
  const growth = image.norm().div(direction.norm());
  // Over two turns, the scales of a position and its velocity cancel.
  const rate = growth.mul(before?.growth ?? growth).sqrt();
  return gy.stopGradient({ direction: image.div(image.norm()), growth, rate: gy.where(rate.isFinite(), rate, 0) });
}

/**
 * A solution at rest has no error, nor has one that the method follows exactly, but their derivatives do. So until an
 * error shows, the size of a step follows the fastest rate. As modes of that rate may die away, it grows with the time
 * that has passed, but only so far as keeps the steps to about a thousand.
 */
function restingSizes({ t: first, y }: Point, span: gy.Tensor, { method, rtol, atol }: Settings) {
  const tolerance = rms(atol.div(y.abs().add(1))).nanToNum().minimum(1e-6).maximum(rtol);
  const fraction = method.root(tolerance);
  return ({ rate }: Probe, t: gy.Tensor) => {
    const accurate = gy.div(4, rate).minimum(span).mul(fraction);
    const grown = accurate.add(t.sub(first).abs().div(4).mul(fraction)).minimum(accurate.maximum(span.div(1000)));
    return grown.minimum(gy.div(method.stability, rate)).maximum(t.abs().mul(epsilonOf(t)).add(tinyOf(t)));
  };
}

/** A `scan` over the times, each of which steps until it has been passed. To a derivative, the ends of steps are constants. */
function integrate(f: Slope, y0: gy.Tensor, times: gy.Tensor, settings: Settings) {
  const { method, rtol, atol, maxStep, maxTrips, checkpoints } = settings;
  const t0 = times.get(0);
  const [first, last] = gy.stopGradient([t0, times.get(-1)]);
  const [span, direction] = [last.sub(first).abs(), gy.where(last.less(first), -1, 1)];

  // A zero cotangent does not get past NaN in a product or a solve. So each state is tried first where no derivative goes.
  // A harmless one stands in for a bad start, since the NaN of its derivative must still reach what `f` captures.
  const trial = gy.stopGradient({ t: t0, y: y0, slope: f(t0, y0) });
  const canStart = isFinite(trial).logicalAnd(times.isFinite().all());
  const start = { t: t0, y: y0, slope: f(t0, gy.where(canStart, y0, 0.5)) };
  const probe = probed(f, trial, settings);
  const restingSize = restingSizes(trial, span, settings);

  // `from`, `to` and `bends` are the last accepted step. Before the first, they are a curve with the slope at the start.
  const [unit, flat] = [first.abs().add(1), gy.zerosLike(y0)];
  const initial = {
    from: { t: t0.sub(unit), y: y0 },
    to: start,
    bends: [start.slope.mul(unit.neg().astype(y0.dtype)), flat, flat],
    control: { h: gy.where(canStart, restingSize(probe, first), 0), probe, isAtRest: true, trips: gy.astype(0, 'int32') },
  };
  type State = gy.Tensors<typeof initial>;

  const endOf = ({ to, control }: State) => {
    const end = gy.stopGradient(to.t).add(control.h.minimum(maxStep).mul(direction));
    return gy.where(last.sub(end).mul(direction).greater(0), end, last);
  };

  const trip = (state: State): State => {
    const { to: here, control } = state;
    const end = endOf(state);
    const { to, error } = gy.stopGradient(method.step(f, here, end));
    const { t, y } = gy.stopGradient(here);
    const tolerance = y.abs().maximum(to.y.abs()).mul(rtol).add(atol);
    const ratio = gy.where(isFinite(to), rms(error.div(tolerance)), Infinity);
    const isGood = ratio.lessEqual(1);

    const h = control.h.minimum(end.sub(t).abs());
    const next = h.mul(gy.where(ratio.isFinite(), gy.div(0.9, method.root(ratio)).clip(0.2, 10), 0.2));
    const isSlow = rms(to.y.sub(y).div(tolerance)).mul(rtol.sqrt()).mul(span).less(h);
    const isAtRest = control.isAtRest.logicalAnd(isSlow.logicalOr(ratio.less(1e-6)).logicalOr(isGood.logicalNot()));

    const rest = () => {
      const probe = probed(f, gy.stopGradient(here), settings, control.probe);
      return { h: next.minimum(restingSize(probe, t)), probe };
    };

    // This is the trial again, now for derivatives to follow. The compiler merges the two.
    const accept = () => {
      const { to, bends } = method.step(f, here, end);
      return { from: { t: here.t, y: here.y }, to, bends };
    };
    return {
      ...gy.cond(isGood, accept, () => ({ from: state.from, to: here, bends: state.bends })),
      control: { ...gy.cond(isAtRest, rest, () => ({ h: next, probe: control.probe })), isAtRest, trips: control.trips.add(1) },
    };
  };

  const row = (before: State, time: gy.Tensor) => {
    const ahead = (state: State) => time.sub(state.to.t).mul(direction);
    const goesOn = (state: State) =>
      allOf(ahead(state).greaterEqual(0), endOf(state).notEqual(state.to.t), state.control.trips.less(maxTrips));
    const state = gy.whileLoop(goesOn, trip, before, { checkpoints });
    const { from, to, bends } = state;
    const y = interpolate(from.y, to.y, bends, time.sub(from.t).div(to.t.sub(from.t)).astype(y0.dtype));
    return [state, y.mul(gy.where(ahead(state).lessEqual(0), 1, NaN))] as const;
  };
  const [{ control }, rows] = gy.scan(row, initial, times.slice(1), { checkpoints });
  const ys = gy.concat([y0.expandDims(0), rows]);
  return { ys, converged: canStart.logicalAnd(ys.isFinite().all()), trips: control.trips };
}

function checkedTimes(value: gy.TensorLike): gy.Tensor {
  if (typeof value !== 'object') throw new gy.GyreError('type', `odeint: times must be a vector, not ${value}`);
  const times = gy.div(value, 1);
  if (isComplex(times)) throw new gy.GyreError('type', `odeint: times must be real, not ${times.dtype}`);
  if (times.ndim !== 1 || times.shape[0] === 0) {
    const found = describeShape(times);
    throw new gy.GyreError('shape', `odeint: times must be a vector of at least one time, not of the shape ${found}`);
  }
  const gaps = times.slice(1).sub(times.slice(0, -1));
  const turns = gaps.greater(0).any().logicalAnd(gaps.less(0).any());
  gy.assert(turns.logicalNot(), 'odeint: times must be in order, rising or falling');
  return times;
}

const eachNonNegative: Check = (subject, value) => {
  for (const leaf of gy.tree.leaves(value)) if (typeof leaf === 'number') nonNegative(subject, leaf);
};

function settingsFor<Y>(state: Unknowns<Y>, options: OdeOptions<Y>): Settings {
  const defaults = state.isSingle ? DEFAULTS.single : DEFAULTS.double;
  const { rtol = defaults.rtol, atol = defaults.atol, method = 'dopri5', maxTrips = 100_000, checkpoints } = options;
  const { vector } = state;
  const byEntry = () => {
    const ones = state.toTree(gy.onesLike(vector));
    try {
      const spread = gy.tree.map((one, tolerance) => gy.mul(one as gy.Tensor, tolerance as gy.Leaf), ones, atol);
      return state.toVector('odeint: atol', spread);
    } catch (cause) {
      if (!(cause instanceof gy.GyreError)) throw cause;
      throw new gy.GyreError(cause.code, `odeint: atol must be a scalar or a tree like y0; ${cause.message}`, { cause });
    }
  };
  const isScalar = typeof atol === 'number' || (atol as gy.Tensor).ndim === 0;
  const tolerances = gy.stopGradient({
    maxStep: scalarLike(vector, options.maxStep ?? Infinity),
    rtol: scalarLike(vector, rtol).maximum(defaults.leastRtol),
    atol: (isScalar ? scalarLike(vector, atol as Scalar) : byEntry()).maximum(tinyOf(vector)),
  });
  return { ...tolerances, method: METHODS[method], maxTrips, checkpoints };
}

/**
 * Solves dy/dt = `f(t, y)` from `y0` at the first of `times`, and gives the solution at each of them. They may repeat or
 * fall, but must be in order. The state is a tree of real or complex leaves.
 *
 * Derivatives by `y0`, `times` and whatever `f` captures go through the accepted steps. If `converged` is false they
 * are NaN, unless their cotangent is zero.
 */
export function odeint<const Y>(
  f: (t: gy.Tensor, y: gy.Tensors<Y>) => NoInfer<gy.Like<Y>>,
  y0: Y,
  times: gy.TensorLike,
  options: NoInfer<OdeOptions<Y>> = {},
): OdeResult<Y> {
  callback('odeint: f', f);
  const method = oneOf(...Object.keys(METHODS));
  const checks = { rtol: nonNegative, atol: eachNonNegative, method, maxStep: nonNegative, maxTrips: count, checkpoints: size(1) };
  checkOptions('odeint', options, checks);
  return inOneGraph(given('odeint: y0', y0), (start) => {
    const clock = checkedTimes(times);
    // Bare numbers take the precision of the slope or, if that has none, of the times.
    const state = new Unknowns<Y>(start, (y) => {
      const slope = realVectorOf(f(clock.get(0), y));
      return [slope, slope.add(clock.get(0))];
    });
    const { vector } = state;
    const slope: Slope = (t, y) => state.toVector("odeint: the function's result", f(scalarLike(y, t), state.toTree(y)));
    const { ys, converged, trips } = integrate(slope, vector, clock.add(scalarLike(vector, 0)), settingsFor(state, options));
    const rows = gy.vmap((y) => state.toTree(y) as unknown)(withNanUnless(converged, ys));
    return { ys: rows as gy.Tensors<Y>, converged, trips };
  });
}
