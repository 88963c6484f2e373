// Small FFTs on every trip. None has a form by hand, as a person would call a library.

/** Burgers' equation on 128 points, with derivatives by FFT. */
export const burgers = {
  name: 'burgers',
  tolerance: 1e-10,
  inputs: (draw) => ({ start: draw.table([128], (i) => Math.sin((i * Math.PI) / 64), 'float64') }),
  inGyre(gy, { start }) {
    const waves = gy.arange(65, { dtype: 'float64' });
    const decay = waves
      .square()
      .mul(-0.05 * 0.001)
      .exp();
    const trip = (_, spectrum) => {
      const flux = spectrum.irfft().square().div(2).rfft();
      return spectrum.sub(flux.mul(waves).mul({ re: 0, im: 0.001 })).mul(decay);
    };
    return gy.forLoop(2000, trip, start.rfft()).irfft();
  },
};

/** A filter of 128 taps on a stream of blocks, by overlap and add. */
export const blockConvolver = {
  name: 'block-convolver',
  tolerance: 1e-5,
  inputs: (draw) => ({ blocks: draw.normal([1500, 128]), taps: draw.normal([128]) }),
  inGyre(gy, { blocks, taps }) {
    const response = taps.rfft({ n: 256 });
    const trip = (tail, block) => {
      const sound = block.rfft({ n: 256 }).mul(response).irfft();
      return [sound.slice(128), sound.slice(0, 128).add(tail)];
    };
    return gy.scan(trip, taps.zerosLike(), blocks)[1];
  },
};
