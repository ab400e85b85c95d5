// Small kernels of several kinds, each in Brook, for gpu.js, and in float64 as the reference.
import { noise } from "../measure.js";

export const N = 4096;
export const [X, Y] = [noise(N, 1).map((x) => x + 0.5), noise(N, 2).map((y) => y + 0.5)];

const sum = (count, term) => Array.from({ length: count }, (_, k) => term(k)).reduce((a, b) => a + b);

/** In Brook, `x` and `y` are inputs, `all` is all of `x`, and `r` is the result. For gpu.js, `i` is the position. */
export const KERNELS = {
  "`2.5 * x + y`": {
    brook: "r = 2.5 * x + y;",
    gpuJs: "return 2.5 * x[i] + y[i];",
    exact: (i) => 2.5 * X[i] + Y[i],
  },
  "a polynomial, and a branch": {
    brook: "float p = ((0.25 * x - 0.5) * x + 0.75) * x - 1.5; r = x > 1 ? p * y : max(p, -y);",
    gpuJs:
      "const p = ((0.25 * x[i] - 0.5) * x[i] + 0.75) * x[i] - 1.5; return x[i] > 1 ? p * y[i] : Math.max(p, -y[i]);",
    exact(i) {
      const p = ((0.25 * X[i] - 0.5) * X[i] + 0.75) * X[i] - 1.5;
      return X[i] > 1 ? p * Y[i] : Math.max(p, -Y[i]);
    },
  },
  "`sin`, `/`, `sqrt` and `exp`": {
    brook: "r = sin(x) / sqrt(y) + exp(-x);",
    gpuJs: "return Math.sin(x[i]) / Math.sqrt(y[i]) + Math.exp(-x[i]);",
    exact: (i) => Math.sin(X[i]) / Math.sqrt(Y[i]) + Math.exp(-X[i]),
  },
  "`log`, `pow` and `tanh`": {
    brook: "r = log(x) + pow(x, y) * tanh(y);",
    gpuJs: "return Math.log(x[i]) + Math.pow(x[i], y[i]) * Math.tanh(y[i]);",
    exact: (i) => Math.log(X[i]) + X[i] ** Y[i] * Math.tanh(Y[i]),
  },
  "a loop with gathers": {
    brook: "for (int k = 0; k < 64; k++) r += all[(instance().x >> 1) + k] * y;",
    gpuJs: "let r = 0; for (let k = 0; k < 64; k++) r += x[(i >> 1) + k] * y[i]; return r;",
    exact: (i) => sum(64, (k) => X[(i >> 1) + k] * Y[i]),
  },
  "a loop whose length depends on data": {
    brook: "for (float z = x; z < 100; z = 2 * z) r += y;",
    gpuJs: "let r = 0; let z = x[i]; while (z < 100) { r += y[i]; z = 2 * z; } return r;",
    exact: (i) => Math.ceil(Math.log2(100 / X[i])) * Y[i],
  },
};
