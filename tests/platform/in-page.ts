// The page's half of page.test.ts.
import { ArgumentError, createDevice } from "brooklet";
import { assert } from "chai";
import { DataTexture, FloatType, RGBAFormat, WebGLRenderer } from "three";
import { COUNT, painter, startSwarm } from "../../demos/three/swarm.ts";
import { close, failure, range, same } from "../support/check.ts";
import { opener } from "../support/harness.ts";
import { expectedImage, expectedShow, requireShown } from "../support/pictures.ts";
import { exchangesTextures, keepsErrors, lacking, SHARED, share, spoil } from "./hostile.ts";
import { loseAtRandom, readUntilLost } from "./losing.ts";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const contextOf = (version, attributes) => element("canvas").getContext(version === 2 ? "webgl2" : "webgl", attributes);

async function load(properties) {
  const image = element("img", properties);
  await image.decode();
  return image;
}

async function using(gl, work) {
  await work(gl);
  gl.getExtension("WEBGL_lose_context").loseContext();
}

function pixelsOf(gl) {
  const pixels = new Uint8Array(4 * gl.canvas.width * gl.canvas.height);
  gl.readPixels(0, 0, gl.canvas.width, gl.canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}

async function shared(name, { url, bytes }) {
  const [version, limits, hidden] = SHARED[name];
  const picture = { source: await load({ src: url }), bytes: Uint8Array.from(bytes) };
  await using(lacking(contextOf(version), hidden), (gl) => exchangesTextures(gl, limits));
  await using(lacking(contextOf(version), hidden), (gl) => spoil(gl) ?? share(gl, limits, picture));
}

/** Pixels altered on upload, and GL state that leaks from an image to an array. */
async function files(device, pictures) {
  const gpu = await opener(device)();
  const { add } = gpu.compile("kernel void add(int4 a<>, int4 b<>, out int4 r<>) { r = a + b; }");
  for (const { url, bytes, shape } of pictures) {
    const image = await load({ src: url });
    const bitmap = await createImageBitmap(image, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    const scaled = [await load({ src: url, width: 2 }), await load({ srcset: `${url} 2x` })];
    for (const source of [image, bitmap, ...scaled, new ImageData(Uint8ClampedArray.from(bytes), shape[1])]) {
      const pixels = gpu.image(source);
      assert.deepEqual(pixels.shape, shape);
      same(pixels, bytes, String(source));
    }
    same(
      gpu.image(image, { dtype: "float32", channels: 3 }),
      expectedImage(Uint8Array.from(bytes), 3).map((byte) => Math.fround(byte / 255)),
    );
    for (const _ of range(2))
      same(
        add(gpu.image(image), gpu.stream(Int32Array.from(bytes.keys()), shape)),
        bytes.map((byte, i) => byte + i),
      );
  }
  await failure(() => gpu.image(new Image()), ArgumentError, /wait until it has loaded/);
  await failure(() => gpu.image(element("video")), ArgumentError, /wait until it has loaded/);
  gpu.dispose();
}

async function canvases(device) {
  const gpu = await opener(device)();
  const [canvas, shape] = [element("canvas"), [32, 48, 3]];
  const values = Float32Array.from(range(32 * 48 * 3, (i) => (i < 16 * 48 * 3 ? 0.8 : 0.2)));
  const rgba = expectedShow(values, 3);
  const stream = gpu.stream(values, shape);
  gpu.show(stream, canvas);
  const context = canvas.getContext("2d");
  context.translate(5, 5);
  context.globalAlpha = 0.5;
  context.fillRect(0, 0, 9, 9);
  gpu.show(stream, canvas);
  assert.deepEqual([context.globalAlpha, context.getTransform().e], [0.5, 5]);
  const pixels = gpu.image(canvas);
  if (device !== "cpu") assert.equal(gpu.stats().downloadedBytes, 0);
  requireShown(canvas, shape, rgba);
  same(pixels, rgba);

  const video = element("video", { muted: true, srcObject: canvas.captureStream() });
  const timer = setInterval(() => gpu.show(stream, canvas), 20);
  await video.play();
  await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  clearInterval(timer);
  // A video's frames pass through YUV.
  close(gpu.image(video), rgba, 0, 2);
  await failure(() => gpu.show(stream, contextOf(1).canvas), ArgumentError, /free for a 2D context/);
  gpu.dispose();
}

const ownersCanvas = (version) =>
  using(contextOf(version, { preserveDrawingBuffer: true }), async (gl) => {
    const gpu = await createDevice({ context: gl });
    gpu.show(gpu.stream(Uint8Array.of(1, 2, 3, 4, 5, 6), [2, 3]), gl.canvas);
    gpu.show(gpu.zeros([9, 9]), element("canvas"));
    same(pixelsOf(gl), expectedShow(Uint8Array.of(4, 5, 6, 1, 2, 3), 1));
  });

/** The same points, drawn by a three.js that has its context to itself, make the same picture. */
async function three(frames) {
  const [renderer, alone] = range(
    2,
    () => new WebGLRenderer({ canvas: element("canvas", { width: 160, height: 100 }) }),
  );
  const { gpu, points, frame } = await startSwarm(renderer);
  const expected = Float64Array.from(points.readSync());
  const before = gpu.stats();
  for (const _ of range(frames)) {
    frame();
    for (let i = 0; i < expected.length; i += 3) {
      const [x, y, z] = [expected[i], expected[i + 1], expected[i + 2]];
      expected.set([x + 0.05 * (y - x), y + 0.005 * (x * (28 - z) - y), z + 0.005 * (x * y - (8 / 3) * z)], i);
    }
  }
  assert.include(gpu.stats(), { uploadedBytes: before.uploadedBytes, downloadedBytes: before.downloadedBytes });
  const picture = pixelsOf(renderer.getContext());
  const moved = points.readSync();
  close(moved, expected, 0, 1e-4);
  const texels = new Float32Array(4 * COUNT).map((_, i) => moved[3 * (i >> 2) + (i % 4)]);
  const paint = painter(
    alone,
    Object.assign(new DataTexture(texels, 500, 400, RGBAFormat, FloatType), { needsUpdate: true }),
  );
  for (const _ of range(frames)) paint();
  same(picture, pixelsOf(alone.getContext()));
  return { count: points.shape[0], lit: picture.filter((byte, i) => i % 4 === 2 && byte > 64).length };
}

const errors = (version) => using(contextOf(version), keepsErrors);

globalThis.cases = { shared, errors, files, canvases, ownersCanvas, three, loseAtRandom, readUntilLost };
