import { extname } from "node:path";
import type { Channels, Sharp } from "sharp";
import type { ArrayOf } from "../../base/dtype.js";
import { reasonOf } from "./failure.js";
import { fromRgba, type PixelFormat, toSamples } from "./pixels.js";
import type { Encoded } from "./write.js";

export interface ImageSize {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
}

interface Format {
  readonly hasAlpha: boolean;
  encode(image: Sharp): Sharp;
}

const JPEG: Format = { hasAlpha: false, encode: (image) => image.removeAlpha().jpeg({ quality: 95 }) };

const FORMATS: Readonly<Record<string, Format>> = {
  ".png": { hasAlpha: true, encode: (image) => image.png() },
  ".jpg": JPEG,
  ".jpeg": JPEG,
  ".webp": { hasAlpha: true, encode: (image) => image.webp({ lossless: true, exact: true }) },
};

export const IMAGE_EXTENSIONS: readonly string[] = Object.keys(FORMATS);

const formatOf = (path: string): Format => FORMATS[extname(path).toLowerCase()];

export const isImage = (path: string): boolean => formatOf(path) !== undefined;

/** Loaded on first use, because its binary is an optional package and only images need it. */
export async function loadSharp(): Promise<typeof import("sharp").default> {
  try {
    return (await import("sharp")).default;
  } catch (cause) {
    const cure = "Install it with `npm install --include=optional sharp`";
    throw new Error(`sharp, which reads and writes images, cannot be loaded (${reasonOf(cause)}). ${cure}`, { cause });
  }
}

/** The file's own samples, turned upright. Only CMYK, which has no RGB of its own, goes through a colour profile. */
export async function decodeImage(
  bytes: Uint8Array,
  pixels: PixelFormat,
): Promise<{ values: ArrayOf; height: number; width: number }> {
  const sharp = await loadSharp();
  const { depth, space } = await sharp(bytes)
    .metadata()
    .catch((cause: Error) => {
      if (!cause.message.includes("unsupported image format")) throw cause;
      throw new Error("it is not a PNG, JPEG or WebP image, and its name does not end in .npy", { cause });
    });
  if (depth !== "uchar" && depth !== "ushort") throw new Error(`its samples are ${depth}, not 8 or 16 bits`);
  const isDeep = depth === "ushort";
  // Cameras write JPEGs that draw warnings and still show well.
  const { data, info } = await sharp(bytes, { autoOrient: true, ignoreIcc: space !== "cmyk", failOn: "error" })
    .toColourspace(isDeep ? "rgb16" : "srgb")
    .ensureAlpha()
    .raw({ depth })
    .toBuffer({ resolveWithObject: true });
  const rgba = isDeep ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
  return { values: fromRgba(rgba, pixels), height: info.height, width: info.width };
}

export async function encodeImage(
  values: ArrayOf,
  size: ImageSize,
  pixels: PixelFormat,
  path: string,
): Promise<Encoded> {
  const sharp = await loadSharp();
  const format = formatOf(path);
  const raw = { ...size, channels: size.channels as Channels };
  const { samples, clipped } = toSamples(values, pixels);
  const isAlpha = (i: number): boolean => raw.channels % 2 === 0 && (i + 1) % raw.channels === 0;
  const losses = [
    ...(clipped > 0 ? [`${clipped} of ${values.length} values clipped`] : []),
    ...(!format.hasAlpha && samples.some((sample, i) => sample < 255 && isAlpha(i)) ? ["alpha left out"] : []),
  ];
  const image = sharp(samples, { raw, limitInputPixels: false }).toColourspace(raw.channels < 3 ? "b-w" : "srgb");
  return { bytes: await format.encode(image).toBuffer(), losses };
}
