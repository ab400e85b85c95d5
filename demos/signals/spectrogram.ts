// A sound through a low-pass filter: the spectrogram of its last few seconds, and its samples for the speakers.
import type { Device, Stream } from "brooklet";
import { convolve, firwin, getWindow, magnitude, resamplePoly, rfft } from "brooklet/signal";
import { bySpeed } from "../common/device.ts";
import { type Box, GLOW, type Plot, type View } from "./plots.ts";
import { excerpt, RATE, SECONDS, type Sound, tune } from "./sound.ts";

const TAPS = 101;
/** The samples in each Fourier transform. */
const FRAME = 512;
/** The picture's darkest level is this far under a tone of full scale. */
const DECIBELS = 80;

function plotOf(box: Box, title: string | undefined, isLowest: boolean): Plot {
  return {
    box,
    title,
    x: { from: -SECONDS, to: 0, step: 1, unit: isLowest ? "s" : undefined },
    y: { from: RATE / 2000, to: 0, step: 2, unit: "kHz" },
  };
}

export function spectrogram(gpu: Device, settings: { cutoff: number; sound?: Sound }): View {
  const initial = settings.sound ?? tune();
  const isStereo = initial.channels.length > 1;
  const columns = bySpeed(gpu, 250, 250, 1000);
  const hop = (SECONDS * RATE) / columns;
  const state = {
    // With this scale, a tone of amplitude 1 has a peak of 1.
    window: getWindow(gpu, "hann", FRAME)
      .mul(4 / FRAME)
      .compute(),
    places: gpu
      .arange(columns + 1)
      .mul(hop)
      .expandDims(1)
      .add(gpu.arange(FRAME))
      .compute(),
  };
  let seconds = 0;
  let hasClock = false;

  /** The result is shorter by half of the taps at each end, so it needs no history, and pieces of it join exactly. */
  const lowPass = (samples: Stream) =>
    convolve(samples, firwin(gpu, TAPS, settings.cutoff, { sampleRate: RATE }), { mode: "valid" });

  const filtered = (loop: Float32Array, start: number, count: number) =>
    lowPass(gpu.stream(excerpt(loop, start - (TAPS - 1) / 2, count + TAPS - 1)));

  function levelsOf(samples: Float32Array, { rate, isLive }: Sound): Stream {
    const count = SECONDS * RATE + FRAME;
    // Moving by whole columns keeps the picture from shimmering.
    const start = hop * (Math.floor((seconds * RATE) / hop) - columns) - FRAME / 2;
    const signal = isLive
      ? lowPass(resamplePoly(gpu.stream(samples), RATE, rate)).slice(-count)
      : filtered(samples, start, count);
    const spectra = magnitude(rfft(signal.take(state.places).mul(state.window)));
    const decibels = spectra.maximum(1e-9).log10().mul(20);
    return decibels.div(DECIBELS).add(1).transpose().flip(0);
  }

  return {
    state,
    plots: isStereo
      ? [plotOf([0.13, 0.05, 0.95, 0.43], "Left", false), plotOf([0.13, 0.51, 0.95, 0.89], "Right", true)]
      : [plotOf([0.13, 0.05, 0.95, 0.89], undefined, true)],
    next() {
      const sound = settings.sound ?? initial;
      const levels = sound.channels.slice(0, 2).map((samples) => levelsOf(samples, sound));
      // With no page to keep the time, as in Node, there are 30 frames to a second.
      if (!hasClock) seconds += 1 / 30;
      return levels;
    },
    caption() {
      const { length } = initial.channels;
      const part = length > 2 ? ` These are the first 2 of its ${length} channels.` : "";
      return `The frequencies in the last ${SECONDS} seconds of the sound, after a low-pass filter.${part} Nothing leaves this page.`;
    },
    legend: () => [[GLOW, `−${DECIBELS} to 0 dB of full scale`]],
    actions: {
      seek(time: number): void {
        seconds = time;
        hasClock = true;
      },
      /** The filtered samples of each channel. The microphone gives none: it would pick them up again, and howl. */
      async samples(start: number, count: number): Promise<Float32Array[]> {
        const loops = initial.isLive ? [] : initial.channels.slice(0, 2);
        const pieces = gpu.scope(() => loops.map((loop) => filtered(loop, start, count)));
        try {
          return await Promise.all(pieces.map((piece) => piece.read()));
        } finally {
          for (const piece of pieces) piece.dispose();
        }
      },
    },
  };
}
