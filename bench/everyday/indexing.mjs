// Gathers and scatters, at indices that come from the data.

/** 256 bins, filled a block of samples at a time. */
export const histogram = {
  name: 'histogram',
  tolerance: 0,
  inputs: (draw) => ({ blocks: draw.normal([500, 1024]) }),
  inGyre(gy, { blocks }) {
    const trip = (counts, block) => {
      const bins = block.mul(32).floor().add(128).clip(0, 255).astype('int32');
      return [counts.scatterAdd(bins, bins.onesLike()), null];
    };
    return gy.scan(trip, gy.zeros([256], { dtype: 'int32' }), blocks)[0];
  },
  byHand({ blocks }) {
    const counts = new Int32Array(256);
    for (let i = 0; i < blocks.length; i++)
      counts[Math.min(Math.max(Math.floor(blocks[i] * 32) + 128, 0), 255)]++;
    return counts;
  },
};

/** PageRank on a list of 20,000 links. A sparse product, by `take` and `scatterAdd`. */
export const pageRank = {
  name: 'page-rank',
  tolerance: 1e-5,
  inputs: (draw) => ({ sources: draw.integers([20_000], 0, 2000), targets: draw.integers([20_000], 0, 2000) }),
  inGyre(gy, { sources, targets }) {
    const zeros = gy.zeros([2000], { dtype: 'float32' });
    const links = zeros.scatterAdd(sources, sources.onesLike({ dtype: 'float32' })).maximum(1);
    const trip = (_, ranks) => zeros.scatterAdd(targets, ranks.div(links).take(sources)).mul(0.85).add(0.15);
    return gy.forLoop(100, trip, zeros.add(1));
  },
  byHand({ sources, targets }) {
    const n = 2000;
    const [links, shares, ranks] = Array.from({ length: 3 }, () => new Float32Array(n));
    for (let link = 0; link < sources.length; link++) links[sources[link]]++;
    ranks.fill(1);
    for (let trip = 0; trip < 100; trip++) {
      for (let page = 0; page < n; page++) shares[page] = ranks[page] / Math.max(links[page], 1);
      ranks.fill(0);
      for (let link = 0; link < sources.length; link++) ranks[targets[link]] += shares[sources[link]];
      for (let page = 0; page < n; page++) ranks[page] = 0.85 * ranks[page] + 0.15;
    }
    return ranks;
  },
};

/** A plasma of 8,192 particles on 64 cells: scatter the charge, sum it to a field, and gather that. */
export const particleInCell = {
  name: 'particle-in-cell',
  tolerance: 1e-9,
  inputs: (draw) => ({
    places: draw.uniform([8192], 0, 64, 'float64'),
    speeds: draw.normal([8192], 'float64'),
  }),
  inGyre(gy, { places, speeds }) {
    const trip = (_, [x, v]) => {
      const share = x.sub(x.floor());
      const left = x.floor().astype('int32').mod(64);
      const right = left.add(1).mod(64);
      const charge = gy.zeros([64]).scatterAdd(left, gy.sub(1, share)).scatterAdd(right, share);
      const summed = charge.div(128).sub(1).cumsum();
      const field = summed.sub(summed.mean());
      const force = field.take(left).mul(gy.sub(1, share)).add(field.take(right).mul(share));
      const next = v.add(force.mul(0.1));
      return [x.add(next.mul(0.1)), next];
    };
    return gy.forLoop(50, trip, [places, speeds])[1];
  },
  byHand({ places, speeds }) {
    const [x, v, field] = [places.slice(), speeds.slice(), new Float64Array(64)];
    for (let trip = 0; trip < 50; trip++) {
      field.fill(0);
      for (let i = 0; i < x.length; i++) {
        const cell = Math.floor(x[i]);
        const share = x[i] - cell;
        field[cell & 63] += 1 - share;
        field[(cell + 1) & 63] += share;
      }
      let summed = 0;
      let mean = 0;
      for (let cell = 0; cell < 64; cell++) {
        field[cell] = summed += field[cell] / 128 - 1;
        mean += summed / 64;
      }
      for (let cell = 0; cell < 64; cell++) field[cell] -= mean;
      for (let i = 0; i < x.length; i++) {
        const cell = Math.floor(x[i]);
        const share = x[i] - cell;
        v[i] += 0.1 * (field[cell & 63] * (1 - share) + field[(cell + 1) & 63] * share);
        x[i] += 0.1 * v[i];
      }
    }
    return v;
  },
};

