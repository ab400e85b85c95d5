import type { Device } from "brooklet";
import { readImage, writeImage } from "#image-files";
import { checkDevice, demand } from "../shared/checks.js";
import { checkChoice, READ_MODES } from "./choices.js";
import { CV_8U, IMREAD_COLOR, IMREAD_GRAYSCALE } from "./constants.js";
import { checkImage, type Image } from "./image.js";
import { ANY_DEPTH, convertTo } from "./pixels/arithmetic.js";

/** In Node: a PNG, JPEG or WebP file as RGB, turned upright. IMREAD_UNCHANGED keeps grey as grey, and alpha. */
export async function imread(gpu: Device, filename: string, flags: number = IMREAD_COLOR): Promise<Image<"uint8">> {
  checkDevice("imread", gpu);
  demand(typeof filename === "string", "imread", "filename", "a path", filename);
  checkChoice("imread", "flags", flags, READ_MODES);
  const { values, shape } = await readImage(
    filename,
    flags === IMREAD_COLOR ? 3 : flags === IMREAD_GRAYSCALE ? 1 : undefined,
  );
  return gpu.stream(values, shape);
}

/** In Node: writes grey, RGB or RGBA, in the format that the name ends in. Other numbers saturate to bytes, as in OpenCV. */
export async function imwrite(filename: string, img: Image): Promise<void> {
  demand(typeof filename === "string", "imwrite", "filename", "a path", filename);
  checkImage("imwrite", "img", img, { ...ANY_DEPTH, channels: [1, 3, 4] });
  const values = await img.device.scope(() => convertTo(img, CV_8U).read());
  await writeImage(filename, values as Uint8Array, img.shape);
}
