// Grids whose cells are updated from their neighbours.

/** Two reacting chemicals on a torus. Laplacians by `roll`. */
export const grayScott = {
  name: 'gray-scott',
  tolerance: 1e-4,
  inputs: (draw) => ({ u: draw.uniform([256, 256], 0.4, 0.6), v: draw.uniform([256, 256], 0.2, 0.3) }),
  inGyre(gy, { u, v }) {
    const laplacian = (z) =>
      z
        .roll(1, { axis: 0 })
        .add(z.roll(-1, { axis: 0 }))
        .add(z.roll(1, { axis: 1 }))
        .add(z.roll(-1, { axis: 1 }))
        .sub(z.mul(4));
    const trip = (_, [u, v]) => {
      const reaction = u.mul(v).mul(v);
      return [
        u.add(laplacian(u).mul(0.16)).sub(reaction).add(gy.sub(1, u).mul(0.035)),
        v.add(laplacian(v).mul(0.08)).add(reaction).sub(v.mul(0.095)),
      ];
    };
    return gy.forLoop(100, trip, [u, v])[1];
  },
  byHand(inputs) {
    const n = 256;
    let [u, v] = [inputs.u.slice(), inputs.v.slice()];
    let [nextU, nextV] = [new Float32Array(n * n), new Float32Array(n * n)];
    for (let trip = 0; trip < 100; trip++) {
      for (let y = 0; y < n; y++) {
        const row = y * n;
        const up = ((y + n - 1) % n) * n;
        const down = ((y + 1) % n) * n;
        for (let x = 0; x < n; x++) {
          const left = row + (x === 0 ? n - 1 : x - 1);
          const right = row + (x === n - 1 ? 0 : x + 1);
          const a = u[row + x];
          const b = v[row + x];
          const reaction = a * b * b;
          const spreadU = u[up + x] + u[down + x] + u[left] + u[right] - 4 * a;
          const spreadV = v[up + x] + v[down + x] + v[left] + v[right] - 4 * b;
          nextU[row + x] = a + 0.16 * spreadU - reaction + 0.035 * (1 - a);
          nextV[row + x] = b + 0.08 * spreadV + reaction - 0.095 * b;
        }
      }
      [u, nextU, v, nextV] = [nextU, u, nextV, v];
    }
    return v;
  },
};

/** Heat in a rod whose ends are held. Slices and `concat`. */
export const heatRod = {
  name: 'heat-rod',
  tolerance: 1e-12,
  inputs: (draw) => ({ start: draw.uniform([1000], -1, 1, 'float64') }),
  inGyre(gy, { start }) {
    const trip = (_, u) => {
      const middle = u.slice(1, -1);
      const curvature = u.slice(0, -2).sub(middle.mul(2)).add(u.slice(2));
      return gy.concat([u.slice(0, 1), middle.add(curvature.mul(0.25)), u.slice(-1)]);
    };
    return gy.forLoop(5000, trip, start);
  },
  byHand({ start }) {
    let [u, next] = [start.slice(), start.slice()];
    for (let trip = 0; trip < 5000; trip++) {
      for (let i = 1; i < u.length - 1; i++) next[i] = u[i] + 0.25 * (u[i - 1] - 2 * u[i] + u[i + 1]);
      [u, next] = [next, u];
    }
    return u;
  },
};

/** Sound in a box, by leapfrog. Three axes, by `pad` and slices. */
export const waveBox = {
  name: 'wave-box',
  tolerance: 1e-4,
  inputs: (draw) => ({ start: draw.normal([40, 40, 40]) }),
  inGyre(gy, { start }) {
    const trip = (_, [u, before]) => {
      const padded = u.pad(1);
      const at = (z, y, x) =>
        padded
          .slice(z, z + 40)
          .slice(y, y + 40, { axis: 1 })
          .slice(x, x + 40, { axis: 2 });
      const around = at(0, 1, 1)
        .add(at(2, 1, 1))
        .add(at(1, 0, 1))
        .add(at(1, 2, 1))
        .add(at(1, 1, 0))
        .add(at(1, 1, 2));
      return [
        u
          .mul(2)
          .sub(before)
          .add(around.sub(u.mul(6)).mul(0.2)),
        u,
      ];
    };
    return gy.forLoop(60, trip, [start, start])[0];
  },
  byHand({ start }) {
    const [n, row, plane] = [40, 42, 42 * 42];
    const startOf = (z, y) => (z + 1) * plane + (y + 1) * row + 1;
    let u = new Float32Array(plane * row);
    for (let z = 0; z < n; z++) {
      for (let y = 0; y < n; y++) u.set(start.subarray((z * n + y) * n, (z * n + y + 1) * n), startOf(z, y));
    }
    let before = u.slice();
    for (let trip = 0; trip < 60; trip++) {
      for (let z = 0; z < n; z++) {
        for (let y = 0; y < n; y++) {
          for (let i = startOf(z, y), end = i + n; i < end; i++) {
            const around = u[i - plane] + u[i + plane] + u[i - row] + u[i + row] + u[i - 1] + u[i + 1];
            before[i] = 2 * u[i] - before[i] + 0.2 * (around - 6 * u[i]);
          }
        }
      }
      [u, before] = [before, u];
    }
    const result = new Float32Array(start.length);
    for (let z = 0; z < n; z++) {
      for (let y = 0; y < n; y++) result.set(u.subarray(startOf(z, y), startOf(z, y) + n), (z * n + y) * n);
    }
    return result;
  },
};

