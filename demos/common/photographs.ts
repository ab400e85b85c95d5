// Decodes photographs and makes them smaller, in Node and in a worker.
import type { Device, Stream } from "brooklet";
import * as cv from "brooklet/cv";
import { blobAt } from "./files.ts";

/** RGBA bytes, upright, with white behind whatever was transparent. */
export interface Photograph {
  width: number;
  height: number;
  data: Uint8ClampedArray<ArrayBuffer>;
}

const MAX_MEGAPIXELS = 64;

function checkSize({ width, height }: { width: number; height: number }): void {
  if (width * height > MAX_MEGAPIXELS * 2 ** 20)
    throw new Error(`it has ${width} × ${height} pixels, and the limit is ${MAX_MEGAPIXELS} megapixels`);
}

async function decodeInBrowser(file: Blob): Promise<Photograph> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("it is damaged, or not a kind of picture that this browser reads");
  });
  try {
    checkSize(bitmap);
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("this browser has no room for it");
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.drawImage(bitmap, 0, 0);
    return context.getImageData(0, 0, width, height);
  } finally {
    bitmap.close();
  }
}

async function decodeInNode(file: Blob): Promise<Photograph> {
  // A bundler would follow an `import`, and put this native package in the page.
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const sharp: typeof import("sharp").default = require("sharp");
  const image = sharp(await file.arrayBuffer(), { autoOrient: true });
  checkSize(await image.metadata());
  const { data, info } = await image
    .flatten({ background: "white" })
    .ensureAlpha()
    .toColourspace("srgb")
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: new Uint8ClampedArray(data) };
}

export const decode = (file: Blob): Promise<Photograph> =>
  "createImageBitmap" in globalThis ? decodeInBrowser(file) : decodeInNode(file);

export const photographAt = async (url: URL): Promise<Photograph> => decode(await blobAt(url));

/** The `[width, height]` of an image at another scale. */
export const sizeOf = ({ shape: [height, width] }: Stream, scale: number): [number, number] => [
  Math.max(Math.round(scale * width), 1),
  Math.max(Math.round(scale * height), 1),
];

/** Uploads a photograph at a smaller `scale`. One of 1 or more leaves its size as it is. */
export function upload(gpu: Device, photograph: Photograph, scale: number): Stream<"uint8"> {
  return gpu.scope(() => {
    const image = gpu.image(photograph);
    if (scale >= 1) return image;
    // Averaging over squares alone turns fine stripes into broad ones (moiré). A blur on the way down removes them.
    const halfway = Math.min(3 * scale, 1);
    const large = cv.resize(image, sizeOf(image, halfway), 0, 0, cv.INTER_AREA);
    const smooth = cv.GaussianBlur(large, [0, 0], 0.5 * Math.sqrt((halfway / scale) ** 2 - 1));
    return cv.resize(smooth, sizeOf(image, scale), 0, 0, cv.INTER_AREA).compute();
  });
}
