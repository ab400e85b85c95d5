import { ArgumentError, ShapeError } from "brooklet";
import { dot, matmul, norm, outer } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded, withDoubles } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { length, product, transposed, uniform } from "./reference.ts";

const it = group("linalg", ["slow-on-gpu"]);

function checkProduct(gpu, [m, k, n], transposeA = false, transposeB = false) {
  const [a, b] = [uniform([m, k], m), uniform([k, n], n + 99)];
  gpu.scope(() => {
    const left = transposeA ? gpu.stream(transposed(a, m, k), [k, m]) : gpu.stream(a, [m, k]);
    const right = transposeB ? gpu.stream(transposed(b, k, n), [n, k]) : gpu.stream(b, [k, n]);
    const c = matmul(left, right, { transposeA, transposeB });
    assert.deepEqual(c.shape, [m, n]);
    close(c, product(a, b, m, k, n), 0, 2e-7 * (k + 1), `${[m, k, n, transposeA, transposeB]}`);
  });
}

group("linalg, in brief", ["slow-on-gpu"])("matmul of matrices, and by a vector", ["core"], (gpu) => {
  checkProduct(gpu, [13, 9, 7]);
  checkProduct(gpu, [5, 21, 1]);
});

it("matmul at any shape, transposed or not", (gpu) => {
  const next = seeded(1);
  const fixed = [
    [1, 1, 1],
    [1, 7, 1],
    [1, 5, 9],
    [9, 1, 5],
    [8, 8, 8],
    [33, 259, 258],
    [32, 779, 88],
    [3, 9001, 2],
    [2, 20_003, 1],
  ];
  for (const shape of fixed) checkProduct(gpu, shape);
  for (let i = 0; i < 16; i++)
    checkProduct(
      gpu,
      range(3, () => next.int(1, 40)),
      Boolean(i & 1),
      Boolean(i & 2),
    );
  checkProduct(gpu, [35, 257, 261], true, true);
});

it("matmul broadcasts batches and takes vectors, as NumPy does", (gpu) => {
  const [a, b] = [uniform([2, 1, 3, 5], 1), uniform([4, 5, 2], 2)];
  const c = matmul(gpu.stream(a, [2, 1, 3, 5]), gpu.stream(b, [4, 5, 2]));
  assert.deepEqual(c.shape, [2, 4, 3, 2]);
  const part = (i) => [...product(a.subarray((i >> 2) * 15), b.subarray((i & 3) * 10), 3, 5, 2)];
  close(c, range(8, part).flat(), 0, 1e-6);
  const [stack, v] = [gpu.arange(12).reshape([2, 2, 3]).astype("float32"), gpu.stream([1, 0, -1])];
  assert.deepEqual(matmul(stack, v).shape, [2, 2]);
  same(matmul(stack, v), [-2, -2, -2, -2]);
  same(matmul(gpu.stream([1, 1]), stack), [3, 5, 7, 15, 17, 19]);
  same(matmul(stack, gpu.eye(3)), range(12));
  assert.deepEqual(matmul(v, v).shape, []);
  same(matmul(gpu.zeros([2, 0]), gpu.zeros([0, 3])), [0, 0, 0, 0, 0, 0]);
});

it("matmul keeps an infinity to its own row, and integers exact", async (gpu) => {
  same(matmul(gpu.stream([Infinity, 1, 1, 1, 2, 3], [2, 3]), gpu.ones([3, 2])), [Infinity, Infinity, 6, 6]);
  same(matmul(gpu.stream([Infinity, ...range(19, () => 1)], [1, 20]), gpu.ones([20])), [Infinity]);
  const whole = gpu.stream(Int32Array.of(40_001, 3, -5, 7), [2, 2]);
  same(matmul(whole, whole), [1_600_079_986, 120_024, -200_040, 34]);
  const bytes = gpu.stream(Uint8Array.of(200, 100));
  same(matmul(bytes, bytes), [50_000]);
  same(dot(bytes, bytes), [50_000]);
  const fine = gpu.stream(Float64Array.of(1 + 2 ** -40, 2, 3, 4), [2, 2]);
  await withDoubles(gpu, () => same(matmul(fine, gpu.eye(2), { transposeA: true }), [1 + 2 ** -40, 3, 2, 4]));
});

it("dot, outer and norm", (gpu) => {
  for (const n of [1, 1001]) {
    const [a, b] = [uniform([n], 3), uniform([n], 4)];
    close(dot(gpu.stream(a), gpu.stream(b)), product(a, b, 1, n, 1), 1e-6, 1e-5);
    close(norm(gpu.stream(a)), [length([...a])], 1e-6);
  }
  same(outer(gpu.stream([1, 2]), gpu.stream([3, 4, 5])), [3, 4, 5, 6, 8, 10]);
  const m = gpu.stream([3, -4, 0, 12], [2, 2]);
  const cases = [
    [{}, 13],
    [{ ord: 1 }, 16],
    [{ ord: Infinity }, 12],
    [{ axis: 1 }, 5, 12],
    [{ ord: 3, axis: -1 }, Math.cbrt(91), 12],
  ];
  for (const [options, ...expected] of cases) close(norm(m, options), expected, 1e-6);
  close(
    norm(gpu.stream([3e30, 4e30, 3e-30, 4e-30, 0, 0, Infinity, 1], [4, 2]), { axis: 1 }),
    [5e30, 5e-30, 0, Infinity],
    1e-6,
  );
  same(norm(gpu.zeros([0])), [0]);
});

it("products name what does not fit", async (gpu) => {
  const m = gpu.ones([2, 3]);
  await failure(() => matmul(m, m), ShapeError, /\[2, 3\] by \[2, 3\]: 3 columns meet 2 rows/);
  await failure(() => matmul(gpu.ones([2, 1, 1]), gpu.ones([3, 1, 1])), ShapeError, /batches/);
  await failure(() => matmul(gpu.ones([]), m), ShapeError, /\[\] by/);
  await failure(() => matmul(m, "b"), ArgumentError, /'b' must be a stream/);
  await failure(() => dot(gpu.ones([2]), gpu.ones([1])), ShapeError, /one length/);
  await failure(() => norm(m, { ord: 2 }), ArgumentError, /for a matrix/);
});
