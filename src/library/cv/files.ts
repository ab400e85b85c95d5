import type { Device } from "brooklet";
import { readImage, writeImage } from "#image-files";
import { checkArity, checkDevice, demand } from "../shared/checks.js";
import {
  IMREAD_ANYCOLOR,
  IMREAD_ANYDEPTH,
  IMREAD_COLOR,
  type IMREAD_GRAYSCALE,
  IMREAD_UNCHANGED,
} from "./constants.js";
import { checkImage, type Image } from "./image.js";

type ByteFlags = typeof IMREAD_GRAYSCALE | typeof IMREAD_COLOR | typeof IMREAD_ANYCOLOR;

/**
 * In Node: a PNG, JPEG, WebP or TIFF file, turned upright, and by default as RGB bytes. IMREAD_ANYDEPTH keeps the file's
 * samples, IMREAD_ANYCOLOR keeps grey as grey, and IMREAD_UNCHANGED keeps both, and alpha.
 */
export async function imread<Flags extends number = typeof IMREAD_COLOR>(
  gpu: Device,
  filename: string,
  flags: Flags = IMREAD_COLOR as Flags,
): Promise<Flags extends ByteFlags ? Image<"uint8"> : Image> {
  checkArity("imread", arguments, 3);
  checkDevice("imread", gpu);
  demand(typeof filename === "string", "imread", "filename", "a path", filename);
  const isKnown = flags === IMREAD_UNCHANGED || flags === (flags & (IMREAD_COLOR | IMREAD_ANYDEPTH | IMREAD_ANYCOLOR));
  const wanted = "IMREAD_UNCHANGED, or made of IMREAD_GRAYSCALE, IMREAD_COLOR, IMREAD_ANYDEPTH and IMREAD_ANYCOLOR";
  demand(isKnown, "imread", "flags", wanted, flags);
  const channelsFor = (own: number): number => {
    if (flags === IMREAD_UNCHANGED) return own === 2 ? 4 : own;
    return flags & IMREAD_COLOR || (flags & IMREAD_ANYCOLOR && own > 1) ? 3 : 1;
  };
  const { values, shape } = await readImage(filename, channelsFor, (flags & IMREAD_ANYDEPTH) !== 0);
  return gpu.stream(values, shape) as never;
}

/**
 * In Node: writes grey, RGB or RGBA, in the format that the name ends in. Integers keep their values, or are
 * refused. Floats are kept in a TIFF, and otherwise saturate to bytes, as in OpenCV.
 */
export async function imwrite(filename: string, img: Image): Promise<void> {
  checkArity("imwrite", arguments, 2);
  demand(typeof filename === "string", "imwrite", "filename", "a path", filename);
  checkImage("imwrite", "img", img, { channels: [1, 3, 4] });
  await writeImage(filename, await img.read(), img.shape);
}
