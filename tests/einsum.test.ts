// @module-tag slow
// The order of einsum's products is the same on every back end, so the CPU alone checks the memory that they take.
import { createDevice } from "brooklet";
import { einsum } from "brooklet/linalg";
import { assert, test } from "vitest";
import { range, same, seeded } from "./support/check.ts";

test("einsum works in parts where a product of two would be far larger than its operands", async () => {
  // Whole, the product of two of these would take 100 MB.
  using gpu = await createDevice({ backend: "cpu", maxBytes: 40e6 });
  const [n, length] = [50, 10_000];
  const rng = seeded(4);
  const data = range(3, () => Float32Array.from(range(n * length, () => rng.int(-3, 3))));
  const found = einsum("ia,ja,ka->ijk", ...data.map((each) => gpu.stream(each, [n, length]))).readSync();
  for (const [i, j, k] of range(30, () => range(3, () => rng.int(0, n - 1)))) {
    const terms = range(length, (a) => data[0][i * length + a] * data[1][j * length + a] * data[2][k * length + a]);
    assert.equal(
      found[(i * n + j) * n + k],
      terms.reduce((a, b) => a + b),
    );
  }
  // From left to right, the first product would take 400 MB.
  const [tall, wide] = [gpu.ones([length, 2]), gpu.ones([2, length])];
  same(einsum("ij,jk,kl->il", tall, wide, tall), Array(2 * length).fill(2 * length));
});
