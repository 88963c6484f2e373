// A chain of the No-U-Turn sampler, which tunes itself as it warms up.
import * as gy from '../index.js';
import { choose, type Density, leapfrog, logWeightOf, type Place, transition, zero } from './nuts-trajectory.js';
import { callback, checkOptions, fraction, given, type Scalar, size } from './options.js';
import { allOf } from './progress.js';
import { inOneGraph, isComplex, Unknowns } from './unknowns.js';

/** The settings of {@link nuts}. */
export interface NutsOptions {
  /** The draws that tune the step size and the mass, and are then dropped. By default 1,000. */
  warmup?: number;
  /** The draws that are kept. By default 1,000. */
  samples?: number;
  /** The mean acceptance that the step size is tuned for. By default 0.8; more gives smaller steps and fewer divergences. */
  targetAccept?: Scalar;
  /** A trajectory doubles at most this often. By default 10, and at most 20. */
  maxDepth?: number;
}

/** What {@link nuts} gives. */
export interface NutsResult<X> {
  /** A tree like `x0`, with a row for each draw. If the chain had to stop, the rows that it did not reach are NaN. */
  samples: gy.Tensors<X>;
  /**
   * The number of kept draws whose trajectory ended because its energy rose by over 1,000, or because it met a density
   * or a gradient that is not finite.
   */
  divergences: gy.Tensor;
  /**
   * False if the log density or its gradient is not finite at `x0`, if no step size suits it, or if it ends so large that
   * adding 1 is lost to rounding. False too if, in the n kept draws (or the last 20, if n is less), some coordinate never
   * moved or met neither a slope nor a divergence, or the density's rises outnumber its falls by over 5√n. True does not
   * say that the chain has mixed.
   */
  converged: gy.Tensor;
  /** The leapfrog steps of all trajectories, warm-up included. Each takes one gradient. */
  trips: gy.Tensor;
}

const MOST_DEPTH = 20;
const FEWEST_WATCHED = 20;
/** The search for a step size gives up at 2¹⁰⁰ and its inverse. */
const MOST_LOG_STEP = 100 * Math.LN2;

/**
 * The draws at which windows begin and end. Each measures the scales for the next, which is twice as long. Before and
 * after them, only the step size is tuned.
 */
function windowEdges(warmup: number): number[] {
  const quarter = Math.floor(warmup / 4);
  const [edges, end] = [[Math.min(75, quarter)], warmup - Math.min(50, quarter)];
  if (warmup < 20) return [warmup];
  for (let length = 25; edges.at(-1)! + 3 * length <= end; length *= 2) edges.push(edges.at(-1)! + length);
  return [...edges, end];
}

/** Doubles or halves the step size until the acceptance of one step crosses a half. Gives its logarithm, or NaN. */
function searchStep(density: Density, place: Place, scales: gy.Tensor, key: gy.Tensor): gy.Tensor {
  const start = { place, momentum: gy.random.normal(key, scales.shape, { dtype: scales.dtype }) };
  const { logStep } = gy.whileLoop(
    ({ logStep, hasCrossed }) => logStep.abs().less(MOST_LOG_STEP).logicalAnd(hasCrossed.logicalNot()),
    ({ logStep, change }) => {
      const logWeight = logWeightOf(leapfrog(density, start, scales.mul(logStep.exp())), start);
      const next = gy.where(logWeight.greater(-Math.LN2), Math.LN2, -Math.LN2);
      const hasCrossed = next.mul(change).less(0);
      return { logStep: logStep.add(gy.where(hasCrossed, next.minimum(0), next)), change: next, hasCrossed };
    },
    { logStep: gy.zeros([], { dtype: scales.dtype }), change: 0, hasCrossed: false },
  );
  // One step says little about stability, so leave a margin.
  return gy.where(logStep.abs().less(MOST_LOG_STEP), logStep.sub(Math.LN2), NaN);
}

/** Dual averaging of the step size's logarithm, as Hoffman and Gelman's, but about the step size that it starts from. */
function startTuning(logStep: gy.Tensor) {
  const nothing = gy.zerosLike(logStep);
  return { logStep, average: logStep, centre: logStep, shortfall: nothing, count: nothing };
}

function tune(tuning: ReturnType<typeof startTuning>, shortOfTarget: gy.Tensor) {
  const [count, shortfall] = [tuning.count.add(1), tuning.shortfall.add(shortOfTarget)];
  const logStep = tuning.centre.sub(shortfall.div(count.add(10)).mul(count.sqrt()).mul(20));
  const average = tuning.average.add(logStep.sub(tuning.average).mul(count.pow(-0.75)));
  return { ...tuning, logStep, average, shortfall, count };
}

/** Welford's running mean and sum of squared deviations. */
function startMoments(x: gy.Tensor) {
  return { count: zero(), mean: gy.zerosLike(x), squares: gy.zerosLike(x) };
}

function observe({ count, mean, squares }: ReturnType<typeof startMoments>, x: gy.Tensor) {
  const next = mean.add(x.sub(mean).div(count.add(1)));
  return { count: count.add(1), mean: next, squares: squares.add(x.sub(mean).mul(x.sub(next))) };
}

/** Signs of a chain that is stuck, or of a density with no finite integral. */
function startHealth(x: gy.Tensor) {
  const never = gy.zeros(x.shape, { dtype: 'bool' });
  return { hasMoved: never, isHeld: never, climbs: zero() };
}

function watch({ hasMoved, isHeld, climbs }: ReturnType<typeof startHealth>, from: Place, to: Place, hasDiverged: gy.Tensor) {
  return {
    hasMoved: hasMoved.logicalOr(to.x.notEqual(from.x)),
    isHeld: isHeld.logicalOr(to.gradient.notEqual(0)).logicalOr(hasDiverged),
    climbs: climbs.add(to.value.sub(from.value).sign().astype('int32')),
  };
}

