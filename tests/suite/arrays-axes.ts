import { ShapeError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, seeded, withDoubles } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { along, COMBINE, padded, reduce, sliced, tabulate, transpose } from "./arrays-reference.ts";

const views = group("arrays, moved");

function matches(stream, { shape, data }, label = "") {
  assert.deepEqual(stream.shape, shape, label);
  close(stream, data, 1e-6, 0, label);
}

views("slices follow Python's rules", (gpu) => {
  const x = gpu.stream(range(7));
  for (const step of [1, -1, 2, -3])
    for (const start of [null, 0, 3, -2, 9, -9])
      for (const end of [null, 0, 5, -1, -9])
        same(x.slice(start, end, step), sliced(range(7), start, end, step), `${start}:${end}:${step}`);
  const grid = gpu.stream(range(12), [3, 4]);
  matches(grid.slice([1, null], null, [1, -2]), { shape: [2, 2], data: [7, 5, 11, 9] });
  same(grid.flip(), range(12).reverse());
});

views("pad has NumPy's modes, however wide it is", ["core"], (gpu) => {
  same(gpu.stream([1, 2, 3]).pad([2, 6], "reflect"), [3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1]);
  for (const mode of ["constant", "edge", "reflect", "symmetric", "wrap"]) {
    for (const shape of [
      [3, 2],
      [1, 4],
    ]) {
      const x = tabulate(shape, ([row, column]) => 10 * row + column);
      const tall = along(x, 0, (items) => padded(items, 7, 0, mode), -1);
      const widths = [
        [7, 0],
        [1, 9],
      ];
      const expected = along(tall, 1, (items) => padded(items, 1, 9, mode), -1);
      matches(gpu.stream(x.data, shape).pad(widths, mode, mode === "constant" ? -1 : undefined), expected, mode);
    }
  }
});

views("transpose, roll, and axes of size 1", (gpu) => {
  const x = { shape: [2, 3, 4], data: range(24) };
  const stream = gpu.stream(x.data, x.shape);
  matches(stream.transpose([1, -1, 0]), transpose(x, [1, 2, 0]));
  const grid = gpu.stream(range(6), [2, 3]);
  matches(grid.roll(-8), { shape: [2, 3], data: [2, 3, 4, 5, 0, 1] });
  same(grid.roll([1, 2], [0, 1]), [4, 5, 3, 1, 2, 0]);
  const wide = grid.expandDims([-1, 1]);
  assert.deepEqual(
    [wide, wide.squeeze(), wide.squeeze(-1), wide.flatten(), wide.broadcastTo([5, 2, 4, 3, 1])].map((s) => s.shape),
    [[2, 1, 3, 1], [2, 3], [2, 1, 3], [6], [5, 2, 4, 3, 1]],
  );
});

views("take counts negative indices from the end, and can clip the rest", ["core"], (gpu) => {
  const grid = gpu.stream(range(6), [2, 3]);
  same(grid.take([0, -1, -6, 6, -7, 2 ** 31 - 1, -(2 ** 31)], { mode: "clip" }), [0, 5, 0, 5, 0, 5, 0]);
  same(grid.take(Uint32Array.of(1, 2 ** 32 - 2), { mode: "clip" }), [1, 5]);
  matches(grid.take([[2], [0]], 1), { shape: [2, 2, 1], data: [2, 0, 5, 3] });
  matches(grid.take(-1, 0), { shape: [3], data: [3, 4, 5] });
});

views("any number of streams are joined, and empty ones are never read", (gpu) => {
  const parts = range(36, (i) => gpu.stream([2 * i, 2 * i + 1]));
  same(gpu.concatenate(parts), range(72));
  matches(parts[0].stack([parts[1], [4, 5]], -1), { shape: [2, 3], data: [0, 2, 4, 1, 3, 5] });
  const none = gpu.zeros([0]);
  same(gpu.concatenate([none, parts[1], none.add(1)]), [2, 3]);
  same(none.concatenate(none), []);
  same(none.pad(1, "constant", 7), [7, 7]);
  same(none.take([]), []);
});

const reductions = group("arrays, reduced");

reductions("each reduction, over any axes", ["slow"], (gpu) => {
  const random = seeded(1);
  const x = tabulate([3, 4, 5], () => random.pick([-2, -1, 0, 0.5, 1, 1, 2, 3]));
  const lazy = () => gpu.stream(x.data, x.shape).mul(1);
  const all = Object.keys(COMBINE).flatMap((name) =>
    [[0], [1], [2], [2, 0], [1, 2], [0, 1, 2], []].map((axes) => [name, axes]),
  );
  const some = Object.entries({ argmin: [2, 0], var: [1], prod: [0], all: [2] });
  for (const [name, axes] of gpu.backend === "cpu" ? all : some)
    matches(lazy()[name](axes), reduce(x, axes, COMBINE[name]), `${name} ${axes}`);
  assert.deepEqual(lazy().all(-1, { keepdims: true }).shape, [3, 4, 1]);
  assert.deepEqual(lazy().prod(0, true).shape, [1, 4, 5]);
});

reductions("NaN wins, and the first of equals", (gpu) => {
  const length = gpu.backend === "cpu" ? 1500 : 60;
  const rows = range(3, (row) => range(length, (i) => (row === 1 && i % 25 === 24 ? NaN : ((i + 5) % 20) * (row - 1))));
  const x = () => gpu.stream(rows).mul(1);
  same(x().min(1), [-19, NaN, 0]);
  same(x().max(1), [0, NaN, 19]);
  same(x().argmin(1), [14, 24, 15]);
  same(x().argmax(1), [15, 24, 14]);
});

reductions("empty input has NumPy's results", async (gpu) => {
  const none = gpu.zeros([2, 0]);
  for (const [name, value] of Object.entries({ sum: 0, prod: 1, any: 0, all: 1, mean: NaN, var: NaN }))
    matches(none[name](1), { shape: [2], data: [value, value] }, name);
  for (const name of ["min", "max", "argmin", "argmax"]) {
    await failure(() => none[name](), ShapeError, /no result for an empty axis of the shape \[2, 0\]/);
    assert.deepEqual(none[name](0).shape, [0]);
  }
});

reductions("sums do not drift, and narrow dtypes are widened", ["slow"], async (gpu) => {
  const n = 300_007;
  close(gpu.full([n], 0.1).sum(), [n * Math.fround(0.1)], 1e-6);
  const count = gpu.ones([n], "uint8").sum();
  assert.equal(count.dtype, "int64");
  same(count, [n]);
  same(
    gpu
      .stream(Int32Array.of(2 ** 30, 1, -3))
      .mul(1)
      .sum(),
    [2 ** 30 - 2],
  );
  same(gpu.stream(Int32Array.of(2 ** 30, 2 ** 30, 2 ** 30)).mean(), [2 ** 30]);
  same(gpu.full([4096], 100, "float16").mean(), [100]);
  await withDoubles(gpu, () => same(gpu.stream(Float64Array.of(1, 2 ** -40, -1)).sum(), [2 ** -40]));
  same(gpu.stream([1e6 + 1, 1e6 + 2, 1e6 + 3]).var(0, { ddof: 1 }), [1]);
});

reductions("a reduction over axes that are apart keeps a narrow dtype", (gpu) => {
  const x = gpu.stream(Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8), [2, 2, 2]);
  const results = [x.max([0, 2]), x.gt(1).all([0, 2])];
  assert.deepEqual(
    results.map((result) => [result.dtype, ...result.readSync()]),
    [
      ["uint8", 6, 8],
      ["bool", 0, 1],
    ],
  );
});