/** Conway's game on a torus. Integers, and a `roll` of a sum of rolls. */
export const life = {
  name: 'life',
  tolerance: 0,
  inputs: (draw) => ({ start: draw.integers([128, 128], 0, 2) }),
  inGyre(gy, { start }) {
    const threes = (z, axis) => z.add(z.roll(1, { axis })).add(z.roll(-1, { axis }));
    const trip = (_, cells) => {
      const neighbours = threes(threes(cells, 0), 1).sub(cells);
      return neighbours
        .equal(3)
        .logicalOr(neighbours.equal(2).logicalAnd(cells.equal(1)))
        .astype('int32');
    };
    return gy.forLoop(200, trip, start);
  },
  byHand({ start }) {
    const n = 128;
    let [cells, next] = [start.slice(), new Int32Array(n * n)];
    for (let trip = 0; trip < 200; trip++) {
      for (let y = 0; y < n; y++) {
        const row = y * n;
        const up = ((y + n - 1) % n) * n;
        const down = ((y + 1) % n) * n;
        for (let x = 0; x < n; x++) {
          const left = x === 0 ? n - 1 : x - 1;
          const right = x === n - 1 ? 0 : x + 1;
          const above = cells[up + left] + cells[up + x] + cells[up + right];
          const below = cells[down + left] + cells[down + x] + cells[down + right];
          const neighbours = above + below + cells[row + left] + cells[row + right];
          next[row + x] = neighbours === 3 || (neighbours === 2 && cells[row + x] === 1) ? 1 : 0;
        }
      }
      [cells, next] = [next, cells];
    }
    return cells;
  },
};

/** Poisson's equation by Jacobi's method, until no cell changes much. Slices, `pad` and a `max`. */
export const jacobi = {
  name: 'jacobi',
  tolerance: 1e-10,
  inputs: (draw) => ({ source: draw.uniform([48, 48], 0, 1, 'float64') }),
  inGyre(gy, { source }) {
    const trip = ({ u }) => {
      const at = (y, x) => u.slice(y, y + 48).slice(x, x + 48, { axis: 1 });
      const next = at(0, 1).add(at(2, 1)).add(at(1, 0)).add(at(1, 2)).add(source).div(4).pad(1);
      return { u: next, change: next.sub(u).abs().max() };
    };
    return gy.whileLoop(({ change }) => change.greater(0.01), trip, { u: gy.zeros([50, 50]), change: 1 }).u;
  },
  byHand({ source }) {
    const [n, row] = [48, 50];
    let [u, next] = [new Float64Array(row * row), new Float64Array(row * row)];
    for (let change = 1; change > 0.01;) {
      change = 0;
      for (let y = 0; y < n; y++) {
        for (let x = 0; x < n; x++) {
          const i = (y + 1) * row + x + 1;
          next[i] = (u[i - row] + u[i + row] + u[i - 1] + u[i + 1] + source[y * n + x]) / 4;
          const moved = Math.abs(next[i] - u[i]);
          if (moved > change) change = moved;
        }
      }
      [u, next] = [next, u];
    }
    return u;
  },
};

/** A breaking dam, by Lax-Friedrichs fluxes. Edges by `pad`, and a time step from the fastest wave. */
export const shallowWater = {
  name: 'shallow-water',
  tolerance: 1e-4,
  inputs: (draw) => ({ depth: draw.table([2000], (i) => (i < 1000 ? 2 : 1)) }),
  inGyre(gy, { depth }) {
    const trip = (_, state) => {
      const [h, q] = state.map((z) => z.pad(1, { mode: 'edge' }));
      const speed = q.div(h);
      const ratio = gy.div(0.45, speed.abs().add(h.mul(9.8).sqrt()).max());
      const advance = (z, flux) =>
        z
          .slice(2)
          .add(z.slice(0, -2))
          .mul(0.5)
          .sub(flux.slice(2).sub(flux.slice(0, -2)).mul(ratio));
      return [advance(h, q), advance(q, q.mul(speed).add(h.square().mul(4.9)))];
    };
    return gy.forLoop(800, trip, [depth, depth.zerosLike()])[1];
  },
  byHand({ depth }) {
    const n = depth.length;
    let [h, q, nextH, nextQ] = Array.from({ length: 4 }, () => new Float32Array(n + 2));
    const flux = new Float32Array(n + 2);
    h.set(depth, 1);
    for (let trip = 0; trip < 800; trip++) {
      [h[0], q[0], h[n + 1], q[n + 1]] = [h[1], q[1], h[n], q[n]];
      let fastest = 0;
      for (let i = 0; i < n + 2; i++) {
        const speed = q[i] / h[i];
        const wave = Math.abs(speed) + Math.sqrt(9.8 * h[i]);
        if (wave > fastest) fastest = wave;
        flux[i] = q[i] * speed + 4.9 * h[i] * h[i];
      }
      const ratio = 0.45 / fastest;
      for (let i = 1; i <= n; i++) {
        nextH[i] = 0.5 * (h[i + 1] + h[i - 1]) - ratio * (q[i + 1] - q[i - 1]);
        nextQ[i] = 0.5 * (q[i + 1] + q[i - 1]) - ratio * (flux[i + 1] - flux[i - 1]);
      }
      [h, nextH, q, nextQ] = [nextH, h, nextQ, q];
    }
    return q.subarray(1, n + 1);
  },
};
