// Dynamic programming: tables that are filled a row at a time.

/** Dynamic time warping of two series. A `scan` in a `scan`. */
export const timeWarp = {
  name: 'time-warp',
  tolerance: 1e-5,
  inputs: (draw) => ({ a: draw.normal([400]), b: draw.normal([400]) }),
  inGyre(gy, { a, b }) {
    const far = (n) => gy.full([n], Infinity, { dtype: 'float32' });
    const nextRow = (above, x) => {
      const cell = (left, [y, diagonal, up]) => {
        const cost = x
          .sub(y)
          .abs()
          .add(left.minimum(diagonal.minimum(up)));
        return [cost, cost];
      };
      const [, row] = gy.scan(cell, Infinity, [b, above.slice(0, -1), above.slice(1)]);
      return [gy.concat([far(1), row]), null];
    };
    return gy.scan(nextRow, far(401).update(0, 0), a)[0].slice(1);
  },
  byHand({ a, b }) {
    let above = new Float32Array(b.length + 1).fill(Infinity, 1);
    let row = new Float32Array(b.length + 1);
    for (let i = 0; i < a.length; i++) {
      let left = (row[0] = Infinity);
      for (let j = 0; j < b.length; j++) {
        row[j + 1] = left = Math.abs(a[i] - b[j]) + Math.min(above[j], above[j + 1], left);
      }
      [above, row] = [row, above];
    }
    return above.subarray(1);
  },
};

