// Ordinary differential equations, under `vmap` and `grad`.

/** `grad` through 10,000 RK4 trips on a 3-vector made by `stack`. They span too short a time for chaos. */
export const lorenzGradient = {
  name: 'lorenz-gradient',
  tolerance: 1e-3,
  inputs: (draw) => ({ start: draw.table([3], (i) => [1, 2, 20][i]) }),
  inGyre(gy, { start }) {
    const dt = 2e-4;
    const slope = ([x, y, z]) =>
      gy.stack([y.sub(x).mul(10), x.mul(gy.sub(28, z)).sub(y), x.mul(y).sub(z.mul(8 / 3))]);
    const trip = (_, u) => {
      const k1 = slope(u);
      const k2 = slope(u.add(k1.mul(dt / 2)));
      const k3 = slope(u.add(k2.mul(dt / 2)));
      const k4 = slope(u.add(k3.mul(dt)));
      return u.add(
        k1
          .add(k2.mul(2))
          .add(k3.mul(2))
          .add(k4)
          .mul(dt / 6),
      );
    };
    return gy.grad((u) => gy.forLoop(10_000, trip, u).square().sum())(start);
  },
};

/** 1,000 damped pendulums, by the midpoint rule. `vmap` of a loop over scalars. */
export const pendulums = {
  name: 'pendulums',
  tolerance: 1e-4,
  inputs: (draw) => ({ angles: draw.uniform([1000], -2.5, 2.5) }),
  inGyre(gy, { angles }) {
    const pull = (angle, speed) => angle.sin().mul(-9.8).sub(speed.mul(0.1));
    const trip = (_, [angle, speed]) => {
      const halfway = speed.add(pull(angle, speed).mul(0.005));
      return [angle.add(halfway.mul(0.01)), speed.add(pull(angle.add(speed.mul(0.005)), halfway).mul(0.01))];
    };
    return gy.vmap((angle) => gy.forLoop(400, trip, [angle, 0])[0])(angles);
  },
  byHand({ angles }) {
    const pull = (angle, speed) => -9.8 * Math.sin(angle) - 0.1 * speed;
    return angles.map((start) => {
      let angle = start;
      let speed = 0;
      for (let trip = 0; trip < 400; trip++) {
        const halfway = speed + 0.005 * pull(angle, speed);
        speed += 0.01 * pull(angle + 0.005 * speed, halfway);
        angle += 0.01 * halfway;
      }
      return angle;
    });
  },
};

/** 128 Van der Pol oscillators, by Bogacki and Shampine's adaptive steps. Each lane makes its own trips. */
export const vanDerPol = {
  name: 'van-der-pol',
  tolerance: 1e-7,
  inputs: (draw) => ({ dampings: draw.uniform([128], 0.5, 5, 'float64') }),
  inGyre(gy, { dampings }) {
    const solve = (damping) => {
      const slope = ([x, v]) => gy.stack([v, damping.mul(gy.sub(1, x.square())).mul(v).sub(x)]);
      const trip = ({ time, step, u }) => {
        const h = step.minimum(gy.sub(10, time));
        const k1 = slope(u);
        const k2 = slope(u.add(k1.mul(h.mul(0.5))));
        const k3 = slope(u.add(k2.mul(h.mul(0.75))));
        const next = u.add(k1.mul(2).add(k2.mul(3)).add(k3.mul(4)).mul(h.div(9)));
        const gap = k1.mul(-5).add(k2.mul(6)).add(k3.mul(8)).sub(slope(next).mul(9));
        const error = gap.abs().max().mul(h).div(72e-6);
        const isGood = error.lessEqual(1);
        return {
          time: gy.where(isGood, time.add(h), time),
          step: h.mul(
            error
              .pow(-1 / 3)
              .mul(0.9)
              .clip(0.2, 5),
          ),
          u: gy.where(isGood, next, u),
        };
      };
      return gy.whileLoop(({ time }) => time.less(10), trip, { time: 0, step: 0.01, u: gy.tensor([2, 0]) }).u;
    };
    return gy.vmap(solve)(dampings);
  },
  byHand({ dampings }) {
    const pull = (damping, x, v) => damping * (1 - x * x) * v - x;
    const ends = new Float64Array(2 * dampings.length);
    for (let lane = 0; lane < dampings.length; lane++) {
      const damping = dampings[lane];
      let [time, step, x, v] = [0, 0.01, 2, 0];
      while (time < 10) {
        const h = Math.min(step, 10 - time);
        const a1 = pull(damping, x, v);
        const v2 = v + 0.5 * h * a1;
        const a2 = pull(damping, x + 0.5 * h * v, v2);
        const v3 = v + 0.75 * h * a2;
        const a3 = pull(damping, x + 0.75 * h * v2, v3);
        const nextX = x + (2 * v + 3 * v2 + 4 * v3) * (h / 9);
        const nextV = v + (2 * a1 + 3 * a2 + 4 * a3) * (h / 9);
        const gapX = -5 * v + 6 * v2 + 8 * v3 - 9 * nextV;
        const gapV = -5 * a1 + 6 * a2 + 8 * a3 - 9 * pull(damping, nextX, nextV);
        const error = (Math.max(Math.abs(gapX), Math.abs(gapV)) * h) / 72e-6;
        if (error <= 1) {
          time += h;
          x = nextX;
          v = nextV;
        }
        step = h * Math.min(Math.max(0.9 * error ** (-1 / 3), 0.2), 5);
      }
      ends.set([x, v], 2 * lane);
    }
    return ends;
  },
};

/** How the course of 64 epidemics depends on their two rates. `vmap` of `grad` of a `scan`. */
export const epidemics = {
  name: 'epidemics',
  tolerance: 1e-10,
  inputs: (draw) => ({
    rates: draw.uniform([64, 2], 0.8, 1.2, 'float64').mul([0.3, 0.1]),
    observed: draw.table([2000], (i) => 0.3 * Math.exp(-(((i - 600) / 300) ** 2)), 'float64'),
  }),
  inGyre(gy, { rates, observed }) {
    const loss = ([contact, recovery]) => {
      const trip = ({ well, ill }) => {
        const caught = contact.mul(well).mul(ill);
        return [
          { well: well.sub(caught.mul(0.05)), ill: ill.add(caught.sub(recovery.mul(ill)).mul(0.05)) },
          ill,
        ];
      };
      const [, course] = gy.scan(trip, { well: 0.99, ill: 0.01 }, null, { length: 2000 });
      return course.sub(observed).square().mean();
    };
    return gy.vmap(gy.grad(loss))(rates);
  },
};
