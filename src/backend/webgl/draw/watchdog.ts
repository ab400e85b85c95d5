// A driver resets, or drops the draw, when one takes too long. So heavy work is drawn in short bands, over a
// pattern that shows afterwards if any was skipped.

import type { DType } from "../../../base/dtype.js";
import { times } from "../../../base/times.js";
import { STATUS } from "../../../emit/status.js";
import type { Builder } from "../../../ir/core/builder.js";
import { makeSlot, STORED_AS } from "../../../ir/core/kernel.js";
import { DOMAIN, type Scalar, type Value } from "../../../ir/core/nodes.js";
import { defineKernel } from "../../../ir/kernels/define.js";
import type { Backend } from "../../backend.js";
import { bufferOperand, type Status, shapeOperand } from "../../launch.js";
import { mustFill } from "../../profile.js";
import type { Texture } from "../memory/textures.js";
import type { Band } from "./bands.js";

/** A fragment that costs less is bound by memory, and even the largest texture of them is soon drawn. */
export const MIN_HEAVY_COST = 256;
/** A band may take this many times its share, to fill the device. */
export const MAX_STRETCH = 4;
/** The least fragments that a band is cut to. Fewer would leave any GPU idle, and take no less time. */
const MIN_FRAGMENTS = 2048;
/** The pattern's length. A whole period of it, which is 64 bits or more, is unlikely to be a real result. */
const PERIOD = 8;

/**
 * Cuts bands evenly, into about `wanted` fragments each. They grow to `filling` fragments to keep the device busy, but
 * not past those that are `safe`.
 */
export function shorten(bands: readonly Band[], wanted: number, filling: number, safe: number): Band[] {
  return bands.flatMap((band) => {
    const size = band.rows * band.columns;
    const fewest = Math.ceil(size / Math.max(safe, MIN_FRAGMENTS));
    const count = Math.min(Math.max(Math.min(Math.ceil(size / wanted), Math.floor(size / filling)), fewest), band.rows);
    const rows = band.rows / count;
    // Fragments run in blocks of up to 8 × 8, and a block that a cut divides runs twice.
    const step = rows < 8 ? 1 : rows < 32 ? 2 : 8;
    const cut = (i: number): number => (i < count ? step * Math.floor((i * rows) / step) : band.rows);
    return times(count, (i) => ({ ...band, bottom: band.bottom + cut(i), rows: cut(i + 1) - cut(i) }));
  });
}

/** Number `k` of the pattern. All are below 256, so that a byte can hold them. */
const pattern = (b: Builder, type: Scalar, k: number): Value => b.const(type, (7 * k ** 3 + 101 * k + 59) % 251);

/** A mask's bytes are taken as they are, since a bool could not hold the pattern. */
const rawOf = (dtype: DType): DType => (dtype === "bool" ? "uint8" : dtype);

/** A buffer of `length` scalars that holds the pattern. */
export function marked(backend: Backend<Texture>, dtype: DType, length: number): Texture {
  const type = STORED_AS[dtype];
  const fill = defineKernel(`mark ${type}`, [makeSlot("output", type)], (b) => {
    const phase = b.op("and", b.source("flat", "int", DOMAIN), PERIOD - 1);
    return [
      b.pick(
        phase,
        times(PERIOD, (k) => pattern(b, type, k)),
      ),
    ];
  });
  return backend.run({ kernel: fill, shape: [length], count: length, operands: [shapeOperand(rawOf(dtype))] })
    .outputs[0];
}

/** A status that reports a dropped draw wherever `buffer` still holds the pattern. */
export function findMarks(backend: Backend<Texture>, dtype: DType, length: number, buffer: Texture): Status<Texture> {
  const type = STORED_AS[dtype];
  const count = Math.max(1, Math.floor(length / PERIOD));
  // A status that fills a texel gives each period a fragment of its own.
  const width = mustFill(backend.profile, length) && count < 4 * backend.profile.minFragments ? 4 : 1;
  const find = defineKernel(
    `find marks ${type} ${width}`,
    [makeSlot("input", type, PERIOD), makeSlot("output", "uint", width)],
    (b) => {
      const matches = times(PERIOD, (k) => b.op("eq", b.source("element", type, 0, k), pattern(b, type, k)));
      const isLeft = matches.reduce((x, y) => b.op("and", x, y));
      return times(width, () => b.select(isLeft, b.const("uint", STATUS.dropped), b.const("uint", STATUS.ok)));
    },
  );
  const shape = [count];
  const operands = [bufferOperand(dtype, shape, buffer), shapeOperand("uint32", shape)];
  return { buffer: backend.run({ kernel: find, shape, count, operands }).outputs[0], length: count * width };
}
