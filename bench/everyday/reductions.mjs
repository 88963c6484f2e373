// Reductions inside loops, with work before and after them.

/** 256 bodies under gravity. All pairs, by broadcasting. */
export const nBody = {
  name: 'n-body',
  tolerance: 1e-4,
  inputs: (draw) => ({ places: draw.normal([256, 3]), masses: draw.uniform([256], 0, 0.01) }),
  inGyre(gy, { places, masses }) {
    const trip = (_, [x, v]) => {
      const apart = x.expandDims(0).sub(x.expandDims(1));
      const squared = apart.square().sum({ axis: 2 }).add(0.01);
      const pulls = masses.div(squared.mul(squared.sqrt()));
      const next = v.add(apart.mul(pulls.expandDims(2)).sum({ axis: 1 }).mul(0.01));
      return [x.add(next.mul(0.01)), next];
    };
    return gy.forLoop(20, trip, [places, places.zerosLike()])[1];
  },
  byHand({ places, masses }) {
    const [x, v] = [places.slice(), new Float32Array(places.length)];
    for (let trip = 0; trip < 20; trip++) {
      for (let i = 0; i < masses.length; i++) {
        let [ax, ay, az] = [0, 0, 0];
        for (let j = 0; j < masses.length; j++) {
          const dx = x[3 * j] - x[3 * i];
          const dy = x[3 * j + 1] - x[3 * i + 1];
          const dz = x[3 * j + 2] - x[3 * i + 2];
          const squared = dx * dx + dy * dy + dz * dz + 0.01;
          const pull = masses[j] / (squared * Math.sqrt(squared));
          ax += dx * pull;
          ay += dy * pull;
          az += dz * pull;
        }
        v[3 * i] += 0.01 * ax;
        v[3 * i + 1] += 0.01 * ay;
        v[3 * i + 2] += 0.01 * az;
      }
      for (let i = 0; i < x.length; i++) x[i] += 0.01 * v[i];
    }
    return v;
  },
};

/** Smooths a series by conjugate gradients, to a tolerance. A stencil and two `dot`s on every trip. */
export const conjugateGradients = {
  name: 'conjugate-gradients',
  tolerance: 1e-8,
  inputs: (draw) => ({ series: draw.normal([2000], 'float64') }),
  inGyre(gy, { series }) {
    const trip = ({ x, r, p, size }) => {
      const image = p.mul(2.001).sub(p.roll(1)).sub(p.roll(-1));
      const step = size.div(p.dot(image));
      const rest = r.sub(image.mul(step));
      const next = rest.dot(rest);
      return { x: x.add(p.mul(step)), r: rest, p: rest.add(p.mul(next.div(size))), size: next };
    };
    const start = { x: series.zerosLike(), r: series, p: series, size: series.dot(series) };
    return gy.whileLoop(({ size }) => size.greater(1e-16), trip, start).x;
  },
  byHand({ series }) {
    const n = series.length;
    const [x, image, r, p] = [new Float64Array(n), new Float64Array(n), series.slice(), series.slice()];
    let size = series.reduce((sum, value) => sum + value * value, 0);
    while (size > 1e-16) {
      let curvature = 0;
      for (let i = 0; i < n; i++) {
        image[i] = 2.001 * p[i] - p[i === 0 ? n - 1 : i - 1] - p[i === n - 1 ? 0 : i + 1];
        curvature += p[i] * image[i];
      }
      const step = size / curvature;
      let next = 0;
      for (let i = 0; i < n; i++) {
        x[i] += step * p[i];
        r[i] -= step * image[i];
        next += r[i] * r[i];
      }
      const kept = next / size;
      for (let i = 0; i < n; i++) p[i] = r[i] + kept * p[i];
      size = next;
    }
    return x;
  },
};

