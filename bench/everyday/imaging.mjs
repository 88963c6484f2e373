// Pictures that are rendered, tracked and resized.

/** A ring above a floor, in 105 × 141 pixels. `vmap` of a `whileLoop`, then a `cond` with `grad` for the normal. */
export const rayMarch = {
  name: 'ray-march',
  // The last bit of a distance may decide whether a ray takes one more step.
  tolerance: 1e-3,
  inputs(draw) {
    const towards = (pixel) => [((pixel % 141) - 70) / 126, (7 - Math.floor(pixel / 141)) / 126, 1];
    const rays = draw.table([105 * 141, 3], (i) => towards(Math.floor(i / 3))[i % 3]);
    return {
      rays: rays.div(rays.norm({ axis: 1, keepdims: true })),
      eye: draw.table([3], (i) => [0, 1.5, -3.5][i]),
      light: draw.table([3], (i) => [0.48, 0.8, -0.36][i]),
    };
  },
  inGyre(gy, { rays, eye, light }) {
    const distance = ([x, y, z]) => {
      const ring = gy.stack([gy.stack([x, z]).norm().sub(1), y]).norm();
      return gy.minimum(ring.sub(0.35), y.add(0.8));
    };
    const pixel = (ray) => {
      const at = (t) => eye.add(ray.mul(t));
      const isFlying = ({ t, gap, steps }) =>
        gap.greater(1e-3).logicalAnd(t.less(20)).logicalAnd(steps.less(80));
      const advance = ({ t, gap, steps }) => {
        const next = t.add(gap);
        return { t: next, gap: distance(at(next)), steps: steps.add(1) };
      };
      const { t } = gy.whileLoop(isFlying, advance, { t: 0, gap: distance(eye), steps: 0 });
      const shade = () => gy.grad(distance)(at(t)).dot(light).maximum(0).add(0.1).mul(t.mul(-0.2).exp());
      return gy.cond(t.less(20), shade, () => 0);
    };
    return gy.vmap(pixel)(rays);
  },
  byHand({ rays, eye, light }) {
    const image = new Float32Array(rays.length / 3);
    for (let i = 0; i < image.length; i++) {
      for (let t = 0, steps = 0; t < 20; steps++) {
        const x = eye[0] + t * rays[3 * i];
        const y = eye[1] + t * rays[3 * i + 1];
        const z = eye[2] + t * rays[3 * i + 2];
        const radius = Math.sqrt(x * x + z * z);
        const ring = Math.sqrt((radius - 1) * (radius - 1) + y * y);
        const gap = Math.min(ring - 0.35, y + 0.8);
        if (gap <= 1e-3 || steps === 80) {
          const outward = ((radius - 1) / radius) * (x * light[0] + z * light[2]);
          const facing = gap < y + 0.8 ? (outward + y * light[1]) / ring : light[1];
          image[i] = (Math.max(facing, 0) + 0.1) * Math.exp(-0.2 * t);
          break;
        }
        t += gap;
      }
    }
    return image;
  },
};

const texture = (y, x) => Math.sin(0.31 * x + Math.sin(0.17 * y)) + Math.cos(0.27 * y + Math.sin(0.13 * x));

