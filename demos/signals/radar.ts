// A radar: a bank of matched filters finds a moving target, whose echo is 20 dB under the noise.
import type { Device, Kernels } from "brooklet";
import { random } from "brooklet/algorithms";
import { fft, findSignal, ifft, magnitude } from "brooklet/signal";
import { GLOW, type Plot, type View } from "./plots.ts";

/** Samples a second, so one sample of delay is a microsecond. */
const RATE = 1e6;
/** The samples in the pulse, and in what is received. */
const CODE = 4000;
const LENGTH = 4096;
const DELAYS = 96;
/** The Doppler shifts that are tried, in hertz, from 1000 down to -1000. */
const SHIFT_STEP = 125;
const SHIFTS = Array.from({ length: 17 }, (_, i) => (8 - i) * SHIFT_STEP);
const AMPLITUDE = 0.1;

const PLOT: Plot = {
  box: [0.15, 0.05, 0.95, 0.89],
  title: "Doppler shift, against delay",
  x: { from: 0, to: DELAYS - 1, step: 20, unit: "µs" },
  y: { from: 1, to: -1, step: 0.5, unit: "kHz" },
};

/** The target comes and goes. Its echo is higher while it comes nearer. */
const targetAt = (time: number) => ({
  delay: Math.round(48 - 38 * Math.sin(time / 60)),
  shift: SHIFT_STEP * Math.round(6 * Math.cos(time / 60)),
});

export function radar(gpu: Device, { echo, match }: Kernels): View {
  const code = random(gpu, [CODE], { seed: 1 }).lt(0.5).where(1, -1).compute();
  const turns = SHIFTS.map((shift) => [shift / RATE]);
  const bank = fft(echo.over([SHIFTS.length, LENGTH])(code, 0, turns));
  const received = gpu.zeros([LENGTH, 2]);
  const afterglow = gpu.zeros([SHIFTS.length, DELAYS]);
  let time = 0;
  let target = targetAt(time);
  return {
    state: { code, bank, received, afterglow },
    plots: [PLOT],
    next() {
      target = targetAt(time++);
      const noise = random(gpu, [LENGTH, 2], { seed: 1 + time, distribution: "normal", std: Math.SQRT1_2 });
      const pulse = echo.over([LENGTH])(code, target.delay, [target.shift / RATE]);
      received.write(pulse.mul(AMPLITUDE).add(noise).compute());
      const matched = ifft(match(fft(received).expandDims(0), bank)).slice(null, [null, DELAYS]);
      const power = magnitude(matched)
        .div(AMPLITUDE * CODE)
        .square();
      afterglow.write(power.maximum(afterglow.mul(0.96)).compute());
      return [afterglow];
    },
    async figures() {
      const [peak] = await findSignal(received, code, { sampleRate: RATE, dopplers: SHIFTS.toReversed(), count: 1 });
      return {
        "True delay, µs": target.delay,
        "Found delay, µs": peak?.delay ?? "none",
        "True shift, Hz": target.shift,
        "Found shift, Hz": peak?.doppler ?? "none",
      };
    },
    caption: () => "A moving target's echo is 20 dB under the noise. A matched filter for each Doppler shift finds it.",
    legend: () => [[GLOW, "Power, from none to the echo's"]],
  };
}
