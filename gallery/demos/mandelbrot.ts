// A fractal to zoom into. Each view is drawn coarsely and then finely, by `runAsync`, and a new view aborts it.
import * as gy from 'gyre';

import { frameShowing, placeIn } from '../page/dom.js';
import type { Exhibit } from '../page/exhibit.js';
import { paint, palette } from '../page/paint.js';
import { mandelbrot } from '../programs/mandelbrot.js';

/** The centre of the picture, and its width, in the complex plane. */
type View = Record<'re' | 'im' | 'span', number>;

const [WIDTH, HEIGHT] = [900, 600];
const PLACES = {
  whole: { re: -0.65, im: 0, span: 3.9 },
  seahorse: { re: -0.7453, im: 0.1127, span: 0.013 },
  spiral: { re: -0.761574, im: -0.0847596, span: 0.0045 },
  filament: { re: -1.768778833, im: -0.001738996, span: 6e-7 },
} satisfies Record<string, View>;
/** Below this, neighbouring pixels are hardly different numbers in double precision. */
const NARROWEST = 1e-12;
const COLOURS = palette(
  '#0a1030',
  '#1656a8',
  '#35c4f0',
  '#f2fbff',
  '#ffc46b',
  '#e8603c',
  '#6b1d58',
  '#0a1030',
);

const passes = [mandelbrot(WIDTH / 5, HEIGHT / 5), mandelbrot(WIDTH, HEIGHT)];

/** The colours start from the fastest pixel, so that the background is dark at any depth. */
const shade = gy.compile((trips, limit) => ({
  levels: gy.where(trips.less(limit), trips.sub(trips.min()).sqrt().div(26).mod(1), NaN),
  total: trips.ceil().sum(),
}));

class Explorer {
  #view: View = PLACES.seahorse;
  /** The view that the canvas holds. */
  #painted = this.#view;
  #running = new AbortController();

  constructor(
    readonly exhibit: Exhibit,
    readonly canvas: HTMLCanvasElement,
  ) {}

  /** Zooms in about a point, given as shares of the picture, and moves that point by `shift`. */
  move(factor: number, { x, y } = { x: 0.5, y: 0.5 }, shift = { x: 0, y: 0 }): void {
    const { re, im, span: before } = this.#view;
    const span = Math.min(Math.max(before / factor, NARROWEST), 2 * PLACES.whole.span);
    this.go({
      re: re + (x - 0.5) * (before - span) - shift.x * span,
      im: im - (((y - 0.5) * (before - span) - shift.y * span) * HEIGHT) / WIDTH,
      span,
    });
  }

  go(view: View): void {
    this.#view = view;
    this.#stretch();
    this.#running.abort();
    const { signal } = (this.#running = new AbortController());
    void this.exhibit.attempt(() =>
      this.#draw(view, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      }),
    );
  }

  /** Puts the old picture where it belongs in the new view, until there is a new picture. */
  #stretch(): void {
    const [old, { re, im, span }] = [this.#painted, this.#view];
    const [x, y] = [(old.re - re) / span, (((im - old.im) / span) * WIDTH) / HEIGHT];
    this.canvas.style.transform = `translate(${100 * x}%, ${100 * y}%) scale(${old.span / span})`;
  }

  async #draw(view: View, signal: AbortSignal): Promise<void> {
    const zoom = PLACES.whole.span / view.span;
    const limit = 100 * Math.round(3 + Math.max(Math.log10(zoom), 0) * 4);
    this.exhibit.show({ zoom });
    this.exhibit.showCommand({ ...view, limit }, { trips: 'trips.npy' });
    this.canvas.ariaBusy = 'true';
    for (const pass of passes) {
      const start = performance.now();
      const { trips } = await pass.runAsync([{ ...view, limit }], { signal });
      const milliseconds = performance.now() - start;
      const { levels, total } = shade(trips, limit);
      paint(this.canvas, levels, COLOURS);
      this.#painted = view;
      this.#stretch();
      if (pass === passes.at(-1))
        this.exhibit.show({ time: milliseconds, speed: Number(total.item()) / milliseconds / 1000 });
    }
    this.canvas.ariaBusy = 'false';
  }
}

/** A click zooms in, a drag pans, and the wheel zooms once the picture has the focus. */
function steerWithPointer(stage: HTMLElement, explorer: Explorer): void {
  let last = { x: 0, y: 0 };
  let hasDragged = false;
  stage.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    [last, hasDragged] = [placeIn(stage, event), false];
  });
  stage.addEventListener('pointermove', (event) => {
    if (!stage.hasPointerCapture(event.pointerId)) return;
    const now = placeIn(stage, event);
    const shift = { x: now.x - last.x, y: now.y - last.y };
    hasDragged ||= Math.hypot(shift.x, shift.y) > 0.01;
    if (!hasDragged) return;
    explorer.move(1, now, shift);
    last = now;
  });
  stage.addEventListener('click', (event) => {
    if (!hasDragged) explorer.move(event.shiftKey ? 1 / 3 : 3, placeIn(stage, event));
  });
  stage.addEventListener('wheel', (event) => {
    if (document.activeElement !== stage) return;
    event.preventDefault();
    explorer.move(Math.exp(-event.deltaY / 400), placeIn(stage, event));
  });
}

export async function showMandelbrot(exhibit: Exhibit): Promise<void> {
  const stage = exhibit.find('.stage', HTMLElement);
  const explorer = new Explorer(exhibit, exhibit.find('canvas', HTMLCanvasElement));
  steerWithPointer(stage, explorer);
  for (const [name, view] of Object.entries(PLACES)) exhibit.onClick(name, () => explorer.go(view));
  exhibit.onClick('in', () => explorer.move(3));
  exhibit.onClick('out', () => explorer.move(1 / 3));
  exhibit.offerGraph(passes[passes.length - 1]);
  await frameShowing(stage);
  explorer.move(1);
}
