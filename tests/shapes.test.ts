import { broadcastShapes, createDevice, formatShape, promoteTypes, sameShape, sizeOf, TYPED_ARRAYS } from "brooklet";
import { expect, test } from "vitest";

test.each([
  [
    [
      [8, 1, 6, 1],
      [7, 1, 5],
    ],
    [8, 7, 6, 5],
  ],
  [
    [[5, 4], [1], []],
    [5, 4],
  ],
  [
    [[1], [3, 0], [1, 1, 1]],
    [1, 3, 0],
  ],
  [[], []],
  [
    [
      [2, 1],
      [8, 4, 3],
    ],
    undefined,
  ],
  [[[0], [2]], undefined],
])("%j broadcast to %j, as in NumPy", (shapes, expected) => {
  expect(broadcastShapes(...shapes)).toEqual(expected);
});

test("shapes are measured, compared and shown", () => {
  expect([[], [2, 3], [4, 0]].map(sizeOf)).toEqual([1, 6, 0]);
  expect([[2, 3], [3, 2], [2, 3, 1], [2]].map((shape) => sameShape(shape, [2, 3]))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(formatShape([2, 3])).toBe("[2, 3]");
});

test("promoteTypes and TYPED_ARRAYS say what streams do", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  for (const a of Object.keys(TYPED_ARRAYS)) {
    expect(gpu.zeros([1], a).readSync()).toBeInstanceOf(TYPED_ARRAYS[a]);
    for (const b of Object.keys(TYPED_ARRAYS))
      expect(promoteTypes(a, b)).toBe(gpu.zeros([1], a).concatenate(gpu.zeros([1], b)).dtype);
  }
});