/** Lucas and Kanade's tracker, on 300 patches of 11². `vmap` of a `whileLoop` with gathers and `solve`. */
export const opticalFlow = {
  name: 'optical-flow',
  // A patch may stop one small step sooner.
  tolerance: 1e-3,
  inputs: (draw) => ({
    before: draw.table([120, 161], (i) => texture(Math.floor(i / 161), i % 161)),
    after: draw.table([120, 161], (i) => texture(1.01 * Math.floor(i / 161) - 1.7, 0.985 * (i % 161) + 0.6)),
    rows: draw.integers([300], 15, 105),
    columns: draw.integers([300], 15, 146),
  }),
  inGyre(gy, { before, after, rows, columns }) {
    const offsets = gy.arange(-5, 6);
    const sample = (image, y, x) => {
      const [top, left] = [y.floor(), x.floor()];
      const corner = top.astype('int32').mul(161).add(left.astype('int32'));
      const at = (offset) => image.reshape([-1]).take(corner.add(offset));
      const blend = (a, b, share) => a.add(b.sub(a).mul(share));
      return blend(blend(at(0), at(1), x.sub(left)), blend(at(161), at(162), x.sub(left)), y.sub(top));
    };
    const track = (row, column) => {
      const [ys, xs] = [row.add(offsets).expandDims(1), column.add(offsets)];
      const patch = (dy, dx) => before.reshape([-1]).take(ys.add(dy).mul(161).add(xs).add(dx)).reshape([-1]);
      const slopes = gy.stack([patch(1, 0).sub(patch(-1, 0)), patch(0, 1).sub(patch(0, -1))]).div(2);
      const [template, normal] = [patch(0, 0), slopes.matmul(slopes.transpose())];
      const refine = ({ flow, trips }) => {
        const [dy, dx] = flow;
        const miss = template.sub(sample(after, ys.add(dy), xs.add(dx)).reshape([-1]));
        const step = gy.solve(normal, slopes.matmul(miss));
        return { flow: flow.add(step).clip(-8, 8), change: step.norm(), trips: trips.add(1) };
      };
      const start = { flow: gy.zeros([2], { dtype: 'float32' }), change: 1, trips: 0 };
      const isMoving = ({ change, trips }) => change.greater(1e-3).logicalAnd(trips.less(20));
      return gy.whileLoop(isMoving, refine, start).flow;
    };
    return gy.vmap(track)(rows, columns);
  },
  byHand({ before, after, rows, columns }) {
    const width = 161;
    const flows = new Float32Array(2 * rows.length);
    const [places, slopesY, slopesX] = [new Int32Array(121), new Float32Array(121), new Float32Array(121)];
    const clip = (value) => Math.min(Math.max(value, -8), 8);
    for (let point = 0; point < rows.length; point++) {
      let [yy, xy, xx] = [0, 0, 0];
      for (let k = 0, y = rows[point] - 5; y <= rows[point] + 5; y++) {
        for (let x = columns[point] - 5; x <= columns[point] + 5; x++, k++) {
          const i = (places[k] = y * width + x);
          const slopeY = (slopesY[k] = (before[i + width] - before[i - width]) / 2);
          const slopeX = (slopesX[k] = (before[i + 1] - before[i - 1]) / 2);
          yy += slopeY * slopeY;
          xy += slopeX * slopeY;
          xx += slopeX * slopeX;
        }
      }
      let [dy, dx] = [0, 0];
      for (let trip = 0, change = 1; change > 1e-3 && trip < 20; trip++) {
        const shift = Math.floor(dy) * width + Math.floor(dx);
        const [down, right] = [dy - Math.floor(dy), dx - Math.floor(dx)];
        let [pullY, pullX] = [0, 0];
        for (let k = 0; k < 121; k++) {
          const i = places[k] + shift;
          const upper = after[i] + (after[i + 1] - after[i]) * right;
          const lower = after[i + width] + (after[i + width + 1] - after[i + width]) * right;
          const miss = before[places[k]] - (upper + (lower - upper) * down);
          pullY += slopesY[k] * miss;
          pullX += slopesX[k] * miss;
        }
        const stepY = (xx * pullY - xy * pullX) / (xx * yy - xy * xy);
        const stepX = (yy * pullX - xy * pullY) / (xx * yy - xy * xy);
        dy = clip(dy + stepY);
        dx = clip(dx + stepX);
        change = Math.sqrt(stepY * stepY + stepX * stepX);
      }
      flows[2 * point] = dy;
      flows[2 * point + 1] = dx;
    }
    return flows;
  },
};

/** Narrows a picture of 93 × 141 integers by 40 seams. In each trip a `scan` goes down, and another traces back up. */
export const seamCarving = {
  name: 'seam-carving',
  tolerance: 0,
  inputs: (draw) => ({
    picture: draw
      .table([93, 141], (i) => Math.round(120 + 50 * texture(Math.floor(i / 141), i % 141)), 'int32')
      .add(draw.integers([93, 141], 0, 16)),
  }),
  inGyre(gy, { picture }) {
    const [width, seams, far] = [141, 40, 1e6];
    const columns = gy.arange(width);
    const across = (x, start, stop) => x.slice(start, stop, { axis: 1 });
    const descend = (above, energy) => {
      const best = above.slice(0, -2).minimum(above.slice(1, -1)).minimum(above.slice(2));
      const costs = best.add(energy).pad(1, { constantValues: 1e9 });
      return [costs, costs];
    };
    const climb = (below, costs) => {
      const column = below.add(costs.dynamicSlice(below, 3).argmin()).sub(1);
      return [column, column];
    };
    const carve = (gone, image) => {
      const left = gy.concat([across(image, 0, 1), across(image, 0, -1)], { axis: 1 });
      const above = gy.concat([image.slice(0, 1), image.slice(0, -1)]);
      const contrast = image.sub(left).abs().add(image.sub(above).abs());
      const energy = gy.where(columns.add(gone).less(width), contrast, far);
      const [last, costs] = gy.scan(descend, gy.zeros([width + 2], { dtype: 'int32' }), energy);
      const [, seam] = gy.scan(climb, last.argmin().sub(1), costs, { reverse: true });
      return gy.where(columns.less(seam.expandDims(1)), image, image.roll(-1, { axis: 1 }));
    };
    return across(gy.forLoop(seams, carve, picture), 0, width - seams);
  },
  byHand({ picture }) {
    const [height, stride, narrow] = [93, 141, 101];
    const [image, costs] = [picture.slice(), new Int32Array(picture.length)];
    for (let width = stride; width > narrow; width--) {
      for (let y = 0; y < height; y++) {
        for (let x = 0, i = y * stride; x < width; x++, i++) {
          let cost = x > 0 ? Math.abs(image[i] - image[i - 1]) : 0;
          if (y > 0) {
            const up = i - stride;
            const best = Math.min(costs[x > 0 ? up - 1 : up], costs[up], costs[x < width - 1 ? up + 1 : up]);
            cost += Math.abs(image[i] - image[up]) + best;
          }
          costs[i] = cost;
        }
      }
      for (let y = height - 1, first = 0, last = width - 1; y >= 0; y--) {
        const row = y * stride;
        let seam = first;
        for (let x = first + 1; x <= last; x++) if (costs[row + x] < costs[row + seam]) seam = x;
        image.copyWithin(row + seam, row + seam + 1, row + width);
        first = Math.max(seam - 1, 0);
        last = Math.min(seam + 1, width - 1);
      }
    }
    const result = new Int32Array(height * narrow);
    for (let y = 0; y < height; y++) result.set(image.subarray(y * stride, y * stride + narrow), y * narrow);
    return result;
  },
};
