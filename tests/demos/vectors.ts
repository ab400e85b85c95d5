import { range } from "../support/check.ts";

export const minus = (a, b) => a.map((x, k) => x - b[k]);
export const dot = (a, b) => a.reduce((sum, x, k) => sum + x * b[k], 0);
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const rowsOf = (stream, width) =>
  range(stream.size / width, ((all) => (i) => [...all.subarray(i * width, (i + 1) * width)])(stream.readSync()));
export const total = (numbers) => numbers.reduce((a, b) => a + b, 0);
