import { gzipSync } from "node:zlib";
import { ArgumentError, ShapeError } from "brooklet";
import { FormatError, load, save, savez, savezCompressed } from "brooklet/io";
import { expect, test } from "vitest";
import { npy, readNpy } from "../cli/formats.ts";
import reference from "../reference/formats.json";
import { failure, range } from "../support/check.ts";
import { bytesOf, expectArray, gpu, numbersOf, textOf } from "./support.ts";

const DTYPES = { int8: "int32", uint64: "int64", complex64: "float32", complex128: "float64" };
const AS_WRITTEN = /^(u?int(16|32)|uint8|int64|f[248]|bool|no \w+|complex64)$/;

test.each(Object.entries(reference.npy))("NumPy's file loads, and is saved alike: %s", async (name, array) => {
  const file = bytesOf(array.file);
  const x = await load(gpu, file);
  expect(x.dtype).toBe(DTYPES[array.dtype] ?? array.dtype);
  expectArray(x, array);
  const saved = await save(null, x, { complex: array.dtype.startsWith("complex") });
  expectArray(await load(gpu, saved), array);
  if (!AS_WRITTEN.test(name)) return;
  const partsOf = (bytes) => [
    textOf(bytes.subarray(10, 10 + bytes[8])).replace(/[\s,<|]/g, ""),
    bytes.subarray(10 + bytes[8]),
  ];
  expect(partsOf(saved)).toEqual(partsOf(file));
});

test("a file is taken as any view of its bytes, as a Blob, and gzipped", async () => {
  const file = bytesOf(reference.npy.f8.file);
  const shifted = Uint8Array.of(0, ...file).subarray(1);
  for (const form of [file.buffer, shifted, new DataView(file.buffer), new Blob([file]), gzipSync(file)])
    expectArray(await load(gpu, form), reference.npy.f8);
});

test("host arrays are saved in their own dtype, and plain numbers as float64", async () => {
  const saved = async (x) => readNpy(Buffer.from(await save(null, x)));
  expect(await saved([[1, 0.1]])).toEqual({ dtype: "f8", shape: [1, 2], values: [1, 0.1] });
  expect(await saved(Int32Array.of(7, -1))).toEqual({ dtype: "i4", shape: [2], values: [7, -1] });
  expect(await saved(3)).toEqual({ dtype: "f8", shape: [], values: [3] });
  await failure(() => save(null, [[1], [2, 3]]), ShapeError, /differ in length/);
  await failure(() => save(null, ["a"]), ArgumentError, /made of numbers/);
  await failure(() => save(null, [1, 2, 3], { complex: true }), ShapeError, /last axis of 2/);
});

test("a dtype converts what fits it, and no whole number loses digits unasked", async () => {
  const big = bytesOf(reference.refused["past 2^53"]);
  await failure(() => load(gpu, big), ArgumentError, /9007199254740993, at index 1, .*dtype: "float64"/);
  expect(numbersOf(await load(gpu, big, { dtype: "float64" }))).toEqual([1, 2 ** 53]);
  const file = npy("<f8", [2], Float64Array.of(3, 0.1));
  expect(numbersOf(await load(gpu, file, { dtype: "float32" }))).toEqual([3, Math.fround(0.1)]);
  await failure(() => load(gpu, file, { dtype: "int32" }), ArgumentError, /^load: it holds 0.1 /);
});

test("what is not an array of numbers is refused with its cause", async () => {
  for (const [name, cause] of Object.entries({ objects: /dtype is O/, dates: /dtype is M8/, records: /records/ }))
    await failure(() => load(gpu, bytesOf(reference.refused[name])), FormatError, cause);
  await failure(() => load(gpu, npy("<f4", [1e9, 1e9], Float32Array.of(1))), FormatError, /cut short.* holds 1$/);
  await failure(() => load(gpu, new Blob(["1,2,3"])), FormatError, /not a .npy file/);
});

test.each(Object.entries(reference.npz))("an archive from NumPy's %s loads", async (_, text) => {
  const [file, before] = [bytesOf(text), gpu.stats().liveBytes];
  await failure(() => load(gpu, file), FormatError, /the array 'words': its dtype is U1/);
  expect(gpu.stats().liveBytes).toBe(before);
  const { a, größe, ...rest } = await load(gpu, file, { names: ["a", "größe"] });
  expect([a.shape, numbersOf(a), numbersOf(größe), rest]).toEqual([[2, 3, 4], range(24, (i) => i - 5), [2.5], {}]);
  await failure(() => load(gpu, file, { names: ["b"] }), ArgumentError, /no array 'b'; it has a, größe, words/);
});

test("an archive keeps its names, and the same arrays give the same bytes", async () => {
  const arrays = { zeros: gpu.zeros([500, 2]), ["__proto__"]: 4, "a/b": [1] };
  const [stored, packed] = [await savez(null, arrays), await savezCompressed(null, arrays, { complex: ["zeros"] })];
  expect([stored.length > 4000, packed.length < 1000]).toEqual([true, true]);
  expect(await savez(null, arrays)).toEqual(stored);
  for (const file of [stored, packed]) {
    const shapes = Object.entries(await load(gpu, file)).map(([name, x]) => `${name} ${x.shape}`);
    expect(shapes).toEqual(["zeros 500,2", "__proto__ ", "a/b 1"]);
  }
  expect(Object.keys(await load(gpu, await savez(null, [[1], [2]])))).toEqual(["arr_0", "arr_1"]);
  expect(await load(gpu, await savez(null, {}))).toEqual({});
  await failure(() => savez(null, { "../a": 1 }), ArgumentError, /within a folder/);
  await failure(() => savez(null, arrays.zeros), ArgumentError, /such as \{ a, b \}/);
});

test("a changed byte in an archive is found", async () => {
  const file = await savez(null, { a: new Uint8Array(100).fill(77) });
  file[Buffer.from(file).indexOf("MMMM")]++;
  await failure(() => load(gpu, file), FormatError, /damaged/);
});
