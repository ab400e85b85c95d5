// The files behind imread and imwrite in Node. A page gets browser.ts in its place.

import { readFile } from "node:fs/promises";
import type { ArrayOf } from "../../base/dtype.js";
import type { Shape } from "../../base/shape.js";
import { attempt } from "./failure.js";
import { decodeImage, encodeImage, formatOf, IMAGE_EXTENSIONS, isImage } from "./images.js";
import { depthFor, isLevels, withChannels } from "./pixels.js";
import { checkTargets, writeAll } from "./write.js";

/** `channelsFor` gives the count of channels that is wanted, from the file's. Without `keepsDepth` the result is bytes. */
export function readImage(
  path: string,
  channelsFor: (own: number) => number,
  keepsDepth: boolean,
): Promise<{ values: ArrayOf; shape: Shape }> {
  return attempt(`cannot read ${path}`, async () => {
    const picture = await decodeImage(await readFile(path));
    const { samples, height, width, channels, stride } = picture;
    if (!keepsDepth && !isLevels(samples))
      throw new Error("its samples are signed, 32-bit or floats, so pass IMREAD_UNCHANGED or IMREAD_ANYDEPTH");
    // cv's operators take no uint32.
    if (samples instanceof Uint32Array && samples.some((sample, i) => i % stride < channels && sample >= 2 ** 31))
      throw new Error("its samples are uint32 past what int32 holds; save it as float32");
    const count = channelsFor(channels);
    const Own = samples instanceof Uint32Array ? Int32Array : (samples.constructor as new (length: number) => ArrayOf);
    const Numbers = keepsDepth ? Own : Uint8Array;
    // As in OpenCV, 16 bits become 8 by losing the low byte.
    const scale = keepsDepth || samples instanceof Uint8Array ? 1 : 1 / 256;
    const convert = samples instanceof Float32Array ? Number : (x: number) => Math.floor(x + 0.5) * scale;
    return {
      values: withChannels<ArrayOf>(picture, count, Numbers, convert),
      shape: count > 1 ? [height, width, count] : [height, width],
    };
  });
}

/** The values as the format stores them. Integers keep their value, and floats saturate to bytes, as in OpenCV. */
function samplesFor(path: string, values: ArrayOf): ArrayOf {
  const { name, depth } = formatOf(path);
  if (values instanceof Uint16Array && depth < 16)
    throw new Error(
      `${name} has 8 bits a sample, and the image is uint16; write a PNG or a TIFF, or use convertTo(img, CV_8U, 1 / 257)`,
    );
  if (isLevels(values) || depth === 32) return values;
  if (values instanceof Float32Array || depthFor(values) === 8)
    return new Uint8Array(new Uint8ClampedArray(values).buffer);
  if (values instanceof Int16Array && depthFor(values) <= depth) return new Uint16Array(values);
  throw new Error(
    "the image has numbers outside 0-255; write a TIFF, or use convertTo(img, CV_16U) or convertTo(img, CV_8U)",
  );
}

export async function writeImage(path: string, values: ArrayOf, shape: Shape): Promise<void> {
  if (!isImage(path))
    throw new Error(`cannot write ${path}: its name must end in one of ${IMAGE_EXTENSIONS.join(", ")}`);
  await checkTargets([path], []);
  const [height, width, channels = 1] = shape;
  const bytes = await attempt(`cannot write ${path}`, () =>
    encodeImage({ samples: samplesFor(path, values), height, width, channels }, path),
  );
  writeAll([{ path, bytes }]);
}
