// Loads OpenCV.js and photographs when they are first wanted, in Node or in a page that chromium.js serves.

const isPage = typeof document !== "undefined";
/** A bundler does not follow this. */
const load = (name) => import(/* @vite-ignore */ name);

export const OPENCV = "node_modules/@techstark/opencv-js/dist/opencv.js";
export const PHOTOS = { coffee: "demos/edges/coffee.png" };

async function start() {
  if (isPage) {
    const script = Object.assign(document.createElement("script"), { src: `/${OPENCV}` });
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
    return [globalThis.cv];
  }
  // It adds handlers that end the process on any error.
  const events = ["uncaughtException", "unhandledRejection"];
  const { createRequire } = await load("node:module");
  const before = events.flatMap((event) => process.listeners(event));
  const cv = createRequire(`${process.cwd()}/`)(`./${OPENCV}`);
  for (const event of events)
    for (const listener of process.listeners(event)) if (!before.includes(listener)) process.off(event, listener);
  return [cv];
}

let loading;

/** OpenCV.js's `cv`. It comes with a `then` that resolves to itself for ever, which is removed. */
export function opencv() {
  loading ??= start().then(([cv]) => new Promise((resolve) => cv.then(() => delete cv.then && resolve(cv))));
  return loading;
}

async function decode(path) {
  if (isPage) {
    const bitmap = await createImageBitmap(await (await fetch(`/${path}`)).blob(), { colorSpaceConversion: "none" });
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return context.getImageData(0, 0, bitmap.width, bitmap.height);
  }
  const image = (await load("sharp")).default(path, { ignoreIcc: true }).toColourspace("srgb").ensureAlpha();
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { ...info, data };
}

const decoded = {};

/**
 * A photograph as `{ data, shape }`. `box` is `[x, y, width, height]`, and past the edges the picture is mirrored.
 * One channel is the green one, and float32 runs from 0 to 1. "coffee" is 600 wide and 400 high.
 */
export async function photo({ name = "coffee", channels = 3, dtype = "uint8", box } = {}) {
  decoded[name] ??= decode(PHOTOS[name]);
  const whole = await decoded[name];
  const [left, top, width, height] = box ?? [0, 0, whole.width, whole.height];
  const mirror = (i, n) => Math.min(i % (2 * n), 2 * n - 1 - (i % (2 * n)));
  const data = new (dtype === "uint8" ? Uint8Array : Float32Array)(height * width * channels);
  for (let y = 0, i = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const at = 4 * (mirror(top + y, whole.height) * whole.width + mirror(left + x, whole.width));
      for (let c = 0; c < channels; c++)
        data[i++] = whole.data[at + (channels === 1 ? 1 : c)] / (dtype === "uint8" ? 1 : 255);
    }
  return { data, shape: channels === 1 ? [height, width] : [height, width, channels] };
}
