// The mistakes of a first five minutes. Those in a traced callback are in trace/errors.test.ts.
import { ArgumentError, createDevice, ShapeError, t } from "brooklet";
import { sort } from "brooklet/algorithms";
import * as cv from "brooklet/cv";
import { readCsv } from "brooklet/io";
import { expect, test } from "vitest";
import { failure, overhear } from "./support/check.ts";

const gpu = await createDevice({ backend: "cpu" });
const SOURCE = `
  kernel void invert(fixed4 p<>, out fixed4 r<>) { r = 1 - p; }
  kernel void copy(fixed4 p[][], out fixed4 r<>) { r = p[instance().y][instance().x]; }
  kernel void planes(fixed4 p[][], out fixed r<>) { r = p[instance().z][instance().y][instance().x]; }
  kernel void white(out fixed4 r<>) { r = 1; }
  kernel void scale(float a, float x<>, out float r<>) { r = a * x; }`;
const { invert, copy, white, scale } = gpu.compile(SOURCE);
const image = gpu.zeros([6, 8, 4], "uint8");

const TAKERS = {
  "a kernel": (given) => invert(given),
  "a gather": (given) => copy.over([6, 8])(given),
  "a traced kernel": (given) => gpu.trace((x) => x)(given),
  write: (given) => image.write(given),
  stream: (given) => gpu.stream(given),
  "an array method": (given) => image.add(given),
  "a library's function": (given) => sort(given),
  "an image operator": (given) => cv.GaussianBlur(given, [3, 3], 0),
};

const PICTURES = [
  "HTMLImageElement",
  "HTMLVideoElement",
  "HTMLCanvasElement",
  "OffscreenCanvas",
  "ImageBitmap",
  "ImageData",
  "VideoFrame",
];

test.each(Object.keys(TAKERS))("%s names gpu.image for a picture, and await for a promise", async (name) => {
  for (const tag of PICTURES) {
    const picture = { [Symbol.toStringTag]: tag, width: 8, height: 6 };
    await failure(() => TAKERS[name](picture), ArgumentError, new RegExp(`${tag}; .*gpu\\.image\\(source\\)$`));
  }
  await failure(() => TAKERS[name](Promise.resolve(image)), ArgumentError, /a Promise \(await it first\)/);
  await failure(() => TAKERS[name]({}), ArgumentError, /[oO]bject$/);
});

test("a number, a source or a device that was not awaited says so", async () => {
  const x = gpu.stream([1, 2]);
  for (const slip of [
    () => scale(x.sum().item(), x),
    () => gpu.compile(Promise.resolve(SOURCE)),
    () => readCsv(Promise.resolve(gpu), "table.csv"),
  ])
    await failure(slip, ArgumentError, /a Promise \(await it first\)/);
});

const OVER = /over\(\) takes the shape without the vector's last axis, as in over\(\[6, 8\]\)$/;

test("over(image.shape) names the right shape, at the call or where the result is used", async () => {
  const doubled = white.over(image.shape)();
  for (const slip of [
    () => invert.over(image.shape)(image),
    () => gpu.trace([t.fixed4], (p) => p).over(image.shape)(image),
    () => white.over(image.shape)(image),
    () => invert(doubled, image),
    () => invert(image, doubled),
    () => copy.over([6, 8])(doubled),
    () => image.add(doubled),
    () => image.write(doubled),
    () => gpu.show(doubled, {}),
    () => cv.flip(doubled, 0),
  ])
    await failure(slip, ShapeError, OVER);
  await failure(() => doubled.add([1, 2]), ShapeError, /together$/);
  await failure(() => invert.over([3, 4])(image), ShapeError, /use stretch\(\[3, 4\]\)/);
});

test("over(image.shape) with a gather of the image still runs, and warns once", () => {
  const { copy, planes, white } = gpu.compile(SOURCE);
  const slip = () => expect(copy.over(image.shape)(image).shape).toEqual([6, 8, 4, 4]);
  expect(overhear("warn", () => [slip(), slip()])).toEqual([expect.stringMatching(OVER)]);
  const meant = () => [
    planes.over(image.shape)(image),
    white.over([4, 4])(),
    gpu.compile("kernel void k(float2 g[], out float2 r<>) { r = g[0]; }").k.over([3, 2])(gpu.zeros([3, 2])),
    gpu.compile(SOURCE).copy.over([6, 8])(image),
    gpu.compile(SOURCE).copy.over([6, 8, 4])(image, gpu.zeros([6, 8, 4, 4], "uint8")),
  ];
  expect(overhear("warn", meant)).toEqual([]);
});
