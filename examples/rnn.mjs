// Trains a recurrent network to repeat the bit that it saw three steps ago. New data, the forward scan, its
// gradient and Adam's update of weights that live outside are all one loop, and training is one call.
import * as gy from 'gyre';
import { adam } from 'gyre/solvers';

await gy.init();

const [HIDDEN, DELAY, LENGTH, BATCH] = [16, 3, 20, 32];
const float32 = { dtype: 'float32' };

const randomWeight = (seed, shape) =>
  gy.variable(gy.random.normal(gy.random.key(seed), shape, float32).mul(0.2));
export const weights = {
  input: randomWeight(1, [HIDDEN]),
  recurrent: randomWeight(2, [HIDDEN, HIDDEN]),
  output: randomWeight(3, [HIDDEN]),
};

function predict(bits) {
  const cell = (state, bit) => {
    const next = gy.tanh(state.matmul(weights.recurrent).add(bit.expandDims(1).mul(weights.input)));
    return [next, next.matmul(weights.output)];
  };
  return gy.scan(cell, gy.zeros([BATCH, HIDDEN], float32), bits)[1];
}

const optimizer = adam({ rate: 0.01 });
const train = gy.compile((key) => {
  const step = (state, batchKey) => {
    const bits = gy.random.normal(batchKey, [LENGTH, BATCH], float32).sign();
    const loss = predict(bits).slice(DELAY).sub(bits.slice(0, -DELAY)).square().mean();
    const [moved, next] = optimizer.step(weights, gy.gradients(loss, weights), state);
    gy.tree.map((weight, value) => weight.assign(value), weights, moved);
    return [next, loss];
  };
  return gy.scan(step, optimizer.init(weights), gy.random.split(key, 600))[1];
});

export const losses = train(gy.random.key(0)).toArray();
for (const step of [1, 10, 30, 100, 300, 600])
  console.log(`step ${step}: loss ${losses[step - 1].toFixed(5)}`);
