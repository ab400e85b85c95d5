// Converts between an image's samples and a stream's numbers.

import { type ArrayOf, type DType, isFloat, TYPED_ARRAYS } from "../../base/dtype.js";

/** How a stream holds pixels: `width` numbers each. A `scalar` of "bool" holds only black and white. */
export interface PixelFormat {
  readonly width: number;
  readonly dtype: DType;
  readonly scalar?: string;
}

/** What stands for full brightness. */
const whiteOf = ({ dtype, scalar }: PixelFormat): number => (isFloat(dtype) || scalar === "bool" ? 1 : 255);

/** From RGBA to grey, grey and alpha, RGB or RGBA, as the format is 1, 2, 3 or 4 wide. */
export function fromRgba(rgba: Uint8Array | Uint16Array, format: PixelFormat): ArrayOf {
  const { width, dtype } = format;
  const full = rgba instanceof Uint16Array ? 65535 : 255;
  const white = whiteOf(format);
  const values = new TYPED_ARRAYS[dtype]((rgba.length / 4) * width);
  // Whole-number arrays truncate, so a half makes them round.
  const bias = isFloat(dtype) ? 0 : 0.5;
  const scale = (sample: number): number => (sample * white) / full + bias;
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    if (width < 3) {
      // Rec. 601 luma, as OpenCV and Pillow have it. Whole weights leave a grey pixel exact.
      values[to++] = scale((299 * rgba[from] + 587 * rgba[from + 1] + 114 * rgba[from + 2]) / 1000);
    } else for (let channel = 0; channel < 3; channel++) values[to++] = scale(rgba[from + channel]);
    if (width % 2 === 0) values[to++] = scale(rgba[from + 3]);
  }
  return values;
}

/** Eight-bit samples, and how many values lay beyond black or white, or were NaN. */
export function toSamples(values: ArrayOf, format: PixelFormat): { samples: Uint8ClampedArray; clipped: number } {
  const factor = 255 / whiteOf(format);
  const samples = new Uint8ClampedArray(values.length);
  let clipped = 0;
  for (let i = 0; i < values.length; i++) {
    const sample = Math.round(values[i] * factor);
    samples[i] = sample;
    if (samples[i] !== sample) clipped++;
  }
  return { samples, clipped };
}
