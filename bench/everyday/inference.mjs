// Statistical models of series, clusters and sequences.

/**
 * The volatility behind 250 returns, by 1,000 particles whose noise is given. A `cond` resamples them when
 * few carry the weight, by `cumsum` and a search.
 */
export const particleFilter = {
  name: 'particle-filter',
  tolerance: 1e-9,
  inputs: (draw) => ({
    returns: draw
      .normal([250], 'float64')
      .mul(draw.table([250], (i) => Math.exp(Math.sin(i / 15)), 'float64')),
    shocks: draw.normal([250, 1000], 'float64'),
    offsets: draw.uniform([250], 0, 1, 'float64'),
  }),
  inGyre(gy, { returns, shocks, offsets }) {
    const n = 1000;
    const even = gy.full([n], 1 / n);
    const search = (running, targets) => {
      const halve = (_, [low, high]) => {
        const middle = low.add(high).floorDiv(2);
        const isBelow = running.take(middle).less(targets);
        return [gy.where(isBelow, middle.add(1), low), gy.where(isBelow, high, middle)];
      };
      const ends = [0, n - 1].map((end) => gy.full([n], end, { dtype: 'int32' }));
      return gy.forLoop(Math.ceil(Math.log2(n)), halve, ends)[1];
    };
    const trip = ([levels, weights], [seen, shock, offset]) => {
      const moved = levels.mul(0.95).add(shock.mul(0.4));
      const likelihood = moved.add(seen.square().mul(moved.neg().exp())).mul(-0.5).exp();
      const scores = weights.mul(likelihood);
      const shares = scores.div(scores.sum());
      const resample = () => [moved.take(search(shares.cumsum(), gy.arange(n).add(offset).div(n))), even];
      const isThin = shares.dot(shares).greater(1.5 / n);
      return [gy.cond(isThin, resample, () => [moved, shares]), shares.dot(moved)];
    };
    return gy.scan(trip, [gy.zeros([n]), even], [returns, shocks, offsets])[1];
  },
  byHand({ returns, shocks, offsets }) {
    const n = 1000;
    const [levels, moved, weights] = [n, n, n].map((length) => new Float64Array(length));
    weights.fill(1 / n);
    return returns.map((seen, trip) => {
      let [total, squares, mean] = [0, 0, 0];
      for (let i = 0; i < n; i++) {
        const level = (moved[i] = 0.95 * levels[i] + 0.4 * shocks[trip * n + i]);
        total += weights[i] *= Math.exp(-0.5 * (level + seen * seen * Math.exp(-level)));
      }
      for (let i = 0; i < n; i++) {
        const share = (weights[i] /= total);
        squares += share * share;
        mean += share * moved[i];
      }
      if (squares > 1.5 / n) {
        for (let i = 0, from = 0, running = weights[0]; i < n; i++) {
          while (running < (i + offsets[trip]) / n && from < n - 1) running += weights[++from];
          levels[i] = moved[from];
        }
        weights.fill(1 / n);
      } else levels.set(moved);
      return mean;
    });
  },
};

/** The means of 5 Gaussians, by EM on 1,500 × 3 data. `vmap` of `cholesky` and `solve` in a loop. */
export const gaussianMixture = {
  name: 'gaussian-mixture',
  tolerance: 1e-9,
  inputs(draw) {
    const centres = draw.normal([5, 3], 'float64').mul(2.5);
    return { points: centres.take(draw.integers([1500], 0, 5)).add(draw.normal([1500, 3], 'float64')) };
  },
  inGyre(gy, { points }) {
    const logDensity = (share, mean, covariance) => {
      const root = covariance.cholesky();
      const white = gy.solve(root, points.sub(mean).transpose());
      const logScale = root.mul(gy.eye(3)).sum({ axis: 1 }).log().sum();
      return white.square().sum({ axis: 0 }).mul(-0.5).sub(logScale).add(share.log());
    };
    const fit = (weights) => {
      const total = weights.sum();
      const mean = weights.matmul(points).div(total);
      const centred = points.sub(mean);
      const covariance = centred.transpose().mul(weights).matmul(centred).div(total);
      return [total.div(1500), mean, covariance.add(gy.eye(3).mul(1e-6))];
    };
    const trip = (_, model) => {
      const scores = gy.vmap(logDensity)(...model);
      return gy.vmap(fit)(scores.sub(scores.logsumexp({ axis: 0 })).exp());
    };
    return gy.forLoop(40, trip, [gy.full([5], 0.2), points.slice(0, 5), gy.eye(3).broadcastTo([5, 3, 3])])[1];
  },
  byHand({ points }) {
    const [n, d, groups] = [1500, 3, 5];
    const means = points.slice(0, groups * d);
    const roots = Float64Array.from({ length: groups * d * d }, (_, i) => ((i % (d * d)) % (d + 1) ? 0 : 1));
    const [levels, scores, white] = [groups, groups, d].map((length) => new Float64Array(length));
    const [totals, sums, products] = [1, d, d * d].map((each) => new Float64Array(groups * each));
    for (let trip = 0; trip < 40; trip++) {
      for (const moments of [totals, sums, products]) moments.fill(0);
      for (let at = 0; at < n * d; at += d) {
        let [largest, total] = [-Infinity, 0];
        for (let g = 0; g < groups; g++) {
          let score = levels[g];
          for (let i = 0, row = g * d * d; i < d; i++, row += d) {
            let rest = points[at + i] - means[g * d + i];
            for (let j = 0; j < i; j++) rest -= roots[row + j] * white[j];
            white[i] = rest / roots[row + i];
            score -= 0.5 * white[i] * white[i];
          }
          scores[g] = score;
          if (score > largest) largest = score;
        }
        for (let g = 0; g < groups; g++) total += scores[g] = Math.exp(scores[g] - largest);
        for (let g = 0; g < groups; g++) {
          const weight = scores[g] / total;
          totals[g] += weight;
          for (let i = 0, row = g * d * d; i < d; i++, row += d) {
            const weighted = weight * points[at + i];
            sums[g * d + i] += weighted;
            for (let j = 0; j <= i; j++) products[row + j] += weighted * points[at + j];
          }
        }
      }
      for (let g = 0; g < groups; g++) {
        levels[g] = Math.log(totals[g] / n);
        for (let i = 0, row = g * d * d; i < d; i++, row += d) {
          means[g * d + i] = sums[g * d + i] / totals[g];
          for (let j = 0, other = g * d * d; j <= i; j++, other += d) {
            let rest = products[row + j] / totals[g] - means[g * d + i] * means[g * d + j];
            for (let k = 0; k < j; k++) rest -= roots[row + k] * roots[other + k];
            roots[row + j] = i === j ? Math.sqrt(rest + 1e-6) : rest / roots[other + j];
          }
          levels[g] -= Math.log(roots[row + i]);
        }
      }
    }
    return means;
  },
};