function runChain(density: Density, x0: gy.Tensor, key: gy.TensorLike, settings: Required<NutsOptions>) {
  const { warmup, samples, targetAccept, maxDepth } = settings;
  const edges = windowEdges(warmup);
  const watched = Math.max(samples, FEWEST_WATCHED);
  const start = density(x0);
  const canStart = gy.tree.ravel(start)[0].isFinite().all();

  const chain = gy.whileLoop(
    ({ i, tuning }) => allOf(canStart, i.less(warmup + samples), tuning.average.isFinite()),
    ({ i, place, moments, health, ...chain }) => {
      const [searchKey, drawKey] = gy.random.split(gy.random.foldIn(key, i));
      const restart = () => {
        const measured = moments.squares.div(moments.count.sub(1)).sqrt();
        const scales = gy.where(measured.greater(0), measured, chain.scales);
        return { scales, tuning: startTuning(searchStep(density, place, scales, searchKey)) };
      };
      const restarts = i.equal(Int32Array.of(0, ...edges.slice(1))).any();
      const { scales, tuning } = gy.cond(restarts, restart, () => ({ scales: chain.scales, tuning: chain.tuning }));

      const isWarm = i.greaterEqual(warmup);
      const stride = scales.mul(gy.where(isWarm, tuning.average, tuning.logStep).exp());
      const next = transition(density, place, stride, maxDepth, drawKey);
      const { x } = next.place;
      const isWatched = i.greaterEqual(warmup + samples - watched);
      return {
        i: i.add(1),
        place: next.place,
        scales,
        tuning: choose(isWarm, tuning, tune(tuning, gy.sub(targetAccept, next.acceptance).astype(x.dtype))),
        moments: observe(choose(i.equal(Int32Array.from(edges)).any(), startMoments(x), moments), x),
        rows: gy.cond(isWarm, () => chain.rows.set(i.sub(warmup), x), () => chain.rows),
        health: choose(isWatched, watch(health, place, next.place, next.hasDiverged), health),
        divergences: chain.divergences.add(isWarm.logicalAnd(next.hasDiverged).astype('int32')),
        trips: chain.trips.add(next.steps),
      };
    },
    {
      i: zero(),
      place: start,
      scales: gy.onesLike(x0),
      tuning: startTuning(gy.zeros([], { dtype: x0.dtype })),
      moments: startMoments(x0),
      rows: gy.full([samples, x0.size], NaN, { dtype: x0.dtype }),
      health: startHealth(x0),
      divergences: zero(),
      trips: zero(),
    },
  );
  const { hasMoved, isHeld, climbs } = chain.health;
  // A settled chain is reversible, so its density rises and falls about equally often.
  const hasRunAway = climbs.greater(5 * Math.sqrt(watched)).logicalOr(chain.place.value.add(1).equal(chain.place.value));
  const converged = allOf(canStart, chain.tuning.average.isFinite(), hasMoved.all(), isHeld.all(), hasRunAway.logicalNot());
  return { rows: chain.rows, divergences: chain.divergences, converged, trips: chain.trips };
}

function checkedDensity(result: gy.Tensor): gy.Tensor {
  const refusal = (code: gy.ErrorCode, found: string) =>
    new gy.GyreError(code, `nuts: logDensity must give a real scalar, not ${found}`);
  if (typeof result !== 'number' && result?.dtype === undefined)
    throw refusal('type', Array.isArray(result) ? 'an array' : typeof result);
  const value = gy.div(result, 1);
  if (isComplex(value)) throw refusal('type', value.dtype);
  if (value.ndim !== 0) throw refusal('shape', `a tensor of rank ${value.ndim}`);
  return value;
}

/**
 * Draws from the distribution whose log density, up to a constant, is `logDensity(x)`, by one chain that starts at the
 * tree `x0`. For several chains, `vmap` over keys. The draws have no derivative.
 */
export function nuts<const X>(
  logDensity: NoInfer<(x: gy.Tensors<X>) => gy.Tensor>,
  x0: X,
  key: gy.TensorLike,
  options: NutsOptions = {},
): NutsResult<X> {
  callback('nuts: logDensity', logDensity);
  checkOptions('nuts', options, { warmup: size(0), samples: size(1), targetAccept: fraction, maxDepth: size(1) });
  const { warmup = 1000, samples = 1000, targetAccept = 0.8, maxDepth = 10 } = options;
  if (maxDepth > MOST_DEPTH) throw new gy.GyreError('limit', `nuts: maxDepth must be at most ${MOST_DEPTH}, not ${maxDepth}`);
  if (!(key instanceof gy.Tensor || key instanceof gy.Variable || ArrayBuffer.isView(key)))
    throw new gy.GyreError('type', 'nuts: the third argument must be a key, such as gy.random.key(0)');

  return inOneGraph(given('nuts: x0', x0), (start) => {
    const unknowns = new Unknowns<X>(start, logDensity);
    const valueAndGradient = gy.valueAndGrad((x) => checkedDensity(logDensity(unknowns.toTree(x))));
    const density: Density = (x) => {
      const [value, gradient] = valueAndGradient(x);
      return gy.stopGradient({ x, value, gradient });
    };
    const { rows, ...report } = runChain(density, unknowns.vector, key, { warmup, samples, targetAccept, maxDepth });
    const draws = gy.vmap((x) => unknowns.toTree(x) as unknown)(gy.stopGradient(rows));
    return { samples: draws as gy.Tensors<X>, ...report };
  });
}
