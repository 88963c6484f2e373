// Models that are fitted by `grad`. The loops by hand have their gradients worked out on paper.

/** Logistic regression on 1,000 × 25 data. `grad` in the loop. */
export const logisticDescent = {
  name: 'logistic-descent',
  tolerance: 1e-4,
  inputs(draw) {
    const data = draw.normal([1000, 25]);
    const scores = data.matmul(draw.normal([25])).add(draw.normal([1000]).mul(3));
    return { data, labels: scores.greater(0).astype('float32') };
  },
  inGyre(gy, { data, labels }) {
    const loss = (weights) => {
      const scores = data.matmul(weights);
      return scores.exp().log1p().sub(labels.mul(scores)).mean();
    };
    return gy.forLoop(300, (_, w) => w.sub(gy.grad(loss)(w).mul(0.1)), gy.zeros([25], { dtype: 'float32' }));
  },
  byHand({ data, labels }) {
    const n = 25;
    const [weights, gradient] = [new Float32Array(n), new Float64Array(n)];
    for (let trip = 0; trip < 300; trip++) {
      gradient.fill(0);
      for (let row = 0; row < labels.length; row++) {
        let score = 0;
        for (let k = 0; k < n; k++) score += data[row * n + k] * weights[k];
        const miss = 1 / (1 + Math.exp(-score)) - labels[row];
        for (let k = 0; k < n; k++) gradient[k] += miss * data[row * n + k];
      }
      for (let k = 0; k < n; k++) weights[k] -= (0.1 * gradient[k]) / labels.length;
    }
    return weights;
  },
};

/** A softmax classifier of 10 classes, by descent with momentum on batches of 16. */
export const softmaxDescent = {
  name: 'softmax-descent',
  tolerance: 1e-4,
  inputs(draw) {
    const batches = draw.normal([1000, 16, 20]);
    return { batches, labels: batches.slice(0, 10, { axis: 2 }).argmax({ axis: 2 }) };
  },
  inGyre(gy, { batches, labels }) {
    const loss = (weights, batch, classes) => {
      const scores = batch.matmul(weights);
      const chosen = gy.where(classes.expandDims(1).equal(gy.arange(10)), scores, 0).sum({ axis: 1 });
      return scores.logsumexp({ axis: 1 }).sub(chosen).mean();
    };
    const trip = ([weights, momentum], [batch, classes]) => {
      const next = momentum.mul(0.9).add(gy.grad(loss)(weights, batch, classes));
      return [[weights.sub(next.mul(0.02)), next], null];
    };
    const zeros = gy.zeros([20, 10], { dtype: 'float32' });
    return gy.scan(trip, [zeros, zeros], [batches, labels])[0][0];
  },
  byHand({ batches, labels }) {
    const [weights, momentum, scores] = [new Float32Array(200), new Float32Array(200), new Float64Array(10)];
    for (let first = 0; first < labels.length; first += 16) {
      for (let i = 0; i < 200; i++) momentum[i] *= 0.9;
      for (let row = first; row < first + 16; row++) {
        let largest = -Infinity;
        for (let c = 0; c < 10; c++) {
          let score = 0;
          for (let k = 0; k < 20; k++) score += batches[row * 20 + k] * weights[k * 10 + c];
          scores[c] = score;
          if (score > largest) largest = score;
        }
        let sum = 0;
        for (let c = 0; c < 10; c++) sum += scores[c] = Math.exp(scores[c] - largest);
        for (let c = 0; c < 10; c++) {
          const miss = (scores[c] / sum - (c === labels[row] ? 1 : 0)) / 16;
          for (let k = 0; k < 20; k++) momentum[k * 10 + c] += miss * batches[row * 20 + k];
        }
      }
      for (let i = 0; i < 200; i++) weights[i] -= 0.02 * momentum[i];
    }
    return weights;
  },
};

/** The gradient of a recurrent network of 64 units, on a batch of 16 series. `grad` through a `scan`. */
export const rnnGradient = {
  name: 'rnn-gradient',
  tolerance: 1e-4,
  inputs: (draw) => ({ weights: draw.normal([64, 64]).mul(0.1), series: draw.normal([200, 16, 64]) }),
  inGyre(gy, { weights, series }) {
    const loss = (w) => {
      const trip = (state, x) => {
        const next = state.matmul(w).add(x).tanh();
        return [next, next];
      };
      return gy
        .scan(trip, gy.zeros([16, 64], { dtype: 'float32' }), series)[1]
        .square()
        .mean();
    };
    return gy.grad(loss)(weights);
  },
};
