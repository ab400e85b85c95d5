import { matmul, sparseMatrix } from "brooklet/linalg";
import { brooklet, javascript } from "../contenders.js";
import { noise, race } from "../measure.js";

const SIDE = 256;
const N = SIDE * SIDE;

/** Diffusion on a square, in a wind that blows round its middle. */
function whirl() {
  const [starts, columns, values] = [[0], [], []];
  for (let i = 0; i < N; i++) {
    const [x, y] = [i % SIDE, Math.floor(i / SIDE)];
    const [u, v] = [y / SIDE - 0.5, 0.5 - x / SIDE];
    const links = [
      [true, i, 4],
      [x > 0, i - 1, -1 - u],
      [x < SIDE - 1, i + 1, u - 1],
      [y > 0, i - SIDE, -1 - v],
      [y < SIDE - 1, i + SIDE, v - 1],
    ];
    for (const [, column, value] of links.filter(([exists]) => exists)) {
      columns.push(column);
      values.push(value);
    }
    starts.push(columns.length);
  }
  return {
    shape: [N, N],
    starts: Int32Array.from(starts),
    columns: Int32Array.from(columns),
    values: Float32Array.from(values),
  };
}

function product({ starts, columns, values }, b, width) {
  const c = new Float32Array(N * width);
  for (let row = 0; row < N; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++)
      for (let j = 0; j < width; j++) c[row * width + j] += values[at] * b[columns[at] * width + j];
  return c;
}

function sparseByDense({ gpu }) {
  const [entries, b] = [whirl(), noise(N * 32, 1)];
  const inputs = [sparseMatrix(gpu, entries), gpu.stream(b, [N, 32])];
  const loop = () => product(entries, b, 32);
  return race([brooklet(() => matmul(...inputs), inputs), javascript(loop)], {
    expected: loop(),
    tolerance: 1e-5,
    rounds: 7,
  });
}

export const SPARSE = {
  "sparse × dense, 65,536 × 32": { run: sparseByDense, targets: {} },
};
