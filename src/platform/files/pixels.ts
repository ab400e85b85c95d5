// Images on the host, between a file and a stream.

import type { ArrayOf } from "../../base/dtype.js";

/** The bits of a sample. 8 and 16 run from black to white, and 32 stands for any number, kept as it is. */
export type SampleDepth = 8 | 16 | 32;

export interface ImageSize {
  readonly height: number;
  readonly width: number;
  /** Grey, grey and alpha, RGB or RGBA, as it is 1, 2, 3 or 4. */
  readonly channels: number;
}

export interface Picture extends ImageSize {
  readonly samples: ArrayOf;
}

/** A file's own samples. `stride` of them lie between pixels, which may be more than the channels. */
export interface Decoded extends Picture {
  readonly stride: number;
}

/** Whether the samples are 8 or 16 bits from black to white. Any others are measurements, with no white of their own. */
export const isLevels = (samples: ArrayOf): boolean => samples instanceof Uint8Array || samples instanceof Uint16Array;

/** The least depth that holds these integers. */
export function depthFor(values: ArrayOf): SampleDepth {
  let bits = 0;
  for (let i = 0; i < values.length; i++) bits |= values[i];
  return bits >>> 16 ? 32 : bits >>> 8 ? 16 : 8;
}

/** The sample that stands for full brightness, or full alpha. */
export function whiteOf(samples: ArrayOf): number {
  if (isLevels(samples)) return 256 ** samples.BYTES_PER_ELEMENT - 1;
  return samples instanceof Float32Array ? 1 : 2 ** (8 * samples.BYTES_PER_ELEMENT - 1) - 1;
}

/** The picture with `count` channels, in a new array of `Numbers`. Each sample goes through `convert`. */
export function withChannels<A extends ArrayOf>(
  { samples, channels, stride }: Decoded,
  count: number,
  Numbers: new (length: number) => A,
  convert: (sample: number) => number,
): A {
  const values = new Numbers((samples.length / stride) * count);
  const [step, opaque] = [channels < 3 ? 0 : 1, whiteOf(samples)];
  for (let from = 0, to = 0; from < samples.length; from += stride) {
    if (count >= 3)
      for (let channel = 0; channel < 3; channel++) values[to++] = convert(samples[from + step * channel]);
    else if (channels < 3) values[to++] = convert(samples[from]);
    // Rec. 601 luma, as OpenCV and Pillow have it. Whole weights leave a grey pixel exact.
    else values[to++] = convert((299 * samples[from] + 587 * samples[from + 1] + 114 * samples[from + 2]) / 1000);
    if (count % 2 === 0) values[to++] = convert(channels % 2 === 0 ? samples[from + channels - 1] : opaque);
  }
  return values;
}
