// Fluids, molecules and quantum states.

const EAST = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const NORTH = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const OPPOSITE = [0, 3, 4, 1, 2, 7, 8, 5, 6];
const WEIGHTS = [16, 4, 4, 4, 4, 1, 1, 1, 1].map((share) => share / 36);

/** The speed of a flow past a cylinder, on a D2Q9 lattice of 45 × 131. Sums over a short first axis, and `roll`. */
export const latticeBoltzmann = {
  name: 'lattice-boltzmann',
  tolerance: 1e-4,
  inputs: (draw) => ({
    solid: draw.table([45, 131], (i) => Math.hypot(Math.floor(i / 131) - 21, (i % 131) - 30)).less(6),
    inflow: draw.uniform([45, 131], 0.09, 0.11),
  }),
  inGyre(gy, { solid, inflow }) {
    const [east, north, weights] = [EAST, NORTH, WEIGHTS].map((values) =>
      gy.tensor(values, { shape: [9, 1, 1], dtype: 'float32' }),
    );
    const moments = (f) => {
      const density = f.sum({ axis: 0 });
      return [density, ...[east, north].map((c) => f.mul(c).sum({ axis: 0 }).div(density))];
    };
    const equilibrium = (density, u, v) => {
      const along = east.mul(u).add(north.mul(v));
      const series = along.mul(3).add(along.square().mul(4.5)).sub(u.square().add(v.square()).mul(1.5));
      return weights.mul(density).mul(series.add(1));
    };
    const trip = (_, f) => {
      const relaxed = f.add(
        equilibrium(...moments(f))
          .sub(f)
          .mul(1.6),
      );
      const leaving = gy.where(solid, f.take(OPPOSITE), relaxed);
      return gy.stack([...leaving].map((g, k) => g.roll([NORTH[k], EAST[k]], { axis: [0, 1] })));
    };
    const [, u, v] = moments(gy.forLoop(100, trip, equilibrium(1, inflow, gy.zerosLike(inflow))));
    return u.square().add(v.square()).sqrt();
  },
  byHand({ solid, inflow }) {
    const [rows, columns, n] = [45, 131, 45 * 131];
    let [f, next] = [new Float32Array(9 * n), new Float32Array(9 * n)];
    const speeds = new Float32Array(n);
    const equilibrium = (k, density, u, v) => {
      const along = EAST[k] * u + NORTH[k] * v;
      return WEIGHTS[k] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
    };
    for (let i = 0; i < n; i++) for (let k = 0; k < 9; k++) f[9 * i + k] = equilibrium(k, 1, inflow[i], 0);
    const offsets = new Int32Array(9);
    for (let trip = 0; trip <= 100; trip++) {
      for (let y = 0; y < rows; y++) {
        for (let k = 0; k < 9; k++) offsets[k] = ((y + NORTH[k] + rows) % rows) * columns;
        for (let x = 0; x < columns; x++) {
          const i = y * columns + x;
          const at = 9 * i;
          let density = 0;
          for (let k = 0; k < 9; k++) density += f[at + k];
          const u = (f[at + 1] - f[at + 3] + f[at + 5] - f[at + 6] - f[at + 7] + f[at + 8]) / density;
          const v = (f[at + 2] - f[at + 4] + f[at + 5] + f[at + 6] - f[at + 7] - f[at + 8]) / density;
          if (trip === 100) {
            speeds[i] = Math.sqrt(u * u + v * v);
            continue;
          }
          for (let k = 0; k < 9; k++) {
            let to = x + EAST[k];
            if (to < 0) to = columns - 1;
            else if (to === columns) to = 0;
            next[9 * (offsets[k] + to) + k] = solid[i]
              ? f[at + OPPOSITE[k]]
              : f[at + k] + 1.6 * (equilibrium(k, density, u, v) - f[at + k]);
          }
        }
      }
      [f, next] = [next, f];
    }
    return speeds;
  },
};

