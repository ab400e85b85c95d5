import { argsort, sort, sortByKey, topk, unique, uniqueCounts } from "brooklet/algorithms";
import { range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { alongAxis, awkward, DTYPES, orderOf, shaped } from "../support/samples.ts";

const test = group("algorithms");

const sorted = (values, sign) => orderOf(values, sign).map((i) => values[i]);

function checkSorts(gpu, data, dtype, descending) {
  const [x, order] = [gpu.stream(data), orderOf(data, descending ? -1 : 1)];
  const label = `${dtype} ${data.length}`;
  same(
    shaped(sort(x, { descending }), [data.length], dtype),
    order.map((i) => data[i]),
    label,
  );
  same(shaped(argsort(x, { descending }), [data.length], "int32"), order, label);
}

for (const dtype of DTYPES) {
  test(`sort and argsort order ${dtype} at any length, stably and with NaN last`, (gpu) => {
    const rng = seeded(5);
    const lengths = [0, 5, 16, 17, 32, 48, 49, ...range(8, () => rng.int(50, 3000))];
    if (dtype === "float32") lengths.push(1, 3, rng.int(9000, 16_000));
    for (const [i, length] of lengths.entries()) checkSorts(gpu, awkward(rng, dtype, length), dtype, i % 2 === 0);
  });
}

test("sort copes with data that is in order, reversed or all equal", ["core"], (gpu) => {
  for (const make of [(i) => i, (i) => -i, () => 2 ** 31 - 1, () => -(2 ** 31), (i) => Math.abs(i - 200)])
    checkSorts(gpu, Int32Array.from(range(501, make)), "int32", false);
});

test("sort and topk order long streams", ["slow"], (gpu) => {
  const rng = seeded(6);
  const data = awkward(rng, "int32", rng.int(140_000, 150_000));
  const [x, order] = [gpu.stream(data), orderOf(data)];
  same(sort(x), data.toSorted());
  for (const k of [data.length, 1024, 1000]) same(topk(x, k, { largest: false }).indices, order.slice(0, k));
  const half = data.length >> 1;
  same(sort(gpu.stream(data.subarray(0, 2 * half), [2, half])).slice(1), data.slice(half, 2 * half).sort());
});

test("argsort works with four draw buffers", async (_, open) => {
  using gpu = await open({ limits: { maxDrawBuffers: 4 } });
  const data = awkward(seeded(6), "int32", 333);
  same(argsort(gpu.stream(data)), orderOf(data));
});

test("sort orders many short rows", (gpu) => {
  const data = awkward(seeded(6), "int32", 3300);
  same(
    sort(gpu.stream(data, [1100, 3])),
    alongAxis(data, [1100, 3], 1, (line) => sorted(line)),
  );
});

test("sort, sortByKey and topk run along an axis", ["slow"], (gpu) => {
  const rng = seeded(7);
  const shape = [rng.int(5, 7), rng.int(33, 70), rng.int(17, 19)];
  const data = awkward(rng, "float32", sizeOf(shape));
  const x = gpu.stream(data, shape);
  const payload = gpu.stream(Int32Array.from(range(2 * data.length)), [...shape, 2]);
  for (const axis of [1, 2]) {
    const along = (change) => alongAxis(data, shape, axis, change);
    same(
      shaped(sort(x, axis === 2 ? undefined : axis), shape, "float32"),
      along((line) => sorted(line)),
    );
    const { keys, values } = sortByKey(x, payload, { axis });
    same(
      keys,
      along((line) => sorted(line)),
    );
    const places = along((line, places) => orderOf(line).map((i) => places[i]));
    same(
      shaped(values, payload.shape, "int32"),
      places.flatMap((i) => [2 * i, 2 * i + 1]),
    );
    same(
      shaped(topk(x, 3, axis).indices, shape.with(axis, 3), "int32"),
      along((line) => orderOf(line, -1).slice(0, 3)),
    );
  }
  shaped(argsort(gpu.zeros([0, 3])), [0, 3], "int32");
});

test("topk gives the largest or smallest, for any k", (gpu) => {
  const rng = seeded(8);
  for (const dtype of DTYPES) {
    const data = awkward(rng, dtype, rng.int(500, 3000));
    for (const [i, k] of [0, 1, 16, 17, 40, rng.int(50, 499), data.length].entries()) {
      const largest = i % 2 === 1;
      const { values, indices } = topk(gpu.stream(data), k, { largest });
      const order = orderOf(data, largest ? -1 : 1).slice(0, k);
      same(indices, order, `${dtype} ${k}`);
      same(
        shaped(values, [k], dtype),
        order.map((place) => data[place]),
      );
    }
  }
});

test("sort keeps narrow dtypes, and takes lazy streams and domains", (gpu) => {
  same(shaped(sort(gpu.stream(Uint8Array.of(9, 255, 0, 7, 7))), [5], "uint8"), [0, 7, 7, 9, 255]);
  const x = gpu.stream([9, 8, -1.5, 3, 2, 1, 0]);
  same(shaped(sort(x.domain(1, 6).astype("float16")), [5], "float16"), [-1.5, 1, 2, 3, 8]);
});

test("unique gives each value once, and one NaN", (gpu) => {
  const rng = seeded(9);
  for (const dtype of DTYPES) {
    for (const length of [0, rng.int(5, 2000)]) {
      const data = awkward(rng, dtype, length);
      const counts = new Map();
      for (const value of sorted(data)) counts.set(value, (counts.get(value) ?? 0) + 1);
      same(shaped(unique(gpu.stream(data)), [counts.size], dtype), [...counts.keys()]);
      same(uniqueCounts(gpu.stream(data)).counts, [...counts.values()]);
    }
  }
  same(unique(gpu.stream([7])), [7]);
});

test("unique compares whole slices along an axis", ["slow"], (gpu) => {
  const rng = seeded(10);
  const rows = range(60, () => range(3, () => rng.int(0, 2)));
  const words = rows.map((row) => row.join(""));
  const distinct = [...new Set(words)].sort();
  const { values, counts } = uniqueCounts(gpu.stream(rows), 0);
  same(shaped(values, [distinct.length, 3], "float32"), [...distinct.join("")]);
  same(
    counts,
    distinct.map((word) => words.filter((other) => other === word).length),
  );
  const columns = gpu.stream(range(3, (k) => rows.map((row) => row[k])));
  same(unique(columns, 1), range(3, (k) => distinct.map((word) => word[k])).flat());
  shaped(unique(gpu.zeros([0, 3]), 0), [0, 3], "float32");
});
