// Images as the inputs and outputs of a kernel.

import type { Shape } from "brooklet";
import { formatShape, TYPED_ARRAYS } from "brooklet";
import { isFloat, RANGES } from "../../base/dtype.js";
import { decodeImage, encodeImage, formatOf } from "../../platform/files/images.js";
import { type ImageSize, isLevels, whiteOf, withChannels } from "../../platform/files/pixels.js";
import type { Encoded } from "../../platform/files/write.js";
import { ARRAY_EXTENSIONS } from "./array-files.js";
import type { Data, PlainParameter } from "./data.js";
import { withoutVectorAxis, withVectorAxis } from "./data.js";
import { convert, kindOf } from "./numbers.js";

/** The image size for a stream of this shape. A scalar stream may have the channels as a third axis. */
export function imageLayout(shape: Shape, parameter: PlainParameter): ImageSize {
  const [height, width, channels = 1] = shape;
  const elements = withoutVectorAxis(shape, parameter);
  if (elements.length < 2 || shape.length > 3 || channels > 4 || shape.includes(0)) {
    throw new Error(
      `an image needs a height and a width, but the output's shape is ${formatShape(elements)}; give --shape HEIGHT,WIDTH, or write a .npy file`,
    );
  }
  return { height, width, channels };
}

export const isInteger = ({ scalar }: PlainParameter): boolean => scalar === "int" || scalar === "uint";

/** What stands for full brightness in a parameter's stream. Integers have the image's own `white`. */
const whiteIn = (parameter: PlainParameter, white: number): number =>
  isInteger(parameter) ? white : kindOf(parameter) === "fixed" ? 255 : 1;

export async function decodeInput(bytes: Uint8Array, parameter: PlainParameter): Promise<Data> {
  const picture = await decodeImage(bytes, `and its name does not end in ${ARRAY_EXTENSIONS.join(", ")}`);
  const { samples, height, width } = picture;
  const shape = withVectorAxis([height, width], parameter);
  if (!isLevels(samples)) {
    const round = isInteger(parameter) && !(samples instanceof Float32Array) ? Math.round : Number;
    return {
      values: convert(withChannels(picture, parameter.width, Float64Array, round), parameter),
      shape,
      depth: 32,
    };
  }
  const full = whiteOf(samples);
  const white = whiteIn(parameter, full);
  if (white > RANGES[parameter.dtype][1])
    throw new Error(`its samples have 16 bits, which ${parameter.type} cannot hold; use ushort or int`);
  // Whole-number arrays truncate, so a half makes them round.
  const bias = isFloat(parameter.dtype) ? 0 : 0.5;
  const scale = (sample: number): number => (sample * white) / full + bias;
  const values = withChannels<Data["values"]>(picture, parameter.width, TYPED_ARRAYS[parameter.dtype], scale);
  return { values, shape, depth: full > 255 ? 16 : 8 };
}

export async function encodeOutput(
  { values, shape, depth = 8 }: Data,
  parameter: PlainParameter,
  path: string,
): Promise<Encoded> {
  const [size, format] = [imageLayout(shape, parameter), formatOf(path)];
  const stored = Math.min(depth, format.depth);
  if (stored === 32) return { bytes: await encodeImage({ ...size, samples: values }, path), losses: [] };
  const samples = new (stored === 8 ? Uint8Array : Uint16Array)(values.length);
  const full = whiteOf(samples);
  const factor = full / whiteIn(parameter, depth === 16 ? 65_535 : full);
  let [clipped, isTranslucent] = [0, false];
  for (let i = 0; i < values.length; i++) {
    const sample = Math.round(values[i] * factor);
    samples[i] = Math.min(Math.max(sample, 0), full);
    if (samples[i] !== sample) clipped++;
    isTranslucent ||= size.channels % 2 === 0 && (i + 1) % size.channels === 0 && samples[i] < full;
  }
  const losses = [
    clipped > 0 && `${clipped} of ${values.length} values clipped`,
    clipped > 0 && isInteger(parameter) && stored < format.depth && `--depth ${2 * stored} holds more`,
    stored === 8 && depth === 16 && "scaled to 8 bits",
    isTranslucent && !format.hasAlpha && "alpha left out",
  ].filter((loss) => loss !== false);
  return { bytes: await encodeImage({ ...size, samples }, path), losses };
}
