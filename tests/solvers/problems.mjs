// Problems with published answers: sums of squares from Moré, Garbow and Hillstrom (1981), and fits that NIST has certified.
import * as gy from 'gyre';

import { f64 } from './support.mjs';

/** 1 to n. */
const upTo = (n) => gy.arange(1, n + 1, { dtype: 'float64' });

export const rosenbrock = ([a, b]) => [b.sub(a.square()).mul(10), gy.sub(1, a)];

/** Their residuals are zero at `answer`. */
export const perfectFits = {
  Rosenbrock: { residuals: rosenbrock, start: [-1.2, 1], answer: [1, 1] },
  'Powell, singular': {
    residuals: ([a, b, c, d]) => [a.add(b.mul(10)), c.sub(d).mul(5 ** 0.5), b.sub(c.mul(2)).square(), a.sub(d).square().mul(10 ** 0.5)],
    start: [3, -1, 0, 1],
    answer: [0, 0, 0, 0],
    // The sum of squares is quartic there, so a gradient of 1e-9 leaves its cube root.
    accuracy: 1e-3,
  },
  'helical valley': {
    residuals: ([a, b, c]) => {
      const turns = b.div(a).atan().div(2 * Math.PI).add(gy.where(a.less(0), 0.5, 0));
      return [c.sub(turns.mul(10)).mul(10), gy.hypot(a, b).sub(1).mul(10), c];
    },
    start: [-1, 0, 0],
    answer: [1, 0, 0],
  },
  Wood: {
    residuals: ([a, b, c, d]) => [
      ...rosenbrock([a, b]),
      d.sub(c.square()).mul(90 ** 0.5),
      gy.sub(1, c),
      b.add(d).sub(2).mul(10 ** 0.5),
      b.sub(d).div(10 ** 0.5),
    ],
    start: [-3, -1, -3, -1],
    answer: [1, 1, 1, 1],
  },
  'Brown, badly scaled': { residuals: ([a, b]) => [a.sub(1e6), b.sub(2e-6), a.mul(b).sub(2)], start: [1, 1], answer: [1e6, 2e-6] },
};

/** Their least sums of squares, to the six digits that are published. */
export const imperfectFits = {
  Bard: {
    residuals: ([a, b, c]) => {
      const [u, v] = [upTo(15), upTo(15).flip()];
      const y = f64(0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.1, 4.39);
      return y.sub(a).sub(u.div(v.mul(b).add(u.minimum(v).mul(c))));
    },
    start: [1, 1, 1],
    least: 8.21487e-3,
  },
  'Jennrich and Sampson': {
    residuals: ([a, b]) => upTo(10).add(1).mul(2).sub(upTo(10).mul(a).exp()).sub(upTo(10).mul(b).exp()),
    start: [0.3, 0.4],
    least: 124.362,
  },
  'Brown and Dennis': {
    residuals: ([a, b, c, d]) => {
      const t = upTo(20).div(5);
      return a.add(t.mul(b)).sub(t.exp()).square().add(c.add(d.mul(t.sin())).sub(t.cos()).square());
    },
    start: [25, 5, -5, -1],
    least: 85822.2,
  },
};

const saturation = ([a, b], x) => a.mul(x.mul(b).neg().expm1().neg());

/** From NIST's Statistical Reference Datasets, with both of their starts. */
export const certifiedFits = {
  Misra1a: {
    model: saturation,
    x: f64(77.6, 114.9, 141.1, 190.8, 239.9, 289, 332.8, 378.4, 434.8, 477.3, 536.8, 593.1, 689.1, 760),
    y: f64(10.07, 14.73, 17.94, 23.93, 29.61, 35.18, 40.02, 44.82, 50.76, 55.05, 61.01, 66.4, 75.47, 81.78),
    starts: [[500, 1e-4], [250, 5e-4]],
    answer: [2.3894212918e2, 5.5015643181e-4],
    least: 1.2455138894e-1,
  },
  BoxBOD: {
    model: saturation,
    x: f64(1, 2, 3, 5, 7, 10),
    y: f64(109, 149, 149, 191, 213, 224),
    starts: [[1, 1], [100, 0.75]],
    answer: [2.1380940889e2, 5.4723748542e-1],
    least: 1.1680088766e3,
  },
  "MGH09, which is Kowalik and Osborne's": {
    model: ([a, b, c, d], x) => a.mul(x.square().add(x.mul(b))).div(x.square().add(x.mul(c)).add(d)),
    x: f64(4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625),
    y: f64(0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246),
    starts: [[25, 39, 41.5, 39], [0.25, 0.39, 0.415, 0.39]],
    answer: [1.9280693458e-1, 1.9128232873e-1, 1.2305650693e-1, 1.3606233068e-1],
    least: 3.0750560385e-4,
  },
  "MGH10, which is Meyer's": {
    model: ([a, b, c], x) => b.div(x.add(c)).exp().mul(a),
    x: upTo(16).mul(5).add(45),
    y: f64(34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872),
    starts: [[2, 4e5, 25e3], [0.02, 4000, 250]],
    answer: [5.609636471e-3, 6.1813463463e3, 3.4522363462e2],
    least: 8.7945855171e1,
  },
};

/** The neighbours of each entry, with zeros beyond the ends. */
export const neighbours = (x) => [x.pad([1, 0]).slice(0, -1), x.pad([0, 1]).slice(1)];

/** Minus the second difference, which is positive definite. */
export const laplacian = (x) => x.mul(2).sub(gy.add(...neighbours(x)));
