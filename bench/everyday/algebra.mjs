// Small dense algebra.

/** `out` = `a` (rows × inner) times `b` (inner × columns), for the loops by hand. */
function multiply(out, a, b, rows, inner, columns) {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      let sum = 0;
      for (let k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
      out[row * columns + column] = sum;
    }
  }
}

function transposed(a, rows, columns) {
  return a.map((_, i) => a[(i % rows) * columns + Math.floor(i / rows)]);
}

/** Solves `a` x = `b` in place, for a positive definite `a` (n × n) and a `b` of n × columns. */
function eliminate(a, b, n, columns) {
  for (let pivot = 0; pivot < n; pivot++) {
    const scale = 1 / a[pivot * n + pivot];
    for (let k = pivot; k < n; k++) a[pivot * n + k] *= scale;
    for (let k = 0; k < columns; k++) b[pivot * columns + k] *= scale;
    for (let row = 0; row < n; row++) {
      if (row === pivot) continue;
      const factor = a[row * n + pivot];
      for (let k = pivot; k < n; k++) a[row * n + k] -= factor * a[pivot * n + k];
      for (let k = 0; k < columns; k++) b[row * columns + k] -= factor * b[pivot * columns + k];
    }
  }
}

/** A Kalman filter with 4 states and 2 outputs. `matmul` and `solve`. */
export const kalman = {
  name: 'kalman',
  tolerance: 1e-4,
  inputs: (draw) => ({
    motion: draw.table([4, 4], (i) => [1, 0, 0.1, 0, 0, 1, 0, 0.1, 0, 0, 1, 0, 0, 0, 0, 1][i]),
    sensor: draw.table([2, 4], (i) => [1, 0, 0, 0, 0, 1, 0, 0][i]),
    readings: draw.normal([5000, 2]),
  }),
  inGyre(gy, { motion, sensor, readings }) {
    const eye = (n) => gy.eye(n, { dtype: 'float32' });
    const trip = (state, reading) => {
      const x = motion.matmul(state.x);
      const p = motion.matmul(state.p).matmul(motion.transpose()).add(eye(4).mul(0.01));
      const seen = sensor.matmul(p);
      const gain = gy.solve(seen.matmul(sensor.transpose()).add(eye(2).mul(0.25)), seen).transpose();
      const next = x.add(gain.matmul(reading.sub(sensor.matmul(x))));
      return [{ x: next, p: p.sub(gain.matmul(seen)) }, next];
    };
    return gy.scan(trip, { x: gy.zeros([4], { dtype: 'float32' }), p: eye(4) }, readings)[1];
  },
  byHand({ motion, sensor, readings }) {
    const [motionT, sensorT] = [transposed(motion, 4, 4), transposed(sensor, 2, 4)];
    const [x, guess, p, product, seen, gainT, spread, expected] = [4, 4, 16, 16, 8, 8, 4, 2].map(
      (length) => new Float32Array(length),
    );
    const states = new Float32Array(2 * readings.length);
    for (let i = 0; i < 4; i++) p[5 * i] = 1;
    for (let t = 0; t < readings.length / 2; t++) {
      multiply(guess, motion, x, 4, 4, 1);
      multiply(product, motion, p, 4, 4, 4);
      multiply(p, product, motionT, 4, 4, 4);
      for (let i = 0; i < 4; i++) p[5 * i] += 0.01;
      multiply(seen, sensor, p, 2, 4, 4);
      multiply(spread, seen, sensorT, 2, 4, 2);
      spread[0] += 0.25;
      spread[3] += 0.25;
      gainT.set(seen);
      eliminate(spread, gainT, 2, 4);
      multiply(expected, sensor, guess, 2, 4, 1);
      const first = readings[2 * t] - expected[0];
      const second = readings[2 * t + 1] - expected[1];
      for (let i = 0; i < 4; i++) {
        states[4 * t + i] = x[i] = guess[i] + gainT[i] * first + gainT[4 + i] * second;
        for (let j = 0; j < 4; j++) p[4 * i + j] -= gainT[i] * seen[j] + gainT[4 + i] * seen[4 + j];
      }
    }
    return states;
  },
};

