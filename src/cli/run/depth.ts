// How deep an output image is, where --depth does not say.

import { formatOf, isImage } from "../../platform/files/images.js";
import { depthFor, type SampleDepth } from "../../platform/files/pixels.js";
import { arrayFormatOf, splitPart } from "./array-files.js";
import type { Binding } from "./bindings.js";
import type { Data } from "./data.js";
import { isInteger } from "./images.js";
import type { Input } from "./inputs.js";
import { kindOf } from "./numbers.js";

const isArray = (text: string): boolean => arrayFormatOf(splitPart(text).path) !== undefined;

/** Floats run from black to white at any depth. Integers have no white of their own, so they are never scaled. */
export function outputDepth({ parameter, text: path, values }: Binding & Data, inputs: readonly Input[]): SampleDepth {
  if (!isImage(path) || ["fixed", "bool"].includes(kindOf(parameter))) return 8;
  const [format, files] = [formatOf(path), inputs.filter(({ isFile }) => isFile)];
  if (format.depth === 32 && files.some(({ depth, text }) => depth === 32 || (isArray(text) && !isInteger(parameter))))
    return 32;
  const isDeepImage = ({ depth, text }: Input): boolean => depth !== 8 && !isArray(text);
  if (!isInteger(parameter)) return files.some(isDeepImage) ? 16 : 8;

  const models = files.filter((input) => isInteger(input.parameter));
  if (!models.some((input) => isDeepImage(input) || input.depth === 16)) return 8;
  const isPastBytes = values.some((value) => value > 255);
  if (format.depth === 8 && isPastBytes)
    throw new Error(
      `cannot write ${path}: ${format.name} has 8 bits a sample, and '${parameter.name}' goes past 255; write a PNG or a TIFF, or give --depth 16 to scale 0-65535 down, or --depth 8 to clip`,
    );
  const least = isPastBytes || models.every(isDeepImage) ? 16 : 8;
  return (format.depth === 32 ? Math.max(least, depthFor(values)) : Math.min(least, format.depth)) as SampleDepth;
}
