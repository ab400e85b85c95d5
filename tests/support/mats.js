// Between OpenCV.js's Mats and pictures, which are `{ data, shape }`.

const VIEWS = ["data", "data8S", "data16U", "data16S", "data32S", "data32F", "data64F"];
const DEPTHS = { Uint8Array: 0, Uint16Array: 2, Int16Array: 3, Int32Array: 4, Float32Array: 5, Float64Array: 6 };

/** A new Mat, to be deleted. */
export function matOf(cv, { data, shape: [rows, cols = 1, channels = 1] }) {
  const mat = new cv.Mat(rows, cols, DEPTHS[data.constructor.name] + 8 * (channels - 1));
  mat[VIEWS[mat.depth()]].set(data);
  return mat;
}

/** A copy of a continuous Mat. */
export const pictureOf = (mat) => ({
  data: mat[VIEWS[mat.depth()]].slice(),
  shape: [mat.rows, mat.cols, ...(mat.channels() > 1 ? [mat.channels()] : [])],
});
