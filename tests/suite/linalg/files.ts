import { ArgumentError } from "brooklet";
import { cg, FormatError, readMatrixMarket, solve, sparseMatrix } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";

const it = group("linalg, input");

const array = (body, symmetry = "general") => `%%MatrixMarket matrix array real ${symmetry}\n${body}`;
const single = (values, columns = [0]) => ({ shape: [1, 1], rows: [0], columns, values });

it("a Matrix Market array is read as a stream", ["smoke"], (gpu) => {
  const [vector, matrix] = ["2 1\n6\n7", "2 2\n1\n2\n3\n4"].map((body) =>
    readMatrixMarket(gpu, array(body), { dense: true }),
  );
  assert.deepEqual([vector.shape, matrix.shape], [[2], [2, 2]]);
  same([...vector.readSync(), ...matrix.readSync()], [6, 7, 1, 3, 2, 4]);
});

it("a Matrix Market array is a right-hand side", ["slow-on-gpu"], async (gpu) => {
  const [a, b] = [array("2 2\n4\n1\n3", "symmetric"), readMatrixMarket(gpu, array("2 1\n6\n7"), { dense: true })];
  close((await cg(readMatrixMarket(gpu, a), b)).x, [1, 2], 1e-5);
  close(solve(readMatrixMarket(gpu, a, { dense: true }), b), [1, 2], 1e-6);
});

it("entries that float32 would change past rounding are refused", ["smoke"], async (gpu) => {
  for (const value of [1e50, -1e-50, 1e-40]) {
    for (const values of [[value], Float64Array.of(value)])
      await failure(() => sparseMatrix(gpu, single(values)), ArgumentError, /values\[0\] is .*outside float32/);
    await failure(() => readMatrixMarket(gpu, array(`1 1\n${value}`)), FormatError, /line 3: .*within float32/);
  }
  same(readMatrixMarket(gpu, array("2 1\n1e-50\n3e38"), { dense: true, flushToZero: true }), [0, Math.fround(3e38)]);
  const twice = { shape: [1, 2], rows: [0, 0], columns: [1, 1], values: [3e38, 3e38] };
  await failure(() => sparseMatrix(gpu, twice), ArgumentError, /at \[0, 1\] add up to 6e\+38/);
  same(sparseMatrix(gpu, { ...twice, columns: [0, 1] }).values, twice.values.map(Math.fround));
  await failure(() => sparseMatrix(gpu, single([null])), ArgumentError, /must be a number/);
});

it("an index that float32 may have rounded is refused", (gpu) => {
  const entries = { ...single([1], Float32Array.of(2 ** 24 + 1)), shape: [1, 2 ** 24 + 2] };
  return failure(() => sparseMatrix(gpu, entries), ArgumentError, /'columns' is float32/);
});
