// Phase recovery, a trip at a time so that it can be watched.
import * as gy from 'gyre';

import { download, frameShowing } from '../page/dom.js';
import type { Exhibit } from '../page/exhibit.js';
import { paint, palette } from '../page/paint.js';
import { improve, magnitudes, recover, withoutPhases } from '../programs/recover.js';
import { melody } from './melody.js';
import { decode, Player, RATE } from './recording.js';

const TRIPS = 120;
const LONGEST_SECONDS = 20;
const DECIBELS = 70;
const COLOURS = palette('#070a12', '#1b1450', '#69208a', '#c73f6e', '#f98a4b', '#ffe9a8');

const [begin, advance, measure] = [gy.compile(withoutPhases), gy.compile(improve), gy.compile(magnitudes)];

const compare = gy.compile((sound, wanted) => {
  const picture = (levels: gy.Tensor) =>
    levels
      .div(wanted.max())
      .maximum(1e-9)
      .log10()
      .mul(20 / DECIBELS)
      .add(1)
      .transpose()
      .flip(0);
  const reached = magnitudes(sound);
  const wrong = reached.sub(wanted).abs();
  return { reached: picture(reached), wrong: picture(wrong), error: wrong.norm().div(wanted.norm()) };
});

/** The early trips change the most, so they are shown for longer. */
const pauseAfter = (trip: number) => new Promise((resolve) => setTimeout(resolve, 600 / (trip + 1)));

class Recovery {
  readonly audio: gy.Tensor;
  readonly first: gy.Tensor;
  sound: gy.Tensor;
  isAbandoned = false;

  constructor(readonly samples: Float32Array) {
    this.audio = gy.tensor(samples);
    this.sound = this.first = begin(this.audio);
  }

  async run(exhibit: Exhibit): Promise<void> {
    const wanted = measure(this.audio);
    const errors: number[] = [];
    const times: number[] = [];
    while (!this.isAbandoned) {
      const trip = errors.length;
      const { reached, wrong, error } = compare(this.sound, wanted);
      paint(exhibit.find('.reached', HTMLCanvasElement), reached, COLOURS);
      paint(exhibit.find('.wrong', HTMLCanvasElement), wrong, COLOURS);
      errors.push(Number(error.item()));
      const points = errors.map((level, at) => `${at / TRIPS},${1 - level / errors[0]}`);
      exhibit.find('polyline', SVGPolylineElement).setAttribute('points', points.join(' '));
      exhibit.show({ trip, error: (100 * errors[trip]).toFixed(1) });
      if (trip === TRIPS) return;

      await pauseAfter(trip);
      await frameShowing(exhibit.find('.stage', HTMLElement));
      const start = performance.now();
      this.sound = advance(this.sound, wanted, 1);
      times.push(performance.now() - start);
      const median = times.sort((a, b) => a - b)[times.length >> 1];
      if (!this.isAbandoned) exhibit.show({ speed: median });
    }
  }
}

function acceptFiles(exhibit: Exhibit, open: (file: File) => Promise<void>): void {
  const take = (files?: FileList | null) => {
    const file = files?.[0];
    if (file !== undefined) void exhibit.attempt(() => open(file));
  };
  const input = exhibit.find('input[type="file"]', HTMLInputElement);
  exhibit.onClick('open', () => input.click());
  input.addEventListener('change', () => {
    take(input.files);
    input.value = '';
  });
  const stage = exhibit.find('.stage', HTMLElement);
  stage.addEventListener('dragover', (event) => {
    event.preventDefault();
    stage.classList.add('dropping');
  });
  stage.addEventListener('dragleave', () => stage.classList.remove('dropping'));
  stage.addEventListener('drop', (event) => {
    event.preventDefault();
    stage.classList.remove('dropping');
    take(event.dataTransfer?.files);
  });
}

export function showRecovery(exhibit: Exhibit): Promise<void> {
  const player = new Player();
  let recovery = new Recovery(melody(RATE));
  const restart = (samples: Float32Array) => {
    player.stop();
    recovery.isAbandoned = true;
    recovery = new Recovery(samples);
    return recovery.run(exhibit);
  };

  acceptFiles(exhibit, async (file) => {
    const whole = await decode(file);
    const samples = whole.slice(0, LONGEST_SECONDS * RATE);
    if (samples.every((sample) => sample === 0)) throw new Error(`There is only silence in ${file.name}.`);
    exhibit.say(whole.length > samples.length ? `This page takes the first ${LONGEST_SECONDS} seconds.` : '');
    exhibit.show({ title: `${file.name}, ${(samples.length / RATE).toFixed(1)} s` });
    await restart(samples);
  });
  exhibit.onClick('again', () => restart(recovery.samples));
  for (const name of ['audio', 'first', 'sound'] as const) {
    exhibit.onClick(name, (button) => player.toggle(button, recovery[name].data));
  }

  exhibit.offerGraph(recover);
  exhibit.find('button[name="input"]', HTMLButtonElement).hidden = false;
  exhibit.onClick('input', () =>
    download('input.wav', gy.toWav(recovery.samples, { rate: RATE })),
  );
  exhibit.showCommand({ audio: 'input.wav', trips: TRIPS }, { y: 'recovered.wav' });
  return recovery.run(exhibit);
}
