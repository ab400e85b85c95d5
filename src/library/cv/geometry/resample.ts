// Resizing and pyramids: each output pixel is a weighted sum of source pixels, from tables made on the host.

import { LimitError, type Stream } from "brooklet";
import { type Image, layoutOf, numericOf, shapeOf } from "../image.js";
import { emptyOutput, imageKernels, LARGE_IMAGE_SIZE, rowsOf, scalarOf, tiled } from "../kernels.js";

/** For each output position along one axis: the source positions that it is made from, and their weights. */
export interface Axis {
  readonly length: number;
  tapsAt(i: number): readonly (readonly [place: number, weight: number])[];
}

/**
 * Each table has a row of (position, weight) for each tap. ACROSS and DOWN bound the taps; with 0 that axis is copied.
 */
const SOURCE = `
  kernel void resample(S src[][], float2 across[][], float2 down[][], out O r<>) {
    int x = instance().x, y = instance().y;
  #if ACROSS == 1 && DOWN == 1
    r = src[int(down[0][y].x)][int(across[0][x].x)];
  #else
    float sum;
    for (int j = 0; j < max(DOWN, 1) && (DOWN <= 5 || j < shapeof(down).y); j++) {
      float2 row = down[j][y];
      int line = DOWN ? int(row.x) : y;
      float part = ACROSS ? 0 : src[line][x];
      for (int i = 0; i < ACROSS && (ACROSS <= 5 || i < shapeof(across).y); i++)
        part += WEIGHED(across[i][x].y, src[line][int(across[i][x].x)]);
      sum += DOWN ? WEIGHED(row.y, part) : part;
    }
    r = ROUNDS ? floor(sum + 0.5) : sum;
  #endif
  }`;

/** As a number of taps, this leaves an axis as it is. */
const COPY_AXIS = 0;

function tableOf({ device }: Stream, { length, tapsAt }: Axis, channels: number): Stream {
  const lists = Array.from({ length }, (_, i) => tapsAt(i));
  const count = lists.reduce((most, list) => Math.max(most, list.length), 0);
  const table = new Float32Array(2 * count * length * channels);
  for (let tap = 0, at = 0; tap < count; tap++)
    for (const list of lists)
      for (let channel = 0; channel < channels; channel++) {
        table[at++] = (list[tap] ?? list[0])[0] * channels + channel;
        table[at++] = list[tap]?.[1] ?? 0;
      }
  return device.stream(table, [count, length * channels, 2]);
}

/** The most rows, and numbers in a row. The tables hold positions as floats. */
const MAX_SIDE = 2 ** 24;

/** Throws unless an image of this size, with the channels of `src`, can be resampled. */
export function requireRoom(name: string, src: Image, width: number, height: number): void {
  const { channels } = layoutOf(src);
  if (width * height * channels > src.device.info.maxLength)
    throw new LimitError(`${name}: an image of ${width} × ${height} is more than this device can hold`);
  if (Math.max(width * channels, height) > MAX_SIDE)
    throw new LimitError(
      `${name}: an image of ${width} × ${height} has more than ${MAX_SIDE} rows, or numbers in a row; work on it in parts`,
    );
}

export function resample(name: string, src: Image, across: Axis, down: Axis): Image {
  const { channels, width, height } = layoutOf(src);
  requireRoom(name, src, width, height);
  requireRoom(name, src, across.length, down.length);
  return src.device.scope(() => {
    const result = emptyOutput(src, [down.length, across.length * channels], numericOf(src));
    const tables = [tableOf(src, across, channels), tableOf(src, down, 1)];
    // Tap counts up to `most` are compiled in and unrolled, which pays more in a large image.
    // Larger ones share a program.
    const most = Math.max(src.size, result.size) >= LARGE_IMAGE_SIZE ? 5 : 2;
    const [wide, high] = tables.map(({ shape: [taps] }) => (taps <= most ? taps : Math.max(taps, 1024)));
    const run = (from: Stream, ACROSS: number, DOWN: number, to: Stream): Stream => {
      const output = { O: scalarOf(to.dtype), ROUNDS: to.dtype !== "float32" };
      const { resample } = imageKernels(from, SOURCE, {
        ACROSS,
        DOWN,
        SKIPS_ZEROS: src.dtype === "float32",
        ...output,
      });
      return (ACROSS <= 2 && DOWN <= 2 ? tiled(resample, to) : resample)(from, ...tables, to);
    };
    const rows = rowsOf(src);
    if (Math.max(wide, high) <= 2) run(rows, wide, high, result);
    else
      run(
        run(rows, COPY_AXIS, high, emptyOutput(src, [down.length, rows.shape[1]], "float32")),
        wide,
        COPY_AXIS,
        result,
      );
    return result.reshape(shapeOf({ height: down.length, width: across.length, channels }));
  });
}