/** Predictors of order 18 for 498 frames of sound. Sums of shifted products, then Levinson's recursion under `vmap`. */
export const levinson = {
  name: 'levinson',
  tolerance: 1e-3,
  inputs: (draw) => ({
    sound: draw
      .table([80000], (i) => Math.sin(0.2 * i + 40 * Math.sin(i / 900)) + 0.5 * Math.sin(0.83 * i))
      .add(draw.normal([80000]).mul(0.2)),
  }),
  inGyre(gy, { sound }) {
    const [size, order] = [400, 18];
    const lags = gy.arange(order + 1);
    const predictor = (frame) => {
      const correlation = gy.stack(
        Array.from({ length: order + 1 }, (_, lag) => frame.slice(lag).dot(frame.slice(0, size - lag))),
      );
      const raise = (i, [a, error]) => {
        const back = i.add(1).sub(lags);
        const mirror = (x) => gy.where(back.greaterEqual(0), x.take(back), 0);
        const reflection = a.dot(mirror(correlation)).div(error).neg();
        return [a.add(mirror(a).mul(reflection)), error.mul(gy.sub(1, reflection.square()))];
      };
      return gy.forLoop(order, raise, [lags.equal(0).astype('float32'), correlation.take(0)])[0];
    };
    const taper = gy.window('hamming', size, { periodic: false, dtype: 'float32' });
    return gy.vmap(predictor)(sound.frame({ size, hop: 160 }).mul(taper));
  },
  byHand({ sound }) {
    const [size, hop, order, frames] = [400, 160, 18, 498];
    const taper = new Float64Array(size).map((_, i) => 0.54 - 0.46 * Math.cos((2 * Math.PI * i) / (size - 1)));
    const [frame, correlation, a] = [size, order + 1, order + 1].map((length) => new Float64Array(length));
    const predictors = new Float32Array(frames * (order + 1));
    for (let f = 0; f < frames; f++) {
      for (let i = 0; i < size; i++) frame[i] = sound[f * hop + i] * taper[i];
      for (let lag = 0; lag <= order; lag++) {
        let sum = 0;
        for (let i = lag; i < size; i++) sum += frame[i] * frame[i - lag];
        correlation[lag] = sum;
      }
      a.fill(0)[0] = 1;
      for (let m = 1, error = correlation[0]; m <= order; m++) {
        let sum = 0;
        for (let j = 0; j < m; j++) sum += a[j] * correlation[m - j];
        const reflection = -sum / error;
        for (let j = 0; 2 * j <= m; j++) {
          const low = a[j];
          const high = a[m - j];
          a[j] = low + reflection * high;
          a[m - j] = high + reflection * low;
        }
        error *= 1 - reflection * reflection;
      }
      predictors.set(a, f * (order + 1));
    }
    return predictors;
  },
};

/** Causal attention with 3 heads, fitted to 4 sequences of 37 × 24. `grad` of batched products and a softmax. */
export const attentionDescent = {
  name: 'attention-descent',
  tolerance: 1e-4,
  inputs: (draw) => ({
    start: draw.normal([4, 24, 24]).mul(0.2),
    sequences: draw.normal([4, 38, 24]).cumsum({ axis: 1 }),
  }),
  inGyre(gy, { start, sequences }) {
    const centred = sequences.sub(sequences.mean({ axis: 2, keepdims: true }));
    const tokens = centred.div(centred.square().mean({ axis: 2, keepdims: true }).sqrt());
    const [given, wanted] = [tokens.slice(0, -1, { axis: 1 }), tokens.slice(1, null, { axis: 1 })];
    const isPast = gy.arange(37).expandDims(1).greaterEqual(gy.arange(37));
    const loss = ([toQuery, toKey, toValue, toOutput]) => {
      const heads = (weights) => given.matmul(weights).reshape([4, 37, 3, 8]).transpose([0, 2, 1, 3]);
      const affinity = heads(toQuery).matmul(heads(toKey).transpose([0, 1, 3, 2]));
      const scores = gy.where(isPast, affinity.div(Math.sqrt(8)), -Infinity);
      const attention = scores.sub(scores.logsumexp({ axis: 3, keepdims: true })).exp();
      const mixed = attention.matmul(heads(toValue)).transpose([0, 2, 1, 3]).reshape([4, 37, 24]);
      return mixed.matmul(toOutput).sub(wanted).square().mean();
    };
    return gy.forLoop(30, (_, weights) => weights.sub(gy.grad(loss)(weights).mul(0.3)), start);
  },
};
