// @module-tag slow
import { createDevice } from "brooklet";
import sharp from "sharp";
import { afterAll, expect, test } from "vitest";
import * as vision from "../../demos/vision/demo.ts";
import { moved } from "../../demos/vision/framing.ts";
import { cornersOf, follow } from "../../demos/vision/tracker.ts";
import { close, range } from "../support/check.ts";
import { photo, upload } from "../support/oracle.ts";
import { blocks, expectWholePortrait, portrait } from "./photographs.ts";
import { rowsOf } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
const cpu = await createDevice({ backend: "cpu" });
afterAll(() => {
  gpu.dispose();
  cpu.dispose();
});

test("a known shift is recovered", async () => {
  const image = upload(gpu, await photo({ channels: 1 }));
  const [before, after] = [{}, { dx: 3.25, dy: -2.5 }].map(
    (shift) => moved(image, [160, 256], { zoom: 1.5, ...shift }).colour,
  );
  const points = cornersOf(before, 12).clip(20, [235, 139]);
  const moves = rowsOf(follow(before, after, points).nextPts.sub(points), 2);
  close(
    range(2, (k) => moves.map((move) => move[k]).sort((a, b) => a - b)[6]),
    [3.25, -2.5],
    0,
    0.1,
  );
});

async function pictureOf(device, bytes) {
  const simulation = await vision.start(device, { view: "tracking", source: new Blob([bytes]) }, () => {});
  // The tracker's dots would cover some of the photograph.
  simulation.frame();
  simulation.state.isFollowed.write(device.zeros(simulation.state.isFollowed.shape, "uint8"));
  const picture = simulation.frame();
  return [await picture.read(), picture.shape];
}

test("a portrait is shown whole and upright, though it is larger than a texture", async () => {
  using small = await createDevice({ backend: "webgl2", limits: { maxTextureSize: 2048 } });
  const { still } = (await vision.start(small, { source: new Blob([await portrait()]) }, () => {})).state;
  expect(still.shape).toEqual([320, 240, 4]);
  const bars = [
    [0, 0],
    [1, 1],
    [0, 0],
  ];
  expectWholePortrait(await still.pad(bars).read(), [320, 242]);
});

test.each([2, 3, 4.7, 9.3])("stripes %d pixels apart are averaged to grey", async (period) => {
  const size = { width: 2300, height: 1437, channels: 1 };
  const row = Buffer.from(range(size.width, (x) => Math.round(127.5 + 127 * Math.cos((2 * Math.PI * x) / period))));
  const png = await sharp(Buffer.concat(range(size.height, () => row)), { raw: size })
    .png()
    .toBuffer();
  const [pixels, [height, width]] = await pictureOf(cpu, png);
  const middle = range(width - 8, (x) => pixels[4 * ((height / 2) * width + x + 4)]);
  // The widest stripes are one and a half of the picture's pixels apart, so a trace of them is left.
  expect(Math.max(...middle.map((grey) => Math.abs(grey - 127.5)))).toBeLessThan(period < 6 ? 2 : 12);
});

test("a video that starts black, and then cuts, gets new tracks each time", async () => {
  const settings = { view: "tracking", source: blocks(0) };
  const simulation = await vision.start(cpu, settings, () => {});
  async function followedIn(source) {
    settings.source = source;
    cpu.scope(() => void simulation.frame());
    return (await simulation.figures())["Points followed"];
  }
  expect(await followedIn(blocks(0))).toBe(0);
  expect(await followedIn(blocks(1))).toBe(24);
  expect(await followedIn(blocks(1))).toBe(24);
  expect(await followedIn(blocks(7))).toBeLessThan(6);
  expect(await followedIn(blocks(7))).toBe(24);
});
