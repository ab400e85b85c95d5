// Pictures for the vision demo's tests, in Node and in a page.
import sharp from "sharp";
import { expect } from "vitest";

const CORNERS = [
  [220, 30, 30],
  [30, 220, 30],
  [30, 30, 220],
  [220, 220, 30],
];

/** A JPEG of 3000 × 4000 with a colour in each corner. As from a phone, it is stored on its side, with an EXIF turn. */
export function portrait() {
  // Turned a quarter clockwise, the stored top left is the top right.
  const stored = Buffer.from([1, 3, 0, 2].flatMap((corner) => CORNERS[corner]));
  return sharp(stored, { raw: { width: 2, height: 2, channels: 3 } })
    .resize(4000, 3000, { fit: "fill", kernel: "nearest" })
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
}

/** Checks RGBA pixels for that portrait, upright, from top to bottom, and with dark bars beside it. */
export function expectWholePortrait(pixels, [height, width]) {
  const at = (x, y) => [0, 1, 2].map((channel) => pixels[4 * (y * width + x) + channel]);
  const left = (width - 0.75 * height) / 2;
  const right = width - left - 1;
  const seen = [at(left, 0), at(right, 0), at(left, height - 1), at(right, height - 1)];
  expect(Math.max(...seen.flat().map((value, i) => Math.abs(value - CORNERS.flat()[i])))).toBeLessThan(6);
  expect(Math.max(...at(left - 1, 9), ...at(right + 1, 9))).toBeLessThan(25);
}

/** A frame of video: squares of random greys, which a `seed` of 0 makes black. */
export function blocks(seed, width = 320, height = 240) {
  const data = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let i = 0; i < width * height; i++) {
    const block = Math.floor((i % width) / (12 + seed)) + 99 * Math.floor(i / width / (12 + seed));
    data.fill(255 * Math.abs((Math.sin(seed * block) * 1e4) % 1), 4 * i, 4 * i + 3);
  }
  return { width, height, data };
}
