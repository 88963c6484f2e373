import * as gy from 'gyre';

const power = (z: gy.Tensor) =>
  z.real().square().add(z.imag().square());

/** The loop for one point: how soon z ← z² + c escapes. */
function escapeTime(c: gy.Tensor, limit: gy.Tensor) {
  const { z, trips } = gy.whileLoop(
    ({ z, trips }) => power(z).less(256).logicalAnd(trips.less(limit)),
    ({ z, trips }) => ({ z: z.square().add(c), trips: trips.add(1) }),
    { z: c.zerosLike(), trips: gy.tensor(0, { dtype: 'int32' }) },
  );
  // How far it overshot gives the fraction of a trip.
  const smooth = trips.sub(power(z).log2().div(8).log2());
  return gy.where(trips.less(limit), smooth, limit);
}

/** `vmap` gives every pixel a lane, which leaves when it is done. */
export function mandelbrot(width: number, height: number) {
  const number = { dtype: 'float64', shape: [] } as const;
  const count = { dtype: 'int32', shape: [] } as const;
  return gy.compile(
    ({ re, im, span, limit }) => {
      const offsets = (n: number) =>
        gy.arange(n).sub((n - 1) / 2).mul(span.div(width));
      const points = gy.complex(
        re.add(offsets(width)),
        im.sub(offsets(height)).expandDims(1),
      );
      const all = gy.vmap((c) => escapeTime(c, limit));
      const trips = all(points.reshape([-1]));
      return { trips: trips.reshape([height, width]) };
    },
    { inputs: { re: number, im: number, span: number, limit: count } },
  );
}
