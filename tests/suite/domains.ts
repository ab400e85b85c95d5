import { ArgumentError, DisposedError, ShapeError } from "brooklet";
import { assert } from "chai";
import { failure, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("domains");

test("random boxes read and write as plain loops do, and only they are transferred", ["core"], (gpu) => {
  const random = seeded(6);
  for (const Type of [Float32Array, Int32Array, Uint8Array]) {
    for (const shape of [[37], [9, 11], [4, 5, 3], [200, 203]]) {
      const host = Type.from(range(sizeOf(shape), (i) => i % 100));
      const stream = gpu.stream(host, shape);
      const start = shape.map((size) => random.int(0, size >> 2));
      const end = shape.map((size) => size - random.int(0, size >> 2));
      const indexOf = (i, axis) => Math.floor(i / sizeOf(shape.slice(axis + 1))) % shape[axis];
      const inside = range(host.length).filter((i) =>
        shape.every((_, axis) => indexOf(i, axis) >= start[axis] && indexOf(i, axis) < end[axis]),
      );
      const view = stream.domain(start, end);
      const before = gpu.stats();
      same(
        view,
        inside.map((i) => host[i]),
      );
      view.write(Type.from(inside, (i) => 100 + (i % 99)));
      const bytes = inside.length * Type.BYTES_PER_ELEMENT;
      assert.include(gpu.stats(), {
        uploadedBytes: before.uploadedBytes + bytes,
        downloadedBytes: before.downloadedBytes + bytes,
      });
      for (const i of inside) host[i] = 100 + (i % 99);
      same(stream, host);
    }
  }
});

test("a view is an input, a gather and an output, with positions of its own", ["core"], (gpu) => {
  const { k } = gpu.compile(
    "kernel void k(float x<>, float g[], out float a<>, out float b<>) { a = x + indexof(x).x; b = g[-5] + g[99]; }",
  );
  const s = gpu.stream(range(10, (i) => 10 * i));
  k(s.domain(1, 4), s.domain(2, 9).domain(1, 3), s.domain(0, 3), s.domain(7, 10));
  same(s, [10, 21, 32, 30, 40, 50, 60, 70, 70, 70]);
});

test("outputs may lie side by side in a stream, but not overlap", ["core"], async (gpu) => {
  const { k } = gpu.compile("kernel void k(out float a<>, out float b[][]) { a = 1; b[0][0] = 2; }");
  const s = gpu.zeros([2, 3]);
  const left = s.domain([0, 0], [2, 2]);
  for (const other of [s, s.domain([1, 1], [2, 3]), left.domain(0, 1)])
    await failure(() => k(left, other), ArgumentError, /'b' .* overlaps/);
  k(left, s.domain([0, 1], [2, 1]));
  k(left, s.domain([0, 2], [2, 3]));
  same(s, [1, 1, 2, 1, 1, 0]);
});

test("a view follows its parent, and dies with it", ["core"], async (gpu) => {
  const parent = gpu.zeros([2, 2]);
  const [row, other] = [parent.domain([1], [2]), parent.domain([0, 0], [0, 2])];
  parent.write([1, 2, 3, 4]);
  other.write([]);
  other.dispose();
  same(row, [3, 4]);
  for (const corners of [
    [[0], [3]],
    [[2], [1]],
    [[0, 0], [1]],
    [
      [0, 0, 0],
      [1, 1, 1],
    ],
    [[-1], [1]],
  ]) {
    await failure(() => parent.domain(...corners), ShapeError, /domain/);
  }
  parent.dispose();
  await failure(() => row.read(), DisposedError, /disposed/);
});
