// One trial step of each method for y' = f(t, y), where y is a real vector.
import * as gy from '../index.js';

export type Slope = (t: gy.Tensor, y: gy.Tensor) => gy.Tensor;

/** A point of the solution. `t` may be more precise than `y`. */
export interface Point {
  t: gy.Tensor;
  y: gy.Tensor;
  slope: gy.Tensor;
}

export interface Step {
  to: Point;
  /** Three vectors, by which {@link interpolate} leaves the straight line between the step's ends. */
  bends: gy.Tensor[];
  /** An estimate for each entry of `y`. */
  error: gy.Tensor;
}

export interface Method {
  step(f: Slope, from: Point, end: gy.Tensor): Step;
  /** By about what factor the step size changes, if the estimate of its error changes by `factor`. */
  root(factor: gy.Tensor): gy.Tensor;
  /** The method is stable while a step times the fastest rate of decay is below this. */
  stability: number;
}

/** The solution at the fraction `s` of a step. It is exact at both ends. */
export function interpolate(first: gy.Tensor, last: gy.Tensor, [a, b, c]: readonly gy.Tensor[], s: gy.Tensor): gy.Tensor {
  const rest = gy.sub(1, s);
  const bend = c.mul(rest).add(b).mul(s).add(a);
  return first.mul(rest).add(bend.mul(rest).add(last).mul(s));
}

function combine(weights: readonly number[], vectors: readonly gy.Tensor[]): gy.Tensor {
  return weights.flatMap((weight, i) => (weight === 0 ? [] : [vectors[i].mul(weight)])).reduce((a, b) => a.add(b));
}

/** Never past `end`, where `f` may not be defined. */
function timeAt(fraction: number, start: gy.Tensor, end: gy.Tensor): gy.Tensor {
  return fraction === 1 ? end : start.add(end.sub(start).mul(fraction));
}

/** Dormand and Prince's explicit pair of orders 5 and 4, with Shampine's interpolant of order 4. */
const DOPRI = {
  stages: [
    { at: 1 / 5, weights: [1 / 5] },
    { at: 3 / 10, weights: [3 / 40, 9 / 40] },
    { at: 4 / 5, weights: [44 / 45, -56 / 15, 32 / 9] },
    { at: 8 / 9, weights: [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729] },
    { at: 1, weights: [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656] },
    { at: 1, weights: [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84] },
  ],
  error: [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
  bend: [
    -12715105075 / 11282082432, 0, 87487479700 / 32700410799, -10690763975 / 1880347072,
    701980252875 / 199316789632, -1453857185 / 822651844, 69997945 / 29380423,
  ],
};

function dopriStep(f: Slope, { t, y, slope }: Point, end: gy.Tensor): Step {
  const h = end.sub(t).astype(y.dtype);
  const slopes = [slope];
  let change = y;
  for (const { at, weights } of DOPRI.stages) {
    change = combine(weights, slopes).mul(h);
    slopes.push(f(timeAt(at, t, end), y.add(change)));
  }
  // The last stage is at the new point, so the next step starts with its slope.
  const to = { t: end, y: y.add(change), slope: slopes[6] };
  const bend = slope.mul(h).sub(change);
  return {
    to,
    bends: [bend, change.sub(to.slope.mul(h)).sub(bend), combine(DOPRI.bend, slopes).mul(h)],
    error: combine(DOPRI.error, slopes).mul(h),
  };
}

/**
 * Steinebach's RODASP, a pair of orders 4 and 3 that are both L-stable and stiffly accurate, in the form of Hairer and
 * Wanner, Solving Ordinary Differential Equations II, IV.7. With J = ∂f/∂y, each stage solves
 *
 *     (1 / (γ·h) − J) · u = f(t + at·h, y + Σ weights·u) + Σ coupling·u / h + drift·h·∂f/∂t
 */
const FIFTH_STAGE = [-7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401];
const RODASP = {
  gamma: 0.25,
  stages: [
    { at: 0.75, drift: -0.5, weights: [3], coupling: [-12] },
    {
      at: 0.21,
      drift: -0.023504,
      weights: [1.831036793486759, 0.4955183967433795],
      coupling: [-8.791795173947035, -2.207865586973518],
    },
    {
      at: 0.63,
      drift: -0.0362,
      weights: [2.304376582692669, -0.05249275245743001, -1.176798761832782],
      coupling: [10.81793056857153, 6.780270611428266, 19.5348594464241],
    },
    {
      at: 1,
      drift: 0,
      weights: FIFTH_STAGE,
      coupling: [34.19095006749676, 15.49671153725963, 54.7476087596413, 14.16005392148534],
    },
    {
      at: 1,
      drift: 0,
      weights: [...FIFTH_STAGE, 1],
      coupling: [34.62605830930532, 15.30084976114473, 56.99955578662667, 18.40807009793095, -5.714285714285717],
    },
  ],
  result: [...FIFTH_STAGE, 1, 1],
  bends: [
    [25.09876703708589, 11.62013104361867, 28.49148307714626, -5.664021568594133],
    [1.638054557396973, -0.7373619806678748, 8.47791821923899, 15.9925314877952, -1.882352941176471],
  ],
};

function rosenbrockStep(f: Slope, { t, y, slope }: Point, end: gy.Tensor): Step {
  const h = end.sub(t).astype(y.dtype);
  // An infinite derivative, as that of √t at 0, is left out. The control of the error makes up for it.
  const [byTime, jacobian] = gy.jacfwd(f, { argnums: [0, 1] })(t, y).map((d) => gy.where(d.isFinite(), d, 0).astype(y.dtype));
  const gammaH = h.mul(RODASP.gamma);
  const factors = gy.luFactor(gy.eye(y.size, { dtype: y.dtype }).sub(jacobian.mul(gammaH)));
  const solve = (b: gy.Tensor) => gy.luSolve(factors, b.mul(RODASP.gamma));

  const us = [solve(slope.add(byTime.mul(gammaH)).mul(h))];
  for (const { at, drift, weights, coupling } of RODASP.stages) {
    const there = f(timeAt(at, t, end), y.add(combine(weights, us)));
    us.push(solve(there.add(byTime.mul(h.mul(drift))).mul(h).add(combine(coupling, us))));
  }
  const change = combine(RODASP.result, us);
  const [a, b] = RODASP.bends.map((weights) => combine(weights, us));

  // A stiff step can end well however long it is, so the interpolant must also fit the equation at its middle.
  const middle = y.add(combine([1 / 2, 1 / 4, 1 / 8], [change, a, b]));
  const misfit = solve(f(timeAt(1 / 2, t, end), middle).mul(h).sub(combine([1, 1 / 4], [change, b])));
  return {
    to: { t: end, y: y.add(change), slope: f(end, y.add(change)) },
    bends: [a, b, gy.zerosLike(y)],
    error: us[5].abs().maximum(misfit.abs()),
  };
}

// Square roots are quicker than `pow`, and give the same bits on every target. The power 3/16 stands in for 1/5.
const fourthRoot = (x: gy.Tensor) => x.sqrt().sqrt();
const nearFifthRoot = (x: gy.Tensor) => fourthRoot(x).sqrt().mul(fourthRoot(fourthRoot(x)));

export const METHODS = {
  dopri5: { step: dopriStep, root: nearFifthRoot, stability: 2 },
  rosenbrock: { step: rosenbrockStep, root: fourthRoot, stability: Infinity },
} satisfies Record<string, Method>;
