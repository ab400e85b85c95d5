// Plays a sound that is computed piece by piece, a little ahead of when it is heard.
import { RATE } from "./sound.ts";

/** Gives `count` samples of each channel, from `start` on. */
export type Supply = (start: number, count: number) => Promise<Float32Array<ArrayBuffer>[]>;

// These lengths are in samples.
/** A piece is a whole number of blocks. */
const BLOCK = 2048;
/** Each piece fades into the next over this length, so neither a change of the filter nor a late piece clicks. */
const FADE = 128;
const LEAST_LEAD = 4 * BLOCK;
const MOST_LEAD = 16 * BLOCK;

/** With no sound device, Firefox reports no error: its clock just never starts. */
const START_MS = 5000;

function bufferOf(channels: Float32Array<ArrayBuffer>[]): AudioBuffer {
  const { length } = channels[0];
  const buffer = new AudioBuffer({ length, numberOfChannels: channels.length, sampleRate: RATE });
  for (const [channel, samples] of channels.entries()) {
    for (let i = 0; i < FADE; i++) {
      samples[i] *= i / FADE;
      samples[length - FADE + i] *= 1 - i / FADE;
    }
    buffer.copyToChannel(samples, channel);
  }
  return buffer;
}

export class Speakers {
  readonly #context = new AudioContext({ sampleRate: RATE });
  readonly #volume = new GainNode(this.#context);
  readonly #supply: Supply;
  readonly #openedAt = performance.now();
  /** The sample of the sound that falls at the context's time 0. */
  #origin?: number;
  /** Where the next piece starts. */
  #next = -Infinity;
  /** How far ahead pieces are computed. It grows when the calls of `fill` are far apart. */
  #lead = LEAST_LEAD;
  #lastCall?: number;
  #isBusy = false;

  constructor(supply: Supply) {
    this.#supply = supply;
    this.#volume.connect(this.#context.destination);
  }

  /** Queues what is soon due. Call it often, with the time that the sound has reached. */
  async fill(seconds: number): Promise<void> {
    const context = this.#context;
    if (context.state === "suspended" && context.currentTime === 0 && performance.now() > this.#openedAt + START_MS)
      throw new Error("The browser cannot play sound. Check that speakers or headphones are connected.");
    if (this.#isBusy || context.currentTime === 0) return;
    this.#origin ??= Math.round((seconds - context.currentTime) * RATE);
    const now = this.#origin + Math.round(context.currentTime * RATE);
    const interval = now - (this.#lastCall ?? now);
    this.#lastCall = now;
    this.#lead = Math.min(Math.max(LEAST_LEAD, 4 * interval, 0.99 * this.#lead), MOST_LEAD);
    // At the start, and after falling behind, the first piece needs time to arrive.
    if (this.#next < now) this.#next = now + Math.round(this.#lead / 4);
    const count = BLOCK * Math.ceil((now + this.#lead - this.#next) / BLOCK);
    if (count <= 0) return;
    this.#isBusy = true;
    const channels = await this.#supply(this.#next, count + FADE).finally(() => {
      this.#isBusy = false;
    });
    const time = (this.#next - this.#origin) / RATE;
    if (channels.length === 0 || time < context.currentTime || context.state === "closed") return;
    const piece = new AudioBufferSourceNode(context, { buffer: bufferOf(channels) });
    piece.connect(this.#volume);
    piece.start(time);
    this.#next += count;
  }

  /** Fades out at once, and lets go of the device. */
  close(): void {
    this.#volume.gain.setTargetAtTime(0, this.#context.currentTime, 0.01);
    setTimeout(() => this.#context.close(), 150);
  }
}
