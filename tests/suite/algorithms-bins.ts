import { compact, flatnonzero, histogram, scatterAdd, searchsorted } from "brooklet/algorithms";
import { close, range, same, seeded } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { ARRAYS, awkward, DTYPES, orderOf, shaped } from "../support/samples.ts";

const test = group("algorithms");

test("compact keeps elements in order", ["slow"], (gpu) => {
  const rng = seeded(11);
  for (const dtype of DTYPES) {
    for (const [length, share] of [
      [0, 1],
      [1, 1],
      [50, 0],
      [rng.int(100, 3000), 0.3],
    ]) {
      const data = awkward(rng, dtype, length);
      const keep = Uint8Array.from(data, () => Number(rng() < share));
      const expected = data.filter((_, i) => keep[i]);
      same(shaped(compact(gpu.stream(data), gpu.stream(keep)), [expected.length], dtype), expected);
      same(
        compact(gpu.stream(data)),
        data.filter((value) => value !== 0),
      );
    }
  }
});

test("compact keeps rows, columns and the elements of a matrix", (gpu) => {
  const x = gpu.stream(range(6), [2, 3]);
  const mask = gpu.stream([0, 2, 0, 0.5, 0, -1], [2, 3]);
  same(shaped(compact(x, gpu.stream([0, 1])), [1, 3], "float32"), [3, 4, 5]);
  same(shaped(compact(x, gpu.stream([1, 0, 1]), -1), [2, 2], "float32"), [0, 2, 3, 5]);
  same(shaped(compact(x, mask), [3], "float32"), [1, 3, 5]);
  same(shaped(flatnonzero(mask), [3], "int32"), [1, 3, 5]);
});

test("scatterAdd sums scalars and rows, exactly for integers, and can drop what is out of range", ["slow"], (gpu) => {
  const rng = seeded(12);
  for (const dtype of DTYPES) {
    const sizes = [
      [0, 3],
      [1, 1],
      [rng.int(500, 3000), rng.int(2, 300)],
      [40, 500],
    ];
    if (dtype === "float32") sizes.push([rng.int(50, 300), 9, 3]);
    for (const [count, bins, ...row] of sizes) {
      const width = row[0] ?? 1;
      const numbers = (length) =>
        dtype === "float32"
          ? Float32Array.from(range(length, rng))
          : awkward(rng, dtype, length).map((number) => number % 2 ** 21);
      const [target, values] = [numbers(bins * width), numbers(count * width)];
      const stray = () => rng.pick([-1, bins, 2 ** 31 - 1, -(2 ** 31)]);
      const indices = Int32Array.from(range(count, (i) => (i % 9 === 8 ? stray() : rng.int(0, bins - 1))));
      const sums = [...target];
      for (const [i, index] of indices.entries())
        for (let k = 0; k < width && index >= 0 && index < bins; k++) sums[index * width + k] += values[i * width + k];
      const result = scatterAdd(
        gpu.stream(target, [bins, ...row]),
        gpu.stream(indices),
        gpu.stream(values, [count, ...row]),
        { mode: "drop" },
      );
      close(shaped(result, [bins, ...row], dtype), ARRAYS[dtype].from(sums), dtype === "float32" ? 1e-6 : 0);
    }
  }
});

test("scatterAdd takes a matrix of unsigned indices, and keeps NaN in its own bin", (gpu) => {
  const indices = gpu.stream(Uint32Array.of(2, 1, 2 ** 32 - 1, 0, 2, 3), [2, 3]);
  same(scatterAdd(gpu.zeros([3]), indices, gpu.stream([1, NaN, NaN, 4, 5, NaN], [2, 3]), { mode: "drop" }), [
    4,
    NaN,
    6,
  ]);
});

test("searchsorted finds either side, with NaN last", ["slow"], (gpu) => {
  const rng = seeded(13);
  for (const dtype of DTYPES) {
    for (const length of [0, 1, 64, rng.int(100, 999)]) {
      const data = awkward(rng, dtype, length);
      const [sorted, values] = [ARRAYS[dtype].from(orderOf(data), (i) => data[i]), awkward(rng, dtype, 90)];
      const find = (side) => searchsorted(gpu.stream(sorted), gpu.stream(values, [9, 10]), { side });
      const isBefore = (a, b) => a < b || (Number.isNaN(b) && !Number.isNaN(a));
      const counts = (counted) => Array.from(values, (value) => sorted.filter((item) => counted(item, value)).length);
      same(shaped(find("left"), [9, 10], "int32"), counts(isBefore));
      same(
        find("right"),
        counts((item, value) => !isBefore(value, item)),
      );
    }
  }
});

function countsOf(data, edges) {
  const last = edges.length - 2;
  return range(
    last + 1,
    (i) => data.filter((x) => x >= edges[i] && (i === last ? x <= edges[i + 1] : x < edges[i + 1])).length,
  );
}

test("histogram counts between any edges", ["slow"], (gpu) => {
  const rng = seeded(14);
  const wide = [-Infinity, -(2 ** 40), -(2 ** 31), -2.5, 0, 0, 1, 2, 2 ** 31, 2 ** 32, 2 ** 40];
  for (const dtype of DTYPES) {
    for (const length of [0, 9, rng.int(500, 5000)]) {
      const data = awkward(rng, dtype, length);
      for (const edges of [wide, [-1, 3], [0.25, 0.5, 2.5]])
        same(shaped(histogram(gpu.stream(data), edges).counts, [edges.length - 1], "int32"), countsOf(data, edges));
    }
  }
});

test("histogram makes equal bins, over a range or the data's own", (gpu) => {
  const rng = seeded(15);
  const bytes = Uint8Array.from(range(5000, () => rng.int(0, 255)));
  same(histogram(gpu.stream(bytes, [50, 100]), 256, { range: [0, 256] }).counts, countsOf(bytes, range(257)));
  const { counts, edges } = histogram(gpu.stream([0, 0.7, 0.1, 1, 0.95]));
  same(counts, [1, 1, 0, 0, 0, 0, 0, 1, 0, 2]);
  same(
    edges,
    range(11, (i) => i / 10),
  );
  same(histogram(gpu.stream([4]), 2).edges, [3.5, 4, 4.5]);
});