/** Levenshtein's distance between two strands of DNA. Integers, with the row updated in place by index. */
export const editDistance = {
  name: 'edit-distance',
  tolerance: 0,
  inputs: (draw) => ({ a: draw.integers([500], 0, 4), b: draw.integers([500], 0, 4) }),
  inGyre(gy, { a, b }) {
    const nextRow = (i, above) => {
      const cell = (j, row) => {
        const replace = above.take(j).add(a.take(i).notEqual(b.take(j)).astype('int32'));
        return row.update(j.add(1), replace.minimum(above.take(j.add(1)).minimum(row.take(j)).add(1)));
      };
      return gy.forLoop(500, cell, above.update(0, i.add(1)));
    };
    return gy.forLoop(500, nextRow, gy.arange(501));
  },
  byHand({ a, b }) {
    let above = Int32Array.from({ length: b.length + 1 }, (_, j) => j);
    let row = new Int32Array(b.length + 1);
    for (let i = 0; i < a.length; i++) {
      row[0] = i + 1;
      for (let j = 0; j < b.length; j++) {
        row[j + 1] = Math.min(above[j] + (a[i] === b[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1);
      }
      [above, row] = [row, above];
    }
    return above;
  },
};

/** The likeliest path through 16 hidden states. `max` and `argmax` forward, then a `scan` in reverse. */
export const viterbi = {
  name: 'viterbi',
  tolerance: 0,
  // Sums of these scores are exact in either precision, so every side breaks ties alike.
  inputs: (draw) => ({
    moves: draw.integers([16, 16], -256, 0).astype('float32').div(64),
    emissions: draw.integers([8, 16], -256, 0).astype('float32').div(64),
    symbols: draw.integers([5000], 0, 8),
  }),
  inGyre(gy, { moves, emissions, symbols }) {
    const forward = (scores, symbol) => {
      const options = scores.expandDims(1).add(moves);
      return [options.max({ axis: 0 }).add(emissions.take(symbol)), options.argmax({ axis: 0 })];
    };
    const [scores, origins] = gy.scan(forward, gy.zeros([16], { dtype: 'float32' }), symbols);
    return gy.scan((state, row) => [row.take(state), state], scores.argmax(), origins, { reverse: true })[1];
  },
  byHand({ moves, emissions, symbols }) {
    const n = 16;
    const [origins, path] = [new Int32Array(symbols.length * n), new Int32Array(symbols.length)];
    let [scores, next] = [new Float32Array(n), new Float32Array(n)];
    for (let t = 0; t < symbols.length; t++) {
      for (let to = 0; to < n; to++) {
        let best = -Infinity;
        let origin = 0;
        for (let from = 0; from < n; from++) {
          const score = scores[from] + moves[from * n + to];
          if (score > best) {
            best = score;
            origin = from;
          }
        }
        next[to] = best + emissions[symbols[t] * n + to];
        origins[t * n + to] = origin;
      }
      [scores, next] = [next, scores];
    }
    let state = scores.indexOf(Math.max(...scores));
    for (let t = symbols.length - 1; t >= 0; t--) {
      path[t] = state;
      state = origins[t * n + state];
    }
    return path;
  },
};

/** The most that a knapsack of each size can hold. A row that is shifted by a run-time distance. */
export const knapsack = {
  name: 'knapsack',
  tolerance: 0,
  inputs: (draw) => ({ weights: draw.integers([500], 1, 100), values: draw.integers([500], 1, 1000) }),
  inGyre(gy, { weights, values }) {
    const sizes = gy.arange(5001);
    const trip = (best, [weight, value]) => {
      const packed = best.take(sizes.sub(weight).maximum(0)).add(value);
      return [gy.where(sizes.greaterEqual(weight), best.maximum(packed), best), null];
    };
    return gy.scan(trip, sizes.zerosLike(), [weights, values])[0];
  },
  byHand({ weights, values }) {
    const best = new Int32Array(5001);
    for (let item = 0; item < weights.length; item++) {
      const weight = weights[item];
      const value = values[item];
      for (let size = 5000; size >= weight; size--) {
        const packed = best[size - weight] + value;
        if (packed > best[size]) best[size] = packed;
      }
    }
    return best;
  },
};

/** Floyd and Warshall's shortest paths. A row and a column at a run-time index, broadcast. */
export const shortestPaths = {
  name: 'shortest-paths',
  tolerance: 1e-6,
  inputs: (draw) => ({ lengths: draw.uniform([200, 200], 1, 100) }),
  inGyre(gy, { lengths }) {
    return gy.forLoop(
      200,
      (via, d) => d.minimum(d.take(via, { axis: 1 }).expandDims(1).add(d.take(via))),
      lengths,
    );
  },
  byHand({ lengths }) {
    const [n, d] = [200, lengths.slice()];
    for (let via = 0; via < n; via++) {
      for (let from = 0; from < n; from++) {
        const first = d[from * n + via];
        for (let to = 0; to < n; to++) {
          const length = first + d[via * n + to];
          if (length < d[from * n + to]) d[from * n + to] = length;
        }
      }
    }
    return d;
  },
};

/** An American put on a binomial tree. The state keeps its shape, so only the loop by hand skips dead nodes. */
export const optionTree = {
  name: 'option-tree',
  tolerance: 1e-10,
  inputs: (draw) => ({ prices: draw.table([2001], (i) => 100 * 1.005 ** (2 * i - 2000), 'float64') }),
  inGyre(gy, { prices }) {
    const trip = (_, { prices, values }) => {
      const earlier = prices.mul(1.005);
      const held = values.mul(0.49874).add(values.roll(-1).mul(0.50124));
      return { prices: earlier, values: held.maximum(gy.sub(105, earlier)) };
    };
    return gy.forLoop(2000, trip, { prices, values: gy.sub(105, prices).maximum(0) }).values.slice(0, 1);
  },
  byHand(inputs) {
    const prices = inputs.prices.slice();
    const values = prices.map((price) => Math.max(105 - price, 0));
    for (let nodes = 2000; nodes > 0; nodes--) {
      for (let i = 0; i < nodes; i++) {
        prices[i] *= 1.005;
        values[i] = Math.max(0.49874 * values[i] + 0.50124 * values[i + 1], 105 - prices[i]);
      }
    }
    return values.subarray(0, 1);
  },
};
