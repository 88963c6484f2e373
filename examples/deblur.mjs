// Deblurs an image by conjugate gradients, with no matrix: the blur is its own function.
import * as gy from 'gyre';
import { cg } from 'gyre/solvers';

await gy.init();

const DAMPING = 1e-5;

export const deblur = gy.compile((blurred, kernel, tol) => {
  // The kernel is symmetric, so the blur is its own transpose.
  const blur = (image) => gy.convolve(image, kernel, { mode: 'same' });
  return cg((image) => blur(blur(image)).add(image.mul(DAMPING)), blur(blurred), { tol });
});

// Rings that grow finer outwards, and a Gaussian blur that washes the finer ones out.
const squares = gy.linspace(-1, 1, 48).square();
export const sharp = squares.add(squares.expandDims(1)).mul(12).cos().add(1).div(2);
const bell = gy.window(['gaussian', 2.1], 13, { periodic: false });
export const kernel = gy.outer(bell, bell).div(bell.sum().square());
export const blurred = gy.convolve(sharp, kernel, { mode: 'same' });

export const { x: image, trips } = deblur(blurred, kernel, 1e-6);

const shades = (row) => row.map((level) => ' .:-=+*#%@'[level]).join('');
const [before, after] = [blurred, image].map((picture) => picture.clip(0, 1).mul(9).round().toArray());
for (let row = 0; row < before.length; row += 2) console.log(`${shades(before[row])}   ${shades(after[row])}`);

const percentOff = (guess) => (100 * guess.sub(sharp).norm().div(sharp.norm()).item()).toFixed(1);
console.log(`The blurred image is ${percentOff(blurred)}% off, and after ${trips.item()} trips the result is ${percentOff(image)}%.`);
