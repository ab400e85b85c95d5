import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import reference from "../reference/formats.json";
import { copy, fails, succeeds } from "./command.ts";
import { readNpy } from "./formats.ts";

const bytesOf = (base64) => Buffer.from(base64, "base64");
const FILES = {
  "float.br": copy(),
  "float2.br": copy("float2"),
  "int2.br": copy("int2"),
  "T.CSV.GZ": gzipSync("name;x;y\r\nAnn;1,5;2\r\nBob;;4\r\n"),
  "in.npz": bytesOf(reference.npz.savez_compressed),
  "in.wav": bytesOf(reference.wav.int16.file),
  "in.mtx": bytesOf(reference.mtx.sparse.file),
};
const run = async (line, output) => (await succeeds(`run ${line} r=${output} --backend cpu`, FILES)).read(output);

describe.concurrent("a file of arrays", () => {
  test("gives a table's columns by name or place, and is written gzipped", async () => {
    expect(gunzipSync(await run("float2.br x=T.CSV.GZ:y,@1", "out.csv.gz")).toString()).toBe("2,1.5\n4,\n");
  });

  test("gives an archive's array, and a sparse matrix's cells", async () => {
    expect(readNpy(await run("float.br x=in.npz:größe", "out.npy")).values).toEqual([2.5]);
    expect((await run("float.br x=in.mtx", "out.mtx")).toString()).toMatch(/\n2 3\n4\n0.5\n0.5\n-3\n0\n2\n$/);
    expect((await run("float.br x=1,2", "out.npz")).toString("latin1")).toMatch(/^PK.*r\.npy.*NUMPY/s);
  });

  test("gives floats a recording from -1 to 1, and integers its own samples", async () => {
    expect(await run("float2.br x=in.wav", "out.wav")).toEqual(bytesOf(reference.wav.float32.file));
    expect(await run("int2.br x=in.wav", "out.wav")).toEqual(FILES["in.wav"]);
  });

  test.each([
    ["float.br x=T.CSV.GZ r=a.npy", /line 2: the column "name" holds text.*FILE.csv:x,y\n/],
    ["float.br x=in.npz r=a.npy", /FILE.npz:NAME; it has a, größe, words/],
    ["float.br x=T.CSV.GZ:x r=T.CSV.GZ", /it is also an input/],
    ["float.br x=in.npz:a r=a.csv", /\[rows, columns\], not \[2, 3, 4\]/],
    ["float.br x=1,2 r=a.wav", /--rate 44100/],
    ["int2.br x=1,40000 r=a.wav --rate 8000", /to 32767, and the output has 40000/],
  ])("is refused with the cure: %s", async (line, message) => {
    expect(await fails(`run ${line} --backend cpu`, FILES)).toMatch(message);
  });
});
