// Meyer's flooding. Which pixel is taken next depends on all those before it, so it runs on the host.

import type { ArrayOf } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import type { Data } from "../../shared/operands.js";
import { checkImage, checkSameSize, type Image, type Layout, withImages } from "../image.js";

const [UNKNOWN, RIDGE, QUEUED] = [0, -1, -2];
/** One more than the greatest difference of two bytes. */
const LEVELS = 256;

/** Gives out pixels from the lowest level first, and within a level in the order that they came. Each comes just once. */
function queueOf(size: number): { push(level: number, at: number): void; pop(): number } {
  // Each level is a linked list. Pixel 0 is on the image's edge and never comes, so it can end one.
  const [next, heads, tails] = [size, LEVELS, LEVELS].map((length) => new Int32Array(length));
  let lowest = LEVELS;
  return {
    push(level, at) {
      if (heads[level] === 0) heads[level] = at;
      else next[tails[level]] = at;
      tails[level] = at;
      lowest = Math.min(lowest, level);
    },
    pop() {
      while (lowest < LEVELS && heads[lowest] === 0) lowest++;
      if (lowest === LEVELS) return 0;
      const at = heads[lowest];
      heads[lowest] = next[at];
      return at;
    },
  };
}

function flood(pixels: ArrayOf, markers: ArrayOf, { width, height, channels }: Layout): Int32Array {
  const labels = new Int32Array(width * height).fill(RIDGE);
  for (let y = 1; y < height - 1; y++)
    for (let at = y * width + 1; at < (y + 1) * width - 1; at++) labels[at] = Math.max(markers[at], UNKNOWN);
  const [queue, steps] = [queueOf(labels.length), [-1, 1, -width, width]];
  const difference = (a: number, b: number): number => {
    let most = 0;
    for (let c = 0; c < channels; c++)
      most = Math.max(most, Math.abs(pixels[a * channels + c] - pixels[b * channels + c]));
    return most;
  };
  const enqueue = (level: number, at: number): void => {
    queue.push(level, at);
    labels[at] = QUEUED;
  };
  for (let at = 0; at < labels.length; at++) {
    if (labels[at] !== UNKNOWN) continue;
    let level = LEVELS;
    for (const step of steps) if (labels[at + step] > 0) level = Math.min(level, difference(at, at + step));
    if (level < LEVELS) enqueue(level, at);
  }
  for (let at = queue.pop(); at > 0; at = queue.pop()) {
    let label = UNKNOWN;
    for (const step of steps) {
      const other = labels[at + step];
      if (other > 0) label = label === UNKNOWN || label === other ? other : RIDGE;
    }
    labels[at] = label;
    if (label === RIDGE) continue;
    for (const step of steps) if (labels[at + step] === UNKNOWN) enqueue(difference(at, at + step), at + step);
  }
  return labels;
}

/**
 * Grows each positive label of `markers` over the other pixels, across the smallest changes of colour first. Returns the
 * labels, with -1 where two meet and on the image's edge. It waits for the GPU.
 */
export function watershed(image: Data, markers: Data): Image<"int32"> {
  checkArity("watershed", arguments, 2);
  const name = "watershed";
  const run = ({ image, markers }: Record<string, Image>): Image<"int32"> => {
    const layout = checkImage(name, "image", image, { dtypes: ["uint8"], channels: [1, 3] });
    checkImage(name, "markers", markers, { dtypes: ["int32"], channels: [1] });
    checkSameSize(name, "markers", markers, image);
    return image.device.stream(flood(image.readSync(), markers.readSync(), layout), [layout.height, layout.width]);
  };
  return withImages(name, { image, markers }, run, { image: "uint8", markers: "int32" });
}
