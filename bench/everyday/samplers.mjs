// Loops that draw random numbers. Those by hand use `Math.random`, which is cheaper than a keyed generator.

/** Box and Muller's transform gives two normal numbers at once. `out` has an even length. */
function fillNormal(out) {
  for (let i = 0; i < out.length; i += 2) {
    const radius = Math.sqrt(-2 * Math.log(1 - Math.random()));
    const angle = 2 * Math.PI * Math.random();
    out[i] = radius * Math.cos(angle);
    out[i + 1] = radius * Math.sin(angle);
  }
}

/** 4,096 paths of a share's price. `random.normal` and `exp`. */
export const monteCarlo = {
  name: 'monte-carlo',
  tolerance: 1e-4,
  otherDraws: { peers: ['JAX', 'JavaScript'], tolerance: 0.02 },
  inputs: (draw, gy) => ({ key: gy.random.key(1), start: draw.table([4096], () => 100) }),
  inGyre(gy, { key, start }) {
    const trip = (i, prices) => {
      const shocks = gy.random.normal(gy.random.foldIn(key, i), [4096], { dtype: 'float32' });
      return prices.mul(shocks.mul(0.0125).add(0.0002).exp());
    };
    return gy.forLoop(250, trip, start);
  },
  byHand({ start }) {
    const [prices, shocks] = [start.slice(), new Float32Array(start.length)];
    for (let trip = 0; trip < 250; trip++) {
      fillNormal(shocks);
      for (let i = 0; i < prices.length; i++) prices[i] *= Math.exp(0.0125 * shocks[i] + 0.0002);
    }
    return prices;
  },
};

/** 256 Metropolis chains in a double well, each giving its mean square. `vmap` of a loop over scalars. */
export const metropolis = {
  name: 'metropolis',
  tolerance: 1e-10,
  otherDraws: { peers: ['JavaScript'], tolerance: 0.02 },
  inputs: (draw, gy) => ({
    keys: gy.random.split(gy.random.key(2), 256),
    starts: draw.uniform([256], -1, 1, 'float64'),
  }),
  inGyre(gy, { keys, starts }) {
    const energy = (x) => x.square().sub(1).square().mul(2);
    const chain = (key, start) => {
      const trip = (i, { x, total }) => {
        const [move, luck] = gy.random.uniform(gy.random.foldIn(key, i), [2]);
        const proposal = x.add(move.mul(2).sub(1));
        const next = gy.where(luck.less(energy(x).sub(energy(proposal)).exp()), proposal, x);
        return { x: next, total: total.add(next.square()) };
      };
      return gy.forLoop(600, trip, { x: start, total: 0 }).total.div(600);
    };
    return gy.vmap(chain)(keys, starts);
  },
  byHand({ starts }) {
    const energy = (x) => 2 * (x * x - 1) * (x * x - 1);
    return starts.map((start) => {
      let x = start;
      let total = 0;
      for (let trip = 0; trip < 600; trip++) {
        const proposal = x + 2 * Math.random() - 1;
        if (Math.random() < Math.exp(energy(x) - energy(proposal))) x = proposal;
        total += x * x;
      }
      return total / 600;
    });
  },
};

