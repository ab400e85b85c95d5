import { extname } from "node:path";
import type { Channels, Sharp } from "sharp";
import type { ArrayOf } from "../../base/dtype.js";
import { reasonOf } from "./failure.js";
import { type Decoded, isLevels, type Picture, type SampleDepth } from "./pixels.js";

interface Format {
  readonly name: string;
  readonly hasAlpha: boolean;
  /** The deepest samples that it holds. */
  readonly depth: SampleDepth;
  encode(image: Sharp): Sharp;
}

const JPEG: Format = {
  name: "JPEG",
  hasAlpha: false,
  depth: 8,
  encode: (image) => image.removeAlpha().jpeg({ quality: 95 }),
};
const TIFF: Format = {
  name: "TIFF",
  hasAlpha: true,
  depth: 32,
  encode: (image) => image.tiff({ compression: "deflate", predictor: "none" }),
};

const FORMATS: Readonly<Record<string, Format>> = {
  ".png": { name: "PNG", hasAlpha: true, depth: 16, encode: (image) => image.png() },
  ".jpg": JPEG,
  ".jpeg": JPEG,
  ".webp": { name: "WebP", hasAlpha: true, depth: 8, encode: (image) => image.webp({ lossless: true, exact: true }) },
  ".tif": TIFF,
  ".tiff": TIFF,
};

export const IMAGE_EXTENSIONS: readonly string[] = Object.keys(FORMATS);

export const formatOf = (path: string): Format => FORMATS[extname(path).toLowerCase()];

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

/** The typed array for each of sharp's depths. Signed bytes are widened, since no dtype holds them. */
const ARRAYS: Readonly<
  Record<string, readonly [depth: string, new (buffer: ArrayBuffer, at: number, count: number) => ArrayOf]>
> = {
  uchar: ["uchar", Uint8Array],
  ushort: ["ushort", Uint16Array],
  char: ["short", Int16Array],
  short: ["short", Int16Array],
  int: ["int", Int32Array],
  uint: ["uint", Uint32Array],
  float: ["float", Float32Array],
};

/**
 * sharp casts samples to the range of the colour space that it takes them to be in, which would clip signed ones and
 * floats. Joining a spare channel is its one step that names another space and converts nothing.
 */
const relabelled = (image: Sharp, space: string): Sharp =>
  image.joinChannel(Buffer.alloc(1), { raw: { width: 1, height: 1, channels: 1 } }).toColourspace(space);

/**
 * The file's own samples, turned upright. Only CMYK and Lab, which have no RGB of their own, are converted.
 * `hint` ends the message for a file that is no image.
 */
export async function decodeImage(bytes: Uint8Array, hint = ""): Promise<Decoded> {
  const sharp = await loadSharp();
  const own = await sharp(bytes)
    .metadata()
    .catch((cause: Error) => {
      if (cause.message.includes("samples out of range"))
        throw new Error("its samples have more than 32 bits, or it is damaged; save it as float32 or int32", { cause });
      if (!cause.message.includes("unsupported image format")) throw cause;
      throw new Error(`it is not a PNG, JPEG, WebP or TIFF image${hint && `, ${hint}`}`, { cause });
    });
  const isConverted = /^(cmyk|lab)/.test(own.space);
  const kind = isConverted && own.depth !== "uchar" ? "ushort" : own.depth;
  if (!ARRAYS[kind]) throw new Error(`its samples are ${kind}; save it as float32`);
  if (!isConverted && own.channels > 4) throw new Error(`it has ${own.channels} channels, and an image has at most 4`);
  const [depth, Numbers] = ARRAYS[kind];
  // Cameras write JPEGs that draw warnings and still show well.
  const image = sharp(bytes, { autoOrient: true, ignoreIcc: !isConverted, failOn: "error" });
  const { data, info } = await (isConverted
    ? image.toColourspace(depth === "uchar" ? "srgb" : "rgb16")
    : relabelled(image, "multiband")
  )
    .raw({ depth: depth as "uchar" })
    .toBuffer({ resolveWithObject: true });
  const { height, width, channels: stride } = info;
  const samples = new Numbers(data.buffer as ArrayBuffer, data.byteOffset, height * width * stride);
  return { samples, height, width, stride, channels: isConverted ? stride : own.channels };
}

/** In the format that `path` ends in, which must be deep enough for the samples. */
export async function encodeImage({ samples, ...size }: Picture, path: string): Promise<Uint8Array> {
  const sharp = await loadSharp();
  const { channels } = size;
  if (!isLevels(samples) && channels % 2 === 0)
    throw new Error("only samples of 8 or 16 bits, with no sign, can have alpha; use 1 or 3 channels");
  const image = sharp(samples, { raw: { ...size, channels: channels as Channels }, limitInputPixels: false });
  const [grey, colour] = samples instanceof Uint16Array ? ["grey16", "rgb16"] : ["b-w", "srgb"];
  const space = channels < 3 ? grey : colour;
  return formatOf(path)
    .encode(isLevels(samples) ? image.toColourspace(space) : relabelled(image, space).removeAlpha())
    .toBuffer();
}
