// The files behind imread and imwrite in Node. A page gets browser.ts in its place.

import { readFile } from "node:fs/promises";
import type { ArrayOf } from "../../base/dtype.js";
import type { Shape } from "../../base/shape.js";
import { attempt } from "./failure.js";
import { decodeImage, encodeImage, formatOf, IMAGE_EXTENSIONS, isImage } from "./images.js";
import { isLevels, withChannels } from "./pixels.js";
import { checkTargets, writeAll } from "./write.js";

/** `channelsFor` gives the count of channels that is wanted, from the file's. Without `keepsDepth` the result is bytes. */
export function readImage(
  path: string,
  channelsFor: (own: number) => number,
  keepsDepth: boolean,
): Promise<{ values: ArrayOf; shape: Shape }> {
  return attempt(`cannot read ${path}`, async () => {
    const picture = await decodeImage(await readFile(path));
    const { samples, height, width } = picture;
    if (!keepsDepth && !isLevels(samples))
      throw new Error("its samples are signed, 32-bit or floats, so pass IMREAD_UNCHANGED or IMREAD_ANYDEPTH");
    const count = channelsFor(picture.channels);
    const Numbers = keepsDepth ? (samples.constructor as new (length: number) => ArrayOf) : Uint8Array;
    // As in OpenCV, 16 bits become 8 by losing the low byte.
    const scale = keepsDepth || samples instanceof Uint8Array ? 1 : 1 / 256;
    const convert = samples instanceof Float32Array ? Number : (x: number) => Math.floor(x + 0.5) * scale;
    return {
      values: withChannels<ArrayOf>(picture, count, Numbers, convert),
      shape: count > 1 ? [height, width, count] : [height, width],
    };
  });
}

/** As in OpenCV, signed numbers and floats saturate to bytes, unless the format can hold them. */
export async function writeImage(path: string, values: ArrayOf, shape: Shape): Promise<void> {
  if (!isImage(path))
    throw new Error(`cannot write ${path}: its name must end in one of ${IMAGE_EXTENSIONS.join(", ")}`);
  await checkTargets([path], []);
  const [height, width, channels = 1] = shape;
  const { name, depth } = formatOf(path);
  const bytes = await attempt(`cannot write ${path}`, () => {
    if (values instanceof Uint16Array && depth < 16)
      throw new Error(
        `${name} has 8 bits a sample, and the image is uint16; write a PNG or a TIFF, or use convertTo(img, CV_8U, 1 / 257)`,
      );
    const samples = isLevels(values) || depth === 32 ? values : new Uint8Array(new Uint8ClampedArray(values).buffer);
    return encodeImage({ samples, height, width, channels }, path);
  });
  writeAll([{ path, bytes }]);
}
