import { inspect } from "node:util";
import { createDevice } from "brooklet";
import { expect, test } from "vitest";

const gpu = await createDevice({ backend: "cpu" });

test("a long stream shows its corners, and reads and keeps no more", () => {
  const x = gpu.arange(2_000_000).reshape([2, 1000, 1000]).compute();
  const before = gpu.stats();
  const lines = inspect(x).split("\n");
  expect(lines.slice(0, 2)).toEqual([
    "Stream [2, 1000, 1000] int32",
    "[[[      0,       1,       2, ...,     997,     998,     999],",
  ]);
  expect([lines[4], lines[8], lines.length]).toEqual(["  ...,", "", 16]);
  expect(lines.at(-1)).toBe("  [1999000, 1999001, 1999002, ..., 1999997, 1999998, 1999999]]]");
  expect(gpu.stats().downloadedBytes - before.downloadedBytes).toBe(2 * 36 * 4);
  expect(gpu.stats().liveBytes).toBe(before.liveBytes);
});

test.each([
  [() => gpu.stream([1 / 3, 16777216, -Infinity]), "[0.33333334,   16777216,  -Infinity]"],
  [() => gpu.stream(Float64Array.of(1 / 3, 1700000000.25)), "[   0.33333333, 1700000000.25]"],
  [() => gpu.stream([99999992, -0, 2 ** 33]), "[   99999992,          -0, 8.589935e+9]"],
  [() => gpu.arange(2).gt(0), "[false,  true]"],
  [() => gpu.arange(5).sum(), "10"],
  [() => gpu.zeros([3, 0]), "[]"],
  [() => gpu.full([9], 123456.5), `[${"123456.5, ".repeat(6)}123456.5,\n 123456.5, 123456.5]`],
])("%s", (make, text) => {
  expect(inspect(make()).replace(/.*\n/, "")).toBe(text);
});

test("a stream that cannot be read prints the reason, and its read still throws", async () => {
  const failed = gpu.ones([2]).assert(gpu.arange(2).gt(0), "not all are positive");
  expect(inspect(failed)).toMatch(/^Stream \[2\] float32\n<CheckError: .*not all are positive>$/);
  await expect(failed.read()).rejects.toThrow("not all are positive");
  failed.dispose();
  expect(inspect(failed)).toMatch(/<DisposedError: /);
});
