// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import * as signals from "../../demos/signals/demo.ts";
import { BRIGHTNESS, ELLIPSES, mri } from "../../demos/signals/mri.ts";
import { brightest, markOf, tone, wavOf } from "./sounds.ts";
import { total } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
const cpu = await createDevice({ backend: "cpu" });
afterAll(() => {
  gpu.dispose();
  cpu.dispose();
});

test("the echo's delay, and the phantom, are recovered", async () => {
  const radar = signals.start(gpu, { view: "radar" });
  radar.frame();
  expect(await radar.figures()).toEqual({
    "True delay, µs": 48,
    "Found delay, µs": 48,
    "True shift, Hz": 750,
    "Found shift, Hz": 750,
  });
  const n = 128;
  const densityAt = (x, y) =>
    total(
      ELLIPSES.map(([density, a, b, cx, cy, degrees]) => {
        const [cos, sin] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
        return Math.hypot(((x - cx) * cos + (y - cy) * sin) / a, ((y - cy) * cos - (x - cx) * sin) / b) < 1
          ? density
          : 0;
      }),
    );
  const scan = mri(gpu, n, signals.kernels(gpu));
  // The last row of frequencies arrives in the 115th frame.
  for (let i = 0; i < 114; i++) gpu.scope(() => void scan.next());
  const errors = scan
    .next()[1]
    .div(BRIGHTNESS)
    .readSync()
    .map((value, i) => Math.abs(value - densityAt((2 * (i % n)) / n - 1, 1 - (2 * Math.floor(i / n)) / n)));
  // A finite set of frequencies rings beside each edge.
  expect(total(errors) / errors.length).toBeLessThan(0.025);
  expect(errors.sort()[(n * n) / 2]).toBeLessThan(0.01);
});

async function soundView(seconds, sampleAt, cutoff = 7500) {
  const sound = await signals.controls.sound.read([new File([await wavOf(seconds, sampleAt)], "sound.wav")]);
  return signals.start(cpu, { view: "sound", cutoff, sound });
}

function look(simulation) {
  const picture = simulation.frame();
  const pixels = picture.readSync();
  return (line) => brightest(pixels, picture.shape, line);
}

test("each channel has its plot, and a beep is at the marks of its pitch and time", async () => {
  const view = await soundView(5, (t) => [0, tone(2000, t) * Math.exp(-(((t - 3.5) / 0.03) ** 2))]);
  view.actions.seek(4.5);
  const [find, labels] = [look(view), view.labels()];
  const [{ x }, { y }] = [markOf(labels, "−1 s"), markOf(labels, "2 kHz")];
  expect(Math.abs(find({ x, y: [0.52, 0.88] }).y - y)).toBeLessThan(1 / 320);
  expect(Math.abs(find({ x: [0.14, 0.94], y }).x - x)).toBeLessThan(2 / 512);
  expect(find({ x, y }).red).toBeGreaterThan(200);
  expect(find({ x, y: [0.06, 0.42] }).red).toBe(9);
});

test("the microphone's sound is resampled, and never goes to the speakers", async () => {
  const samples = Float32Array.from({ length: 4.1 * 44100 }, (_, i) => tone(6000, i / 44100));
  const sound = { rate: 44100, channels: [samples], isLive: true };
  const view = signals.start(cpu, { view: "sound", cutoff: 7500, sound });
  expect(Math.abs(look(view)({ x: 0.5, y: [0.06, 0.88] }).y - markOf(view.labels(), "6 kHz").y)).toBeLessThan(1 / 320);
  expect(await view.actions.samples(0, 100)).toEqual([]);
});

test("what is heard has lost the high tone, and its pieces join", async () => {
  const view = await soundView(1, (t) => [tone(500, t) + tone(5000, t)], 2000);
  const pieces = [await view.actions.samples(1000, 777), await view.actions.samples(1777, 900)];
  const errors = pieces.flatMap(([mono]) => [...mono]).map((x, i) => Math.abs(x - tone(500, (1000 + i) / 16000)));
  expect(errors).toHaveLength(1677);
  expect(Math.max(...errors)).toBeLessThan(0.003);
});

test("the radar's echo is where its axes say", () => {
  const view = signals.start(cpu, { view: "radar" });
  const [find, labels] = [look(view), view.labels()];
  const between = (axis, a, b, share) => (1 - share) * markOf(labels, a)[axis] + share * markOf(labels, b)[axis];
  // It starts at 48 µs and 750 Hz.
  const [x, y] = [between("x", "40 µs", "60 µs", 0.4), between("y", "0.5 kHz", "1 kHz", 0.5)];
  expect(Math.abs(find({ x: [0.16, 0.94], y }).x - x)).toBeLessThan(1 / 512);
  expect(Math.abs(find({ x, y: [0.06, 0.88] }).y - y)).toBeLessThan(2 / 320);
});
