// Deblurs an image by conjugate gradients. The loop runs to a tolerance and collects its residuals.
import * as gy from 'gyre';

await gy.init();

const DAMPING = 1e-5;

export const deblur = gy.compile((blurred, kernel, tolerance) => {
  // The kernel is symmetric, so the blur is its own transpose.
  const blur = (image) => gy.fftconvolve(image, kernel, { mode: 'same' });
  const normalMatrix = (image) => blur(blur(image)).add(image.mul(DAMPING));
  const target = blur(blurred);
  const relative = (residual) => residual.norm().div(target.norm());

  const [{ image }, history] = gy.whileLoop(
    ({ residual }) => relative(residual).greater(tolerance),
    ({ image, residual, direction }) => {
      const bent = normalMatrix(direction);
      const size = gy.vdot(residual, residual);
      const step = size.div(gy.vdot(direction, bent));
      const left = residual.sub(bent.mul(step));
      const next = {
        image: image.add(direction.mul(step)),
        residual: left,
        direction: left.add(direction.mul(gy.vdot(left, left).div(size))),
      };
      return [next, relative(left)];
    },
    { image: gy.zerosLike(blurred), residual: target, direction: target },
    { collect: true, maxTrips: 5000 },
  );
  return { image, history };
});

// Rings that grow finer outwards, and a Gaussian blur that washes the finer ones out.
const squaredRadii = (size) => {
  const squares = gy.linspace(-1, 1, size).square();
  return squares.add(squares.expandDims(1));
};
export const sharp = squaredRadii(48).mul(12).cos().add(1).div(2);
const bell = squaredRadii(13).mul(-4).exp();
export const kernel = bell.div(bell.sum());
export const blurred = gy.fftconvolve(sharp, kernel, { mode: 'same' });

export const { image, history } = deblur(blurred, kernel, 1e-6);

const shades = (row) => row.map((level) => ' .:-=+*#%@'[level]).join('');
const [before, after] = [blurred, image].map((picture) => picture.clip(0, 1).mul(9).round().toArray());
for (let row = 0; row < before.length; row += 2)
  console.log(`${shades(before[row])}   ${shades(after[row])}`);

history.toArray().forEach((residual, trip, { length }) => {
  if (trip % 20 === 0 || trip === length - 1)
    console.log(`trip ${trip + 1}: residual ${residual.toExponential(1)}`);
});
const percentOff = (guess) => (100 * guess.sub(sharp).norm().div(sharp.norm()).item()).toFixed(1);
console.log(`The blurred image is ${percentOff(blurred)}% off, and the result ${percentOff(image)}%.`);