/** A non-negative factorisation at rank 16, by multiplicative updates. Thin products. */
export const matrixFactors = {
  name: 'matrix-factors',
  tolerance: 1e-4,
  inputs: (draw) => ({
    data: draw.uniform([257, 400], 0, 1),
    left: draw.uniform([257, 16], 0.1, 1),
    right: draw.uniform([16, 400], 0.1, 1),
  }),
  inGyre(gy, { data, left, right }) {
    const trip = (_, [w, before]) => {
      const h = before.mul(w.transpose().matmul(data)).div(w.transpose().matmul(w).matmul(before).add(1e-9));
      return [w.mul(data.matmul(h.transpose())).div(w.matmul(h.matmul(h.transpose())).add(1e-9)), h];
    };
    return gy.forLoop(20, trip, [left, right])[0];
  },
};

/** 256 fits of a·exp(−b·t) + c to 32 points, by Gauss and Newton. `vmap` of a loop with a `solve`. */
export const curveFits = {
  name: 'curve-fits',
  tolerance: 1e-9,
  inputs(draw) {
    const times = draw.table([32], (i) => i / 8, 'float64');
    const decays = draw.uniform([256, 1], -1.5, -0.7, 'float64').mul(times).exp();
    return { times, curves: decays.mul(2).add(draw.uniform([256, 32], 0.4, 0.6, 'float64')) };
  },
  inGyre(gy, { times, curves }) {
    const fit = (curve) => {
      const trip = (_, guess) => {
        const [a, b, c] = guess;
        const decay = b.neg().mul(times).exp();
        const slopes = gy.stack([decay, a.neg().mul(times).mul(decay), times.onesLike()]);
        const misses = curve.sub(a.mul(decay).add(c));
        return guess.add(gy.solve(slopes.matmul(slopes.transpose()), slopes.matmul(misses)));
      };
      return gy.forLoop(12, trip, gy.tensor([1.5, 1, 0]));
    };
    return gy.vmap(fit)(curves);
  },
  byHand({ times, curves }) {
    const n = times.length;
    const [fits, normal, step, slopes] = [(3 * curves.length) / n, 9, 3, 3].map(
      (length) => new Float64Array(length),
    );
    for (let curve = 0; curve < curves.length / n; curve++) {
      let [a, b, c] = [1.5, 1, 0];
      for (let trip = 0; trip < 12; trip++) {
        normal.fill(0);
        step.fill(0);
        for (let point = 0; point < n; point++) {
          const decay = Math.exp(-b * times[point]);
          const miss = curves[curve * n + point] - (a * decay + c);
          slopes[0] = decay;
          slopes[1] = -a * times[point] * decay;
          slopes[2] = 1;
          for (let i = 0; i < 3; i++) {
            step[i] += slopes[i] * miss;
            for (let j = 0; j < 3; j++) normal[3 * i + j] += slopes[i] * slopes[j];
          }
        }
        eliminate(normal, step, 3, 1);
        a += step[0];
        b += step[1];
        c += step[2];
      }
      fits.set([a, b, c], 3 * curve);
    }
    return fits;
  },
};

/** The leading eigenvector of a 100 × 100 matrix. A product and a `norm` on every trip. */
export const powerIteration = {
  name: 'power-iteration',
  tolerance: 1e-4,
  inputs(draw) {
    const root = draw.normal([100, 100]);
    return { matrix: root.matmul(root.transpose()), start: draw.normal([100]) };
  },
  inGyre(gy, { matrix, start }) {
    const trip = (_, x) => {
      const y = matrix.matmul(x);
      return y.div(y.norm());
    };
    return gy.forLoop(1000, trip, start);
  },
  byHand({ matrix, start }) {
    const [n, x, y] = [start.length, start.slice(), start.slice()];
    for (let trip = 0; trip < 1000; trip++) {
      let squares = 0;
      for (let row = 0; row < n; row++) {
        let sum = 0;
        for (let k = 0; k < n; k++) sum += matrix[row * n + k] * x[k];
        y[row] = sum;
        squares += sum * sum;
      }
      const norm = Math.sqrt(squares);
      for (let i = 0; i < n; i++) x[i] = y[i] / norm;
    }
    return x;
  },
};
