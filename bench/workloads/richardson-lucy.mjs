function picture(gy, side, shade) {
  const pixel = (_, at) => shade(at % side, Math.floor(at / side));
  return gy.tensor(Float32Array.from({ length: side * side }, pixel), { shape: [side, side] });
}

/** Sharpens a picture whose blur is known. The picture wraps around at its edges. */
export function richardsonLucy(gy, { side = 512, trips = 20 } = {}) {
  const image = { dtype: 'float32', shape: [side, side] };
  const run = gy.compile(
    ({ observed, blur, trips }) => {
      const response = gy.rfft2(blur.div(blur.sum()));
      const filter = (x, by) => gy.irfft2(gy.rfft2(x).mul(by), { s: [side, side] });
      const trip = (_, estimate) =>
        estimate.mul(filter(observed.div(filter(estimate, response)), response.conj()));
      return gy.forLoop(trips, trip, observed);
    },
    { inputs: { observed: image, blur: image, trips: { dtype: 'int32', shape: [] } } },
  );
  const fromCorner = (position) => Math.min(position, side - position);
  const inputs = {
    observed: picture(gy, side, (x, y) => 1.2 + Math.sin(x / 5 + Math.cos(y / 9)) * Math.cos(y / 4)),
    blur: picture(gy, side, (x, y) => 1 / (1 + (fromCorner(x) ** 2 + fromCorner(y) ** 2) / 9) ** 3),
    trips,
  };
  return { name: 'Richardson-Lucy', run, inputs, per: 1 };
}
