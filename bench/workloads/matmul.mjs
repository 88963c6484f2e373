import { inPlace } from './in-place.mjs';

/** Rows, depth and columns: squares, then the thin products of models and factorisations. */
export const PRODUCT_SIZES = [
  ...[64, 128, 256, 512, 1024].map((side) => [side, side, side]),
  [16, 64, 64],
  [16, 256, 400],
  [257, 400, 16],
  [257, 16, 400],
  [4096, 8, 8],
  [1, 512, 512],
  [512, 512, 1],
  [1000, 25, 1],
];

/** The two `float32` factors of a product, each as its data and its shape. */
export function factors([rows, depth, columns]) {
  const factor = (shape, phase) => ({
    shape,
    data: Float32Array.from({ length: shape[0] * shape[1] }, (_, index) => Math.sin(index * index + phase)),
  });
  return [factor([rows, depth], 1), factor([depth, columns], 2)];
}

/** In Gyre, with nothing copied in or out. */
export function product(gy, sizes) {
  const [a, b] = factors(sizes).map(({ data, shape }) => gy.tensor(data, { shape }));
  return inPlace(gy, ({ a, b }) => a.matmul(b), { a, b });
}
