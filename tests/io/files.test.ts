import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { ArgumentError, BrookletError, createDevice, LimitError, ShapeError } from "brooklet";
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
import { expect, test } from "vitest";
import reference from "../reference/formats.json";
import { failure, seeded } from "../support/check.ts";
import { scratchFolders } from "../support/process.ts";
import { bytesOf, gpu, numbersOf, textOf } from "./support.ts";

const folderWith = scratchFolders();

test("a path or a file URL is written and read, with NumPy's extensions, and gzipped by its name", async () => {
  const folder = folderWith({});
  const at = (name) => join(folder, name);
  await save(at("a"), [1]);
  await save(pathToFileURL(at("B C.NPY.GZ")), [2]);
  await savezCompressed(at("c"), { x: [3] });
  await mmwrite(at("d"), [4]);
  await writeCsv(at("e.TSV.gz"), [[5, 6]]);
  expect(readdirSync(folder).sort()).toEqual(["B C.NPY.GZ", "a.npy", "c.npz", "d.mtx", "e.TSV.gz"]);
  expect(textOf(gunzipSync(readFileSync(at("e.TSV.gz"))))).toBe("5\t6\n");
  expect(numbersOf(await load(gpu, pathToFileURL(at("B C.NPY.GZ"))))).toEqual([2]);
  expect(numbersOf((await load(gpu, at("c.npz"))).x)).toEqual([3]);
});

test("a write that fails leaves the older file, and nothing else", async () => {
  const folder = folderWith({ "old.csv": "1\n" });
  await failure(() => writeCsv(join(folder, "old.csv"), [[[1]]]), ShapeError, /\[rows, columns\]/);
  await expect(save(join(folder, "none/a.npy"), [1])).rejects.toThrow(/the folder .*none does not exist/);
  expect([readdirSync(folder), readFileSync(join(folder, "old.csv"), "utf8")]).toEqual([["old.csv"], "1\n"]);
});

test("a wrong argument is named, with its cure", async () => {
  await expect(load(gpu, join(folderWith({}), "none.npy"))).rejects.toThrow(/cannot read .*none.npy: no such file/);
  await failure(() => readCsv(gpu, "a,b\n1,2"), ArgumentError, /a string is a path.*new Blob/);
  await failure(() => load(gpu, "https://example.invalid/a.npy"), ArgumentError, /fetch\(\)/);
  await failure(() => load("a.npy"), ArgumentError, /'gpu' must be a device/);
  await failure(() => readCsv(gpu, "a.csv", { sep: ";" }), ArgumentError, /no option 'sep'; .*delimiter/);
  await failure(() => load(gpu, "a.npy", { dtype: "f4" }), ArgumentError, /'dtype' must be one of/);
});

test("a gzipped file may unpack to maxBytes, whatever size it declares", async () => {
  const plain = await save(null, new Uint8Array(100_000));
  const file = gzipSync(plain);
  expect((await load(gpu, file, { maxBytes: plain.length })).size).toBe(100_000);
  await failure(() => load(gpu, file, { maxBytes: plain.length - 1 }), LimitError, /take more than.*maxBytes/);
  using small = await createDevice({ backend: "cpu", maxBytes: 50_000 });
  expect(small.info.maxBytes).toBe(50_000);
  await failure(() => load(small, file), LimitError, /take more than 50000 bytes/);
  // These would unpack to 64 GB, and the last declares one byte.
  const endless = Buffer.concat(Array(16_384).fill(gzipSync(new Uint8Array(2 ** 22))));
  endless.writeUInt32LE(1, endless.length - 4);
  await failure(() => readCsv(gpu, endless, { maxBytes: 1e6 }), LimitError, /take more than/);
});

test("a gzipped file is judged by its header, before the rest is unpacked", async () => {
  const head = async (shape) => {
    const file = Buffer.from(await save(null, new Uint8Array(300_000)));
    file.write(`${shape},), }`, file.indexOf("300000"));
    return gzipSync(file);
  };
  // Only the start of each file is here. The first is within the default limit, however tightly it is packed.
  await failure(async () => load(gpu, await head(4e8)), FormatError, /cut short/);
  await failure(async () => load(gpu, await head(4e8), { maxBytes: 1e6 }), LimitError, /1000000 bytes.*maxBytes/);
  await failure(async () => load(gpu, await head(1e11)), LimitError, /the most that can be read/);
  const wav = await writeWav(null, 8000, new Uint8Array(300_000));
  wav[7] = 16;
  await failure(() => readWav(gpu, gzipSync(wav), { maxBytes: 1e6 }), LimitError, /maxBytes/);
  const zeros = Buffer.concat(Array(1024).fill(gzipSync(new Uint8Array(2 ** 22))));
  await failure(() => load(gpu, zeros), FormatError, /not a .npy file/);
  await failure(async () => load(gpu, Buffer.concat([await head(300_000), zeros])), FormatError, /far more than/);
});

test("an archive is held to maxBytes in all, and to the sizes that it declares", async () => {
  const file = Buffer.from(await savezCompressed(null, { a: new Uint8Array(1e5), b: new Uint8Array(1e5) }));
  await failure(() => load(gpu, file, { maxBytes: 1.5e5 }), LimitError, /take more than/);
  expect((await load(gpu, file, { maxBytes: 1.5e5, names: ["b"] })).b.size).toBe(1e5);
  const size = Buffer.from(Uint32Array.of((await save(null, new Uint8Array(1e5))).length).buffer);
  while (file.includes(size)) file.writeUInt32LE(200, file.indexOf(size));
  await failure(() => load(gpu, file, { maxBytes: 1e3 }), FormatError, /damaged.*size/);
});

const FILES = [
  [".npy", load, bytesOf(reference.npy.f4.file)],
  [".npz", (on, file) => load(on, file, { names: ["a"] }), bytesOf(reference.npz.savez_compressed)],
  ["WAV", readWav, bytesOf(reference.otherWav["24 bits"].file)],
  ["gzipped CSV", readCsv, gzipSync("a,b\n1,2\n3,4\n")],
  ["Matrix Market", mmread, Buffer.from("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 5\n2 2 7")],
];

test.each(FILES)("a %s file that is cut short anywhere is a FormatError", async (_, read, file) => {
  await read(gpu, file);
  for (let length = 0; length < file.length; length += 1 + (length >> 7))
    if (length !== 1) await failure(() => read(gpu, file.subarray(0, length)), FormatError, /: \S/);
});

test.each(FILES)("a damaged %s file is read, or is a named error that leaks nothing", async (_, read, file) => {
  const random = seeded(19);
  for (let trial = 0; trial < 100; trial++) {
    const [damaged, before] = [Uint8Array.from(file), gpu.stats().liveBytes];
    damaged[random.int(0, file.length - 1)] = random.pick([0, 255, 57, random.int(0, 255)]);
    await read(gpu, damaged).catch((error) => {
      expect(error, error.stack).toBeInstanceOf(BrookletError);
      expect(gpu.stats().liveBytes).toBeLessThanOrEqual(before);
    });
  }
});