/** Specks that drift in a flow, which is read from a grid by bilinear interpolation. */
export const tracers = {
  name: 'tracers',
  tolerance: 1e-4,
  inputs(draw) {
    const angle = (cell) => (cell * Math.PI) / 32;
    return {
      east: draw.table([4096], (i) => Math.sin(angle(i % 64)) * Math.cos(angle(i >> 6))),
      north: draw.table([4096], (i) => -Math.cos(angle(i % 64)) * Math.sin(angle(i >> 6))),
      start: draw.uniform([2, 2048], 0, 64),
    };
  },
  inGyre(gy, { east, north, start }) {
    const blend = (a, b, share) => a.add(b.sub(a).mul(share));
    const trip = (_, [x, y]) => {
      const [column, row] = [x.floor().astype('int32'), y.floor().astype('int32')];
      const read = (grid) => {
        const at = (down, across) => grid.take(row.add(down).mod(64).mul(64).add(column.add(across).mod(64)));
        const along = (down) => blend(at(down, 0), at(down, 1), x.sub(column));
        return blend(along(0), along(1), y.sub(row));
      };
      return [x.add(read(east).mul(0.2)), y.add(read(north).mul(0.2))];
    };
    return gy.stack(gy.forLoop(100, trip, [...start]));
  },
  byHand({ east, north, start }) {
    const blend = (a, b, share) => a + (b - a) * share;
    const [n, places] = [start.length / 2, start.slice()];
    for (let trip = 0; trip < 100; trip++) {
      for (let i = 0; i < n; i++) {
        const x = places[i];
        const y = places[n + i];
        const column = Math.floor(x);
        const row = Math.floor(y);
        const a = (row & 63) * 64 + (column & 63);
        const b = (row & 63) * 64 + ((column + 1) & 63);
        const c = ((row + 1) & 63) * 64 + (column & 63);
        const d = ((row + 1) & 63) * 64 + ((column + 1) & 63);
        const across = x - column;
        places[i] += 0.2 * blend(blend(east[a], east[b], across), blend(east[c], east[d], across), y - row);
        places[n + i] +=
          0.2 * blend(blend(north[a], north[b], across), blend(north[c], north[d], across), y - row);
      }
    }
    return places;
  },
};

/** 50,000 look-ups in a sorted table. `vmap` of a `whileLoop` that indexes. */
export const binarySearch = {
  name: 'binary-search',
  tolerance: 0,
  inputs: (draw) => ({ table: draw.normal([5000]).sort(), queries: draw.normal([50_000]) }),
  inGyre(gy, { table, queries }) {
    const find = (query) => {
      const halve = ([low, high]) => {
        const middle = low.add(high).floorDiv(2);
        const isBelow = table.take(middle).less(query);
        return [gy.where(isBelow, middle.add(1), low), gy.where(isBelow, high, middle)];
      };
      const ends = [0, 5000].map((end) => gy.tensor(end, { dtype: 'int32' }));
      return gy.whileLoop(([low, high]) => low.less(high), halve, ends)[0];
    };
    return gy.vmap(find)(queries);
  },
  byHand({ table, queries }) {
    const places = new Int32Array(queries.length);
    for (let i = 0; i < queries.length; i++) {
      let low = 0;
      let high = table.length;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (table[middle] < queries[i]) low = middle + 1;
        else high = middle;
      }
      places[i] = low;
    }
    return places;
  },
};
