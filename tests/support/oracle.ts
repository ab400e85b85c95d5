// OpenCV.js as the oracle of brooklet/cv. A picture is `{ data, shape }` on the host.
import { TYPED_ARRAYS } from "brooklet";
import { assert } from "chai";
import { close, seeded, sizeOf } from "./check.ts";
import { matOf, pictureOf } from "./mats.js";
import { opencv } from "./opencv.js";

export { matOf, pictureOf } from "./mats.js";
export { opencv, photo } from "./opencv.js";

/** Heights and widths: single pixels and lines, rows that are and are not whole texels. */
export const SIZES = [
  [1, 1],
  [1, 7],
  [6, 1],
  [2, 3],
  [13, 17],
  [9, 20],
];

/** Noise: any bytes, or floats from `low` to `high`. */
export function randomImage(
  seed,
  [height, width],
  channels = 1,
  dtype = "uint8",
  [low, high] = dtype === "uint8" ? [0, 256] : [0, 1],
) {
  const next = seeded(seed);
  const shape = channels === 1 ? [height, width] : [height, width, channels];
  const Numbers = TYPED_ARRAYS[dtype];
  return { data: new Numbers(sizeOf(shape)).map(() => low + (high - low) * next()), shape };
}

export const upload = (gpu, { data, shape }) => gpu.stream(data, shape);

/**
 * Calls `work(cv, ...mats, dst, own)` with a Mat for each picture and an empty one, and gives that as a picture, with
 * what `work` returned as `retval`. The Mats are deleted, as is anything that was passed through `own`.
 */
export async function oracle(pictures, work) {
  const cv = await opencv();
  const mats = [...[pictures].flat().map((picture) => matOf(cv, picture)), new cv.Mat()];
  const owned = [...mats];
  try {
    const retval = work(cv, ...mats, (mat) => owned.push(mat) && mat);
    return { ...pictureOf(mats.at(-1)), retval };
  } catch (error) {
    throw typeof error === "number" ? new Error(`OpenCV.js refused ${work}`) : error;
  } finally {
    for (const mat of owned) mat.delete();
  }
}

/**
 * A stream has a picture's shape, kind of number and values. For integers `tolerance` is in levels, and by default 0.
 * For floats it is a share of the range (the largest magnitude, or 1 if that is less), and by default 1e-5.
 */
export function requireImage(stream, { data, shape }, tolerance, label = "") {
  const isFloat = data instanceof Float32Array || data instanceof Float64Array;
  assert.deepEqual([...stream.shape], shape, `${label} shape`);
  assert.equal(
    stream.dtype.replace("64", "32"),
    isFloat ? "float32" : data.constructor.name.replace("Array", "").toLowerCase(),
    label,
  );
  const range = isFloat ? data.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 1) : 1;
  close(stream, data, 0, (tolerance ?? (isFloat ? 1e-5 : 0)) * range, label);
}

/**
 * Requires `ours(...streams)` to give what `theirs(cv, ...mats, dst, own)` leaves in `dst`.
 * `levels` is the tolerance of an integer result, and `share` that of a float one.
 */
export async function agree(gpu, pictures, ours, theirs, { levels, share, label = "" } = {}) {
  const expected = await oracle(pictures, theirs);
  const kinds = [pictures].flat().map(({ data, shape }) => `${data.constructor.name} [${shape}]`);
  gpu.scope(() => {
    const result = ours(...[pictures].flat().map((picture) => upload(gpu, picture)));
    requireImage(result, expected, /float/.test(result.dtype) ? share : levels, `${label} of ${kinds.join(", ")}: `);
  });
}
