// The workloads as hand-written JavaScript. Each takes a workload's inputs and gives the call to time.
// They compute in double precision, which is what engines do fastest.

export function plainScalar({ start, trips }) {
  const iterate = (x, count) => {
    for (let trip = 0; trip < count; trip++) x = x * 3.7 * (1 - x);
    return x;
  };
  return () => [iterate(start, trips)];
}

function resonate(input) {
  const output = new Float64Array(input.length);
  let last = 0;
  let before = 0;
  for (let index = 0; index < input.length; index++) {
    const y = input[index] - before * 0.9 + last * 1.8;
    before = last;
    output[index] = last = y;
  }
  return output;
}

export function plainResonator({ signal }) {
  const input = signal.data;
  return () => resonate(input);
}

function escapeTrips(real, imaginary, limit) {
  let x = 0;
  let y = 0;
  let trips = 0;
  for (; trips < limit; trips++) {
    const xx = x * x;
    const yy = y * y;
    if (xx + yy > 4) break;
    y = 2 * x * y + imaginary;
    x = xx - yy + real;
  }
  return trips;
}

/** Rounds as single precision does, so it gives Gyre's very answer. It is for checking, not timing. */
export function exactMandelbrot({ points, limit }) {
  const round = Math.fround;
  const parts = points.data;
  return Int32Array.from({ length: points.shape[0] }, (_, index) => {
    const [real, imaginary] = parts.subarray(2 * index);
    let [x, y, trips] = [0, 0, 0];
    for (; trips < limit && round(round(x * x) + round(y * y)) <= 4; trips++) {
      const next = round(round(round(x * x) - round(y * y)) + real);
      y = round(2 * round(x * y) + imaginary);
      x = next;
    }
    return trips;
  });
}

export function plainMandelbrot({ points, limit }) {
  const parts = points.data;
  const trips = new Int32Array(parts.length / 2);
  return () => {
    for (let index = 0; index < trips.length; index++) {
      trips[index] = escapeTrips(parts[2 * index], parts[2 * index + 1], limit);
    }
    return trips;
  };
}