/** The velocities of 125 atoms in a periodic box. All pairs, with the nearest image and a cut-off. */
export const lennardJones = {
  name: 'lennard-jones',
  tolerance: 1e-9,
  inputs: (draw) => ({
    positions: draw.table([125, 3], (i) => 1.2 * (Math.floor(i / 3 / 5 ** (i % 3)) % 5), 'float64'),
    velocities: draw.normal([125, 3], 'float64'),
  }),
  inGyre(gy, { positions, velocities }) {
    const [box, cutOff, dt] = [6, 2.5, 0.004];
    const forces = (x) => {
      const direct = x.expandDims(1).sub(x);
      const apart = direct.sub(direct.div(box).round().mul(box));
      const squared = apart.square().sum({ axis: 2 });
      const isNear = squared.greater(0).logicalAnd(squared.less(cutOff ** 2));
      const inverse = gy.where(isNear, gy.div(1, squared), 0);
      const sixth = inverse.pow(3);
      const strength = inverse.mul(sixth).mul(sixth.mul(48).sub(24));
      return apart.mul(strength.expandDims(2)).sum({ axis: 1 });
    };
    const trip = (_, { x, v, a }) => {
      const halfway = v.add(a.mul(dt / 2));
      const moved = x.add(halfway.mul(dt)).mod(box);
      const pull = forces(moved);
      return { x: moved, v: halfway.add(pull.mul(dt / 2)), a: pull };
    };
    return gy.forLoop(100, trip, { x: positions, v: velocities, a: forces(positions) }).v;
  },
  byHand({ positions, velocities }) {
    const [box, cutOff, dt, n] = [6, 2.5, 0.004, positions.length];
    const [x, v, a] = [positions.slice(), velocities.slice(), new Float64Array(n)];
    const nearest = (d) => d - box * Math.floor(d / box + 0.5);
    const findForces = () => {
      a.fill(0);
      for (let i = 0; i < n; i += 3) {
        for (let j = 0; j < i; j += 3) {
          const dx = nearest(x[i] - x[j]);
          const dy = nearest(x[i + 1] - x[j + 1]);
          const dz = nearest(x[i + 2] - x[j + 2]);
          const squared = dx * dx + dy * dy + dz * dz;
          if (squared >= cutOff * cutOff) continue;
          const inverse = 1 / squared;
          const sixth = inverse * inverse * inverse;
          const strength = inverse * sixth * (48 * sixth - 24);
          a[i] += strength * dx;
          a[i + 1] += strength * dy;
          a[i + 2] += strength * dz;
          a[j] -= strength * dx;
          a[j + 1] -= strength * dy;
          a[j + 2] -= strength * dz;
        }
      }
    };
    findForces();
    for (let trip = 0; trip < 100; trip++) {
      for (let i = 0; i < n; i++) {
        v[i] += (a[i] * dt) / 2;
        x[i] += v[i] * dt;
        x[i] -= box * Math.floor(x[i] / box);
      }
      findForces();
      for (let i = 0; i < n; i++) v[i] += (a[i] * dt) / 2;
    }
    return v;
  },
};

/** 11 qubits, measured after 30 layers of X rotations and controlled Zs. Complex 2 × 2 products. */
export const quantumCircuit = {
  name: 'quantum-circuit',
  tolerance: 1e-4,
  inputs: (draw) => ({ angles: draw.uniform([30, 11], 0, Math.PI) }),
  inGyre(gy, { angles }) {
    const qubits = 11;
    const basis = gy.arange(2 ** qubits);
    const bits = basis
      .expandDims(1)
      .floorDiv(gy.pow(2, gy.arange(qubits)))
      .mod(2);
    const pairs = bits
      .slice(1, null, { axis: 1 })
      .mul(bits.slice(0, -1, { axis: 1 }))
      .sum({ axis: 1 });
    const signs = gy.sub(1, pairs.mod(2).mul(2));
    const layer = (state, turns) => {
      for (let q = 0; q < qubits; q++) {
        const half = turns.take(q).div(2);
        const [stay, flip] = [gy.complex(half.cos(), 0), gy.complex(0, half.sin().neg())];
        const gate = gy.stack([stay, flip, flip, stay]).reshape([2, 2]);
        state = gate.matmul(state.reshape([-1, 2, 2 ** q])).reshape([-1]);
      }
      return [state.mul(signs), null];
    };
    return gy.scan(layer, basis.equal(0).astype('complex64'), angles)[0].abs().square();
  },
  byHand({ angles }) {
    const [qubits, n] = [11, 2 ** 11];
    const [re, im, signs] = [new Float32Array(n), new Float32Array(n), new Int8Array(n).fill(1)];
    for (let i = 0; i < n; i++) for (let pairs = i & (i >> 1); pairs; pairs &= pairs - 1) signs[i] *= -1;
    re[0] = 1;
    for (let first = 0; first < angles.length; first += qubits) {
      for (let q = 0; q < qubits; q++) {
        const [c, s, bit] = [Math.cos(angles[first + q] / 2), Math.sin(angles[first + q] / 2), 1 << q];
        for (let block = 0; block < n; block += 2 * bit) {
          for (let i = block, j = block + bit; i < block + bit; i++, j++) {
            const lowRe = re[i];
            const lowIm = im[i];
            re[i] = c * lowRe + s * im[j];
            im[i] = c * lowIm - s * re[j];
            re[j] = c * re[j] + s * lowIm;
            im[j] = c * im[j] - s * lowRe;
          }
        }
      }
      for (let i = 0; i < n; i++) {
        re[i] *= signs[i];
        im[i] *= signs[i];
      }
    }
    return re.map((value, i) => value * value + im[i] * im[i]);
  },
};