/** Lloyd's method, for 8 clusters of 2,000 points in 4 dimensions. `argmin`, then `scatterAdd`. */
export const kMeans = {
  name: 'k-means',
  // Rounding may move a point on a border to the other cluster.
  tolerance: 2e-3,
  inputs: (draw) => ({
    points: draw
      .normal([250, 8, 4])
      .add(draw.normal([8, 4]).mul(3))
      .reshape([2000, 4]),
  }),
  inGyre(gy, { points }) {
    const trip = (_, centres) => {
      const labels = points.expandDims(1).sub(centres).square().sum({ axis: 2 }).argmin({ axis: 1 });
      const counts = gy.zeros([8], { dtype: 'int32' }).scatterAdd(labels, labels.onesLike());
      return centres.zerosLike().scatterAdd(labels, points).div(counts.maximum(1).expandDims(1));
    };
    return gy.forLoop(30, trip, points.slice(0, 8));
  },
  byHand({ points }) {
    const [centres, sums, counts] = [points.slice(0, 32), new Float64Array(32), new Int32Array(8)];
    for (let trip = 0; trip < 30; trip++) {
      sums.fill(0);
      counts.fill(0);
      for (let point = 0; point < points.length; point += 4) {
        let least = Infinity;
        let label = 0;
        for (let centre = 0; centre < 8; centre++) {
          let squared = 0;
          for (let k = 0; k < 4; k++) {
            const apart = points[point + k] - centres[4 * centre + k];
            squared += apart * apart;
          }
          if (squared < least) {
            least = squared;
            label = centre;
          }
        }
        counts[label]++;
        for (let k = 0; k < 4; k++) sums[4 * label + k] += points[point + k];
      }
      for (let i = 0; i < 32; i++) centres[i] = sums[i] / Math.max(counts[i >> 2], 1);
    }
    return centres;
  },
};

/** The `logsumexp` of `offsets[k] + matrix[first + k * stride]`, for the loops by hand. */
function logSumExp(offsets, matrix, first, stride) {
  let largest = -Infinity;
  for (let k = 0; k < offsets.length; k++) {
    const term = offsets[k] + matrix[first + k * stride];
    if (term > largest) largest = term;
  }
  let sum = 0;
  for (let k = 0; k < offsets.length; k++) sum += Math.exp(offsets[k] + matrix[first + k * stride] - largest);
  return largest + Math.log(sum);
}

/** Optimal transport by Sinkhorn's method, in logarithms. `logsumexp` along each axis in turn. */
export const sinkhorn = {
  name: 'sinkhorn',
  tolerance: 1e-4,
  inputs: (draw) => ({ affinity: draw.uniform([100, 100], -20, 0) }),
  inGyre(gy, { affinity }) {
    const trip = (_, columns) => {
      const rows = affinity.add(columns).logsumexp({ axis: 1, keepdims: true }).neg();
      return affinity.add(rows).logsumexp({ axis: 0 }).neg();
    };
    return gy.forLoop(50, trip, gy.zeros([100], { dtype: 'float32' }));
  },
  byHand({ affinity }) {
    const n = 100;
    const [rows, columns] = [new Float32Array(n), new Float32Array(n)];
    for (let trip = 0; trip < 50; trip++) {
      for (let i = 0; i < n; i++) rows[i] = -logSumExp(columns, affinity, i * n, 1);
      for (let j = 0; j < n; j++) columns[j] = -logSumExp(rows, affinity, j, n);
    }
    return columns;
  },
};

/** The forward pass of a hidden Markov model with 10 states. A small `logsumexp` for each symbol. */
export const hiddenMarkov = {
  name: 'hidden-markov',
  tolerance: 1e-11,
  inputs: (draw) => ({
    moves: draw.uniform([10, 10], -4, 0, 'float64'),
    emissions: draw.uniform([6, 10], -3, 0, 'float64'),
    symbols: draw.integers([4000], 0, 6),
  }),
  inGyre(gy, { moves, emissions, symbols }) {
    const trip = (scores, symbol) => [
      scores.expandDims(1).add(moves).logsumexp({ axis: 0 }).add(emissions.take(symbol)),
      null,
    ];
    return gy.scan(trip, gy.zeros([10]), symbols)[0];
  },
  byHand({ moves, emissions, symbols }) {
    const n = 10;
    let [scores, next] = [new Float64Array(n), new Float64Array(n)];
    for (let t = 0; t < symbols.length; t++) {
      for (let to = 0; to < n; to++)
        next[to] = logSumExp(scores, moves, to, n) + emissions[symbols[t] * n + to];
      [scores, next] = [next, scores];
    }
    return scores;
  },
};
