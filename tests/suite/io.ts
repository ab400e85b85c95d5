// Bytes in and bytes out, which is all that a page has. tests/io has the formats' details.
import { ArgumentError, LimitError } from "brooklet";
import {
  FormatError,
  load,
  mmread,
  mmwrite,
  readCsv,
  readWav,
  save,
  savezCompressed,
  writeCsv,
  writeWav,
} from "brooklet/io";
import { assert } from "chai";
import { failure, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const it = group("io");

it("each format goes from a stream to bytes and back", ["smoke"], async (gpu) => {
  const numbers = [1.5, -2, 0.25, 8];
  const x = gpu.stream(numbers, [2, 2]);
  const table = await readCsv(gpu, new Blob([await writeCsv(null, x, { columns: ["a", "ö"], gzip: true })]));
  assert.deepEqual(table.columns, ["a", "ö"]);
  for (const back of [
    table.data,
    await load(gpu, await save(null, x)),
    (await load(gpu, await savezCompressed(null, { x }))).x,
    (await readWav(gpu, await writeWav(null, 8000, x))).data,
    await mmread(gpu, await mmwrite(null, x)),
  ]) {
    assert.deepEqual(back.shape, [2, 2]);
    same(back, numbers);
  }
  const packed = await save(null, new Uint8Array(1000), { gzip: true });
  await failure(() => load(gpu, packed.subarray(0, -9)), FormatError, /cut short/);
  await failure(() => load(gpu, packed, { maxBytes: 999 }), LimitError, /maxBytes/);
  if (globalThis.document) await failure(() => save("x.npy", x), ArgumentError, /a page has no paths/);
});

it("every dtype is saved and loaded as it is", async (gpu) => {
  const dtypes = ["bool", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float16", "float32", "float64"];
  for (const dtype of dtypes) {
    const numbers = dtype === "bool" ? [1, 0] : dtype.endsWith("64") ? [2 ** 53 - 1, -1] : [255, 3];
    const back = await load(gpu, await save(null, gpu.stream(numbers, null, dtype)));
    assert.equal(back.dtype, dtype);
    same(back, numbers);
  }
});