/** A wave packet at a barrier, by Crank and Nicolson's method on 501 points. Complex tridiagonal sweeps in a loop. */
export const wavePacket = {
  name: 'wave-packet',
  tolerance: 1e-10,
  inputs: (draw) => ({
    potential: draw.table([501], (i) => (Math.abs(i - 250) < 3 ? 0.3 : 0), 'float64'),
    envelope: draw.table([501], (i) => Math.exp(-(((i - 170) / 25) ** 2)), 'float64'),
  }),
  // Each step solves (1 + iH/2)·mean = psi, with H = potential - (second difference)/2, and 2·mean - psi is the next.
  inGyre(gy, { potential, envelope }) {
    const beside = gy.complex(0, -0.25);
    const diagonal = gy.complex(1, potential.add(1).div(2));
    const zero = gy.complex(0, 0);
    const keep = (value) => [value, value];
    const factor = (last, d) => keep(gy.div(1, d.sub(beside.square().mul(last))));
    const [, inverses] = gy.scan(factor, zero, diagonal);
    const down = (last, [value, inverse]) => keep(value.sub(beside.mul(last)).mul(inverse));
    const up = (last, [value, inverse]) => keep(value.sub(beside.mul(inverse).mul(last)));
    const trip = (_, psi) => {
      const [, swept] = gy.scan(down, zero, [psi, inverses]);
      const [, mean] = gy.scan(up, zero, [swept, inverses], { reverse: true });
      return mean.mul(2).sub(psi);
    };
    const start = envelope.mul(gy.arange(501).mul(0.7).cis());
    return gy.forLoop(250, trip, start).abs().square();
  },
  byHand({ potential, envelope }) {
    const n = potential.length;
    const re = envelope.map((value, i) => value * Math.cos(0.7 * i));
    const im = envelope.map((value, i) => value * Math.sin(0.7 * i));
    const [inverseRe, inverseIm, sweptRe, sweptIm] = [n, n, n, n].map((length) => new Float64Array(length));
    for (let i = 0, lastRe = 0, lastIm = 0; i < n; i++) {
      const a = 1 + lastRe / 16;
      const b = (potential[i] + 1) / 2 + lastIm / 16;
      inverseRe[i] = lastRe = a / (a * a + b * b);
      inverseIm[i] = lastIm = -b / (a * a + b * b);
    }
    for (let trip = 0; trip < 250; trip++) {
      for (let i = 0, lastRe = 0, lastIm = 0; i < n; i++) {
        const a = re[i] - 0.25 * lastIm;
        const b = im[i] + 0.25 * lastRe;
        sweptRe[i] = lastRe = a * inverseRe[i] - b * inverseIm[i];
        sweptIm[i] = lastIm = a * inverseIm[i] + b * inverseRe[i];
      }
      for (let i = n - 1, lastRe = 0, lastIm = 0; i >= 0; i--) {
        const a = inverseRe[i] * lastRe - inverseIm[i] * lastIm;
        const b = inverseRe[i] * lastIm + inverseIm[i] * lastRe;
        lastRe = sweptRe[i] - 0.25 * b;
        lastIm = sweptIm[i] + 0.25 * a;
        re[i] = 2 * lastRe - re[i];
        im[i] = 2 * lastIm - im[i];
      }
    }
    return re.map((value, i) => value * value + im[i] * im[i]);
  },
};

/** The proteins in each of 500 cells, by Gillespie's method. `vmap` of a `whileLoop` over integer counts. */
export const gillespie = {
  name: 'gillespie',
  tolerance: 1e-10,
  otherDraws: { peers: ['JavaScript'], tolerance: 0.1 },
  inputs: (draw, gy) => ({
    keys: gy.random.split(gy.random.key(5), 500),
    // Transcription, the decay of a messenger, translation, and the decay of a protein.
    rates: gy.tensor([2, 1, 5, 0.2]),
  }),
  inGyre(gy, { keys, rates }) {
    const changes = gy.tensor([1, 0, -1, 0, 0, 1, 0, -1], { shape: [4, 2], dtype: 'int32' });
    const cell = (key) => {
      const react = ({ time, counts, events }) => {
        const [messengers, proteins] = counts;
        const running = rates.mul(gy.stack([1, messengers, messengers, proteins])).cumsum();
        const total = running.take(-1);
        const [wait, luck] = gy.random.uniform(gy.random.foldIn(key, events), [2]);
        const next = time.sub(wait.neg().log1p().div(total));
        const change = changes.take(running.greater(luck.mul(total)).argmax());
        const after = gy.where(next.less(15), counts.add(change), counts);
        return { time: next, counts: after, events: events.add(1) };
      };
      const start = { time: 0, counts: gy.zeros([2], { dtype: 'int32' }), events: 0 };
      return gy.whileLoop(({ time }) => time.less(15), react, start).counts.take(1);
    };
    return gy.vmap(cell)(keys);
  },
  byHand({ rates }) {
    return Int32Array.from({ length: 500 }, () => {
      let [time, messengers, proteins] = [0, 0, 0];
      for (;;) {
        const second = rates[0] + rates[1] * messengers;
        const third = second + rates[2] * messengers;
        const total = third + rates[3] * proteins;
        time -= Math.log(1 - Math.random()) / total;
        if (time >= 15) return proteins;
        const luck = Math.random() * total;
        if (luck < rates[0]) messengers++;
        else if (luck < second) messengers--;
        else if (luck < third) proteins++;
        else proteins--;
      }
    });
  },
};
