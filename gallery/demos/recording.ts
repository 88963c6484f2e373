// Sound in and out of the browser. All of it is mono, at one rate.

export const RATE = 16_000;

/** Anything that the browser can play, mixed down and resampled. */
export async function decode(file: File): Promise<Float32Array<ArrayBuffer>> {
  const decoder = new OfflineAudioContext(1, 1, RATE);
  const sound = await decoder.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(`This browser cannot read ${file.name} as sound.`);
  });
  const samples = new Float32Array(sound.length);
  for (let channel = 0; channel < sound.numberOfChannels; channel++) {
    sound.getChannelData(channel).forEach((sample, at) => (samples[at] += sample / sound.numberOfChannels));
  }
  return samples;
}

/** Plays one sound at a time, and keeps its button pressed meanwhile. */
export class Player {
  #context: AudioContext | undefined;
  #playing: { source: AudioBufferSourceNode; button: HTMLButtonElement } | undefined;

  /** Stops whatever is playing and, unless that was this button's, plays `samples`. */
  toggle(button: HTMLButtonElement, samples: ArrayLike<number>): void {
    const wasPlaying = this.#playing?.button === button;
    this.stop();
    if (wasPlaying) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.getChannelData(0).set(samples);
    this.#context ??= new AudioContext();
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.onended = () => this.stop();
    source.start();
    button.ariaPressed = 'true';
    this.#playing = { source, button };
  }

  stop(): void {
    if (this.#playing === undefined) return;
    const { source, button } = this.#playing;
    source.onended = null;
    source.stop();
    button.ariaPressed = 'false';
    this.#playing = undefined;
  }
}
