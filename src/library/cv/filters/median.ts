import type { DType } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { BORDER_REPLICATE } from "../constants.js";
import { checkImage, depthOf, type Image } from "../image.js";
import { applyStencil } from "./stencil.js";

/** The median of 3 × 3. Each column is sorted once, and shared by the three windows of a tile that contain it. */
const MEDIAN_3X3 = `
  kernel S middle(S a, S b, S c) { return max(min(a, b), min(max(a, b), c)); }
  #define LEAST(i) min(min(TAP(i, 0), TAP(i, 1)), TAP(i, 2))
  #define MOST(i) max(max(TAP(i, 0), TAP(i, 1)), TAP(i, 2))
  #define MIDDLE(i) middle(TAP(i, 0), TAP(i, 1), TAP(i, 2))
  kernel S filtered(WINDOW) {
    S low = max(max(LEAST(0), LEAST(1)), LEAST(2)), high = min(min(MOST(0), MOST(1)), MOST(2));
    return middle(low, middle(MIDDLE(0), MIDDLE(1), MIDDLE(2)), high);
  }`;

/**
 * Source for a median by Batcher's sorting network. The compiler drops the steps that do not affect the middle value.
 */
function medianNetwork(side: number): string {
  const count = side * side;
  const lines = Array.from({ length: count }, (_, i) => `S v${i} = TAP(${i % side}, ${Math.floor(i / side)});`);
  for (let run = 1; run < count; run *= 2)
    for (let gap = run; gap >= 1; gap /= 2)
      for (let start = gap % run; start + gap < count; start += 2 * gap)
        for (let a = start, b = a + gap; a < start + gap && b < count; a++, b++)
          if ((a ^ b) < 2 * run) lines.push(`low = min(v${a}, v${b}); v${b} = max(v${a}, v${b}); v${a} = low;`);
  return `kernel S filtered(WINDOW) { S low; ${lines.join("\n")} return v${count >> 1}; }`;
}

/** Finds the median of integers one bit at a time, from the highest, by counting the taps below each candidate. */
const MEDIAN_BY_BITS = `
  kernel S filtered(WINDOW) {
    int median = LOW;
    for (int bit = TOP_BIT; bit > 0; bit /= 2) {
      int below;
      DOWN(j) ACROSS(i) below += TAP(i, j) < median + bit;
      median += 2 * below < KW * KH ? bit : 0;
    }
    return median;
  }`;

/** `MEDIAN_BY_BITS` scans the window once a bit, so a larger one would exceed some drivers' limit on iterations. */
const MAX_SIZES = { uint8: 85, uint16: 59, int16: 59, int32: 5, float32: 5 };

/** The median of each window, with the edges repeated. */
export function medianBlur<D extends DType>(src: Image<D>, ksize: number): Image<D> {
  checkArity("medianBlur", arguments, 2);
  checkImage("medianBlur", "src", src);
  const { dtype, low, high } = depthOf(src);
  const most = MAX_SIZES[dtype];
  demand(
    Number.isInteger(ksize) && ksize % 2 === 1 && ksize <= most,
    "medianBlur",
    "ksize",
    `odd, from 1 to ${most} for ${src.dtype}${most === 5 ? `, or to ${MAX_SIZES.uint8} after astype("uint8")` : ""}`,
    ksize,
  );
  const source = ksize === 3 ? MEDIAN_3X3 : ksize <= 5 ? medianNetwork(ksize) : MEDIAN_BY_BITS;
  return applyStencil(src, {
    source,
    // A window that fits in registers at all is best kept there, since a loop would read it again for each bit.
    defines: {
      ...(ksize > 5 && { LOW: low, TOP_BIT: (high - low + 1) / 2 }),
      ...(ksize <= 7 && { LOOPS_DOWN: false }),
    },
    size: [ksize, ksize],
    anchor: [ksize >> 1, ksize >> 1],
    border: BORDER_REPLICATE,
  }) as Image<D>;
}
