import { ArgumentError, LimitError, Stream } from "brooklet";
import { FormatError, mmread, mmwrite } from "brooklet/io";
import { sparseMatrix } from "brooklet/linalg";
import { expect, test } from "vitest";
import reference from "../reference/formats.json";
import { failure } from "../support/check.ts";
import { bytesOf, expectArray, gpu, numbersOf, textOf } from "./support.ts";

const read = (text, options) => mmread(gpu, new Blob([`%%MatrixMarket matrix ${text}`]), options);

test.each(Object.entries(reference.mtx))("SciPy's file reads, and survives a round trip: %s", async (name, matrix) => {
  const a = await mmread(gpu, bytesOf(matrix.file));
  expect(a instanceof Stream).toBe(!/sparse|pattern/.test(name));
  const saved = await mmwrite(null, a, { complex: matrix.dtype.startsWith("complex"), gzip: true });
  for (const file of [bytesOf(matrix.file), saved]) expectArray(await mmread(gpu, file, { dense: true }), matrix);
});

test("files are written as the format has them", async () => {
  const a = sparseMatrix(gpu, { shape: [3, 2], rows: [2, 0], columns: [0, 1], values: [0.1, -2] });
  expect(textOf(await mmwrite(null, a, { comment: "two\nlines" }))).toBe(
    "%%MatrixMarket matrix coordinate real general\n%two\n%lines\n3 2 2\n1 2 -2\n3 1 0.1\n",
  );
  expect(textOf(await mmwrite(null, gpu.stream(Int32Array.of(1, 2, 3, 4), [2, 2])))).toBe(
    "%%MatrixMarket matrix array integer general\n%\n2 2\n1\n3\n2\n4\n",
  );
});

test("an array keeps its digits, and a sparse matrix is float32", async () => {
  const files = ["real general\n1 1\n0.1", "real general\n1 1\n0.1234567891", "integer general\n1 1\n16777217"];
  const dtypes = await Promise.all(files.map(async (text) => (await read(`array ${text}`)).dtype));
  expect(dtypes).toEqual(["float32", "float64", "int32"]);
  expect(numbersOf(await read("array real general\n2 1\nnan\n-inf"))).toEqual([Number.NaN, -Infinity]);
  expect(numbersOf((await read("array real general\n2 1\n0\n3", { dense: false })).values)).toEqual([3]);
  const tiny = "coordinate real general\n1 1 1\n1 1 1e-60";
  await failure(() => read(tiny), FormatError, /line 3: .*flushToZero/);
  await failure(() => read(tiny, { dtype: "float64" }), ArgumentError, /dense: true/);
  await failure(() => read("coordinate complex general\n1 1 0"), ArgumentError, /dense: true/);
  await failure(() => read("array integer general\n1 1\n1.5"), FormatError, /not a whole number/);
});

test("a size that would fill the memory is refused before any is taken", async () => {
  await failure(() => read("coordinate real general\n2000000000 2 0"), LimitError, /take more than/);
  await failure(() => read("coordinate real general\n40000 40000 0", { dense: true }), LimitError, /take more than/);
  await failure(
    () => read("coordinate real general\n100 100 0", { dense: true, maxBytes: 1e4 }),
    LimitError,
    /maxBytes/,
  );
});
