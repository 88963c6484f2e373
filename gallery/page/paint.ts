// Turns grids of numbers into pictures.

const SHADES = 1024;

/** A smooth run through CSS colours, as pixels. */
export function palette(...colours: string[]): Uint32Array {
  const context = contextOf(Object.assign(document.createElement('canvas'), { width: SHADES, height: 1 }));
  const gradient = context.createLinearGradient(0, 0, SHADES, 0);
  colours.forEach((colour, index) => gradient.addColorStop(index / (colours.length - 1), colour));
  context.fillStyle = gradient;
  context.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(context.getImageData(0, 0, SHADES, 1).data.buffer);
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d');
  if (context === null) throw new Error('this browser cannot draw on a canvas');
  return context;
}

/** Gives the canvas one pixel for each of `levels`, which run from 0 to 1. NaN is left transparent. */
export function paint(
  canvas: HTMLCanvasElement,
  levels: { shape: readonly number[]; data: ArrayLike<number> },
  colours: Uint32Array,
): void {
  const [[height, width], data] = [levels.shape, levels.data];
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++) {
    const level = data[index];
    if (!Number.isNaN(level)) pixels[index] = colours[(Math.min(Math.max(level, 0), 1) * (SHADES - 1)) | 0];
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  contextOf(canvas).putImageData(image, 0, 0);
}
