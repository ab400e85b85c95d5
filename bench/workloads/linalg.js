import * as linalg from "brooklet/linalg";
import { Matrix, solve as solveOnCpu } from "ml-matrix";
import { brooklet, gpuJs, javascript, tensorflow } from "../contenders.js";
import { noise, race } from "../measure.js";

export function product(a, b, m, k, n) {
  const c = new Float64Array(m * n);
  for (let i = 0; i < m; i++)
    for (let p = 0; p < k; p++) for (let j = 0, s = a[i * k + p]; j < n; j++) c[i * n + j] += s * b[p * n + j];
  return c;
}

function ours(gpu, a, b, [m, k, n]) {
  const inputs = [gpu.stream(a, [m, k]), gpu.stream(b, [k, n])];
  return brooklet(() => linalg.matmul(...inputs), inputs);
}

const GPU_JS = `function (a, b) {
  let sum = 0;
  for (let i = 0; i < 1024; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
  return sum;
}`;

const matmul =
  (m, k, n) =>
  ({ gpu, peers }) => {
    const [a, b] = [noise(m * k, 1), noise(k * n, 2)];
    const contenders = [ours(gpu, a, b, [m, k, n])];
    if (peers) {
      const tensors = [peers.tf.tensor(a, [m, k]), peers.tf.tensor(b, [k, n])];
      contenders.push(tensorflow(peers.tf, () => peers.tf.matMul(...tensors), tensors));
    }
    const make = (settings, resident) => {
      const kernel = peers.gpu.createKernel(GPU_JS, { ...settings, output: [n, m], loopMaxIterations: k });
      const inputs = [resident(a, [k, m]), resident(b, [n, k])];
      return () => kernel(...inputs);
    };
    if (peers && n > 1) contenders.push(...gpuJs(peers, make));
    return race(contenders, { expected: product(a, b, m, k, n), tolerance: 1e-5, rounds: n > 1 ? 5 : 15 });
  };

/** The odd sizes have 7% fewer products, so the square's time is scaled to the same count. */
async function oddMatmul({ gpu }) {
  const sizes = [1000, 999, 1001];
  const [a, b] = [noise(1000 * 999, 1), noise(999 * 1001, 2)];
  const { start, ends, dispose } = ours(gpu, noise(2 ** 20, 1), noise(2 ** 20, 2), [1024, 1024, 1024]);
  const name = "the rate at 1024²";
  const even = { name, start, ends: { sync: (stream) => void ends.sync(stream) }, dispose };
  const expected = product(a, b, ...sizes);
  const table = await race([ours(gpu, a, b, sizes), even], { expected, tolerance: 1e-5, rounds: 7 });
  table[name].sync *= (1000 * 999 * 1001) / 2 ** 30;
  return table;
}

export function solve({ gpu }, warmUp) {
  const n = 1024;
  const [a, x] = [noise(n * n, 3).map((u) => u - 0.5), noise(n, 4)];
  const b = Float32Array.from(product(a, x, n, n, 1));
  const inputs = [gpu.stream(a, [n, n]), gpu.stream(b)];
  const [left, right] = [Matrix.from1DArray(n, n, a), Matrix.columnVector(b)];
  const peer = { ...javascript(() => solveOnCpu(left, right).to1DArray()), name: "ml-matrix" };
  return race([brooklet(() => linalg.solve(...inputs), inputs), peer], {
    expected: x,
    tolerance: 1e-2,
    rounds: 5,
    warmUp,
  });
}

/** Each system has a strong diagonal, in rows that are shuffled so that it needs pivots. */
export function smallSystems({ gpu }, warmUp) {
  const [count, n] = [100_000, 4];
  const isStrong = (i) => (Math.floor(i / n) + Math.floor(i / (n * n))) % n === i % n;
  const [a, x] = [noise(count * n * n, 5).map((u, i) => u - 0.5 + (isStrong(i) ? 2 : 0)), noise(count * n, 6)];
  const member = (values, i, size) => values.subarray(i * size, (i + 1) * size);
  const b = new Float32Array(count * n);
  for (let i = 0; i < count; i++) b.set(product(member(a, i, n * n), member(x, i, n), n, n, 1), i * n);
  const inputs = [gpu.stream(a, [count, n, n]), gpu.stream(b, [count, n, 1])];
  // The peer's matrices are built beforehand too.
  const systems = Array.from({ length: count }, (_, i) => [
    Matrix.from1DArray(n, n, member(a, i, n * n)),
    Matrix.columnVector(member(b, i, n)),
  ]);
  function loop() {
    const solved = new Float64Array(count * n);
    for (let i = 0; i < count; i++) {
      const column = solveOnCpu(systems[i][0], systems[i][1]);
      for (let k = 0; k < n; k++) solved[i * n + k] = column.get(k, 0);
    }
    return solved;
  }
  const peer = { ...javascript(loop), name: "ml-matrix" };
  return race([brooklet(() => linalg.solve(...inputs), inputs), peer], {
    expected: x,
    tolerance: 1e-5,
    rounds: 7,
    warmUp,
  });
}

export const LINALG = {
  "matmul, 1024²": { run: matmul(1024, 1024, 1024), targets: { "TensorFlow.js": 1 / 1.6, "gpu.js": 1 / 10 } },
  "matmul, 1000 × 999 × 1001": { run: oddMatmul, targets: { "the rate at 1024²": 1.25 } },
  "matrix × vector, 4096²": { run: matmul(4096, 4096, 1), targets: { "TensorFlow.js": 1 / 3 } },
  "solve, 1024": { run: solve, targets: { "ml-matrix": 1 / 5 } },
  "solve, 100,000 systems of 4×4": { run: smallSystems, targets: { "ml-matrix": 1 / 5 } },
};