/** 32 chains of Hamiltonian Monte Carlo in 8 dimensions. `vmap` of nested loops, with `grad` inside. */
export const hamiltonian = {
  name: 'hamiltonian',
  tolerance: 1e-8,
  otherDraws: { peers: ['JAX', 'JavaScript'], tolerance: 0.04 },
  inputs: (draw, gy) => ({
    keys: gy.random.split(gy.random.key(3), 32),
    stiffness: draw.table([8], (i) => 1 + i / 4, 'float64'),
  }),
  inGyre(gy, { keys, stiffness }) {
    const potential = (x) => stiffness.mul(x.square()).div(2).add(x.square().square().div(4)).sum();
    const energy = (x, p) => potential(x).add(p.square().sum().div(2));
    const leap = (_, [x, p]) => {
      const halfway = x.add(p.mul(0.05));
      const next = p.sub(gy.grad(potential)(halfway).mul(0.1));
      return [halfway.add(next.mul(0.05)), next];
    };
    const trip = (x, key) => {
      const [forPush, forLuck] = gy.random.split(key);
      const push = gy.random.normal(forPush, [8]);
      const [y, p] = gy.forLoop(10, leap, [x, push]);
      const next = gy.where(gy.random.uniform(forLuck).less(energy(x, push).sub(energy(y, p)).exp()), y, x);
      return [next, next];
    };
    const chain = (key) =>
      gy
        .scan(trip, gy.zeros([8]), gy.random.split(key, 200))[1]
        .square()
        .mean({ axis: 0 });
    return gy.vmap(chain)(keys);
  },
  byHand({ stiffness }) {
    const n = stiffness.length;
    const [squares, x, y, p] = [32 * n, n, n, n].map((length) => new Float64Array(length));
    const energy = () => {
      let sum = 0;
      for (let k = 0; k < n; k++) {
        const squared = y[k] * y[k];
        sum += (stiffness[k] * squared) / 2 + (squared * squared) / 4 + (p[k] * p[k]) / 2;
      }
      return sum;
    };
    for (let chain = 0; chain < 32; chain++) {
      x.fill(0);
      for (let trip = 0; trip < 200; trip++) {
        fillNormal(p);
        y.set(x);
        const before = energy();
        for (let leap = 0; leap < 10; leap++) {
          for (let k = 0; k < n; k++) {
            const halfway = y[k] + 0.05 * p[k];
            p[k] -= 0.1 * halfway * (stiffness[k] + halfway * halfway);
            y[k] = halfway + 0.05 * p[k];
          }
        }
        if (Math.random() < Math.exp(before - energy())) x.set(y);
        for (let k = 0; k < n; k++) squares[chain * n + k] += (x[k] * x[k]) / 200;
      }
    }
    return squares;
  },
};

/** The magnetisation of a 64² Ising lattice, with the squares of one colour updated on each trip. */
export const ising = {
  name: 'ising',
  // The last bit of an `exp` may decide a flip.
  tolerance: 1e-3,
  otherDraws: { peers: ['JavaScript'], tolerance: 0.015 },
  inputs: (draw, gy) => ({ key: gy.random.key(4), start: draw.table([64, 64], () => 1) }),
  inGyre(gy, { key, start }) {
    const colours = gy.arange(64).expandDims(1).add(gy.arange(64)).mod(2);
    const trip = (spins, i) => {
      const around = spins
        .roll(1, { axis: 0 })
        .add(spins.roll(-1, { axis: 0 }))
        .add(spins.roll(1, { axis: 1 }))
        .add(spins.roll(-1, { axis: 1 }));
      const luck = gy.random.uniform(gy.random.foldIn(key, i), [64, 64], { dtype: 'float32' });
      const flips = colours.equal(i.mod(2)).logicalAnd(luck.less(spins.mul(around).neg().exp()));
      const next = gy.where(flips, spins.neg(), spins);
      return [next, next.mean()];
    };
    return gy.scan(trip, start, gy.arange(200))[1];
  },
  byHand({ start }) {
    const [n, spins, means] = [64, start.slice(), new Float32Array(200)];
    let total = spins.reduce((sum, spin) => sum + spin);
    for (let trip = 0; trip < 200; trip++) {
      for (let y = 0; y < n; y++) {
        const row = y * n;
        const up = ((y + n - 1) % n) * n;
        const down = ((y + 1) % n) * n;
        for (let x = (y + trip) % 2; x < n; x += 2) {
          const around =
            spins[up + x] + spins[down + x] + spins[row + ((x + n - 1) % n)] + spins[row + ((x + 1) % n)];
          if (Math.random() < Math.exp(-spins[row + x] * around)) {
            spins[row + x] *= -1;
            total += 2 * spins[row + x];
          }
        }
      }
      means[trip] = total / (n * n);
    }
    return means;
  },
};
