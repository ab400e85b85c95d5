// Images of more than 8 bits a sample, through imread, imwrite and the command line.
// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createDevice } from "brooklet";
import * as cv from "brooklet/cv";
import { describe, expect, test } from "vitest";
import { scratchFolders } from "../support/process.ts";
import { copy, fails, succeeds } from "./command.ts";
import { npy, png, readImage, readNpy, readTiff, tiff } from "./formats.ts";

const folderWith = scratchFolders();
const gpu = await createDevice({ backend: "cpu" });
const LABELS = [0, 1, 45, 3376, 255, 65_535];
const DEEP = png("grey", 6, [LABELS], { depth: 16 });
const MEASURED = {
  int16: Int16Array.of(-32_768, -1, 0, 1, 3376, 32_767),
  int32: Int32Array.of(-(2 ** 31), -1, 0, 1, 2 ** 24 + 1, 2 ** 31 - 1),
  float32: Float32Array.of(-1.5, 0.25, 1e10, Number.NaN, 300, -Infinity),
};

const read = (bytes, flags) => cv.imread(gpu, join(folderWith({ in: bytes }), "in"), flags);
async function seen(bytes, flags) {
  const image = await read(bytes, flags);
  return [image.dtype, image.shape, [...image.readSync()]];
}
async function written(name, image) {
  const path = join(folderWith({}), name);
  await cv.imwrite(path, image);
  return readFileSync(path);
}

describe("imread", () => {
  test.each([
    ["PNG", DEEP],
    ["TIFF", tiff(Uint16Array.from(LABELS))],
  ])("keeps the 16 bits of a %s when it is asked to, and otherwise the high byte", async (_, bytes) => {
    for (const flags of [cv.IMREAD_UNCHANGED, cv.IMREAD_ANYDEPTH, cv.IMREAD_ANYDEPTH | cv.IMREAD_ANYCOLOR])
      expect(await seen(bytes, flags)).toEqual(["uint16", [1, 6], LABELS]);
    const colours = LABELS.flatMap((x) => [x, x, x]);
    expect(await seen(bytes, cv.IMREAD_ANYDEPTH | cv.IMREAD_COLOR)).toEqual(["uint16", [1, 6, 3], colours]);
    expect(await seen(bytes, cv.IMREAD_GRAYSCALE)).toEqual(["uint8", [1, 6], [0, 0, 0, 13, 0, 255]]);
  });

  test("keeps 16-bit colour and alpha", async () => {
    const [rgb, translucent] = [
      ["rgb", 2, [LABELS]],
      ["greyAlpha", 1, [[300, 7]]],
    ].map((args) => png(...args, { depth: 16 }));
    expect(await seen(rgb, cv.IMREAD_UNCHANGED)).toEqual(["uint16", [1, 2, 3], LABELS]);
    expect(await seen(translucent, cv.IMREAD_UNCHANGED)).toEqual(["uint16", [1, 1, 4], [300, 300, 300, 7]]);
  });

  test.each(Object.entries(MEASURED))("keeps a TIFF of %s, or names the flag that does", async (dtype, values) => {
    expect(await seen(tiff(values), cv.IMREAD_UNCHANGED)).toEqual([dtype, [1, 6], [...values]]);
    expect(await seen(tiff(values, 3), cv.IMREAD_UNCHANGED)).toEqual([dtype, [1, 2, 3], [...values]]);
    await expect(read(tiff(values))).rejects.toThrow(/pass IMREAD_UNCHANGED/);
  });

  test("gives uint32 as int32, which the operators take", async () => {
    const image = await read(tiff(Uint32Array.of(1, 2 ** 31 - 1)), cv.IMREAD_UNCHANGED);
    expect(readTiff(await written("a.tif", cv.flip(image, 1)))).toEqual(Int32Array.of(2 ** 31 - 1, 1));
    await expect(read(tiff(Uint32Array.of(2 ** 31)), -1)).rejects.toThrow(/uint32 past what int32 holds/);
  });

  test("names what it cannot hold", async () => {
    await expect(read(tiff(Float64Array.of(1)), -1)).rejects.toThrow(/more than 32 bits.*save it as float32/);
    await expect(read(tiff(new Uint16Array(5), 5), -1)).rejects.toThrow(/has 5 channels/);
    await expect(read(DEEP, 16)).rejects.toThrow(/'flags' must be IMREAD_UNCHANGED, or made of/);
  });
});

describe("imwrite", () => {
  test.each([1, 3, 4])("keeps uint16 in %i channels", async (channels) => {
    const values = Uint16Array.from([...LABELS, ...LABELS]);
    const image = gpu.stream(values, [1, 12 / channels, channels]);
    expect((await readImage(await written("a.png", image))).values).toEqual([...values]);
    expect(readTiff(await written("a.TIF", image))).toEqual(values);
  });

  test.each(Object.entries(MEASURED))("keeps %s in a TIFF", async (_, values) => {
    for (const shape of [
      [2, 3],
      [1, 2, 3],
    ])
      expect(readTiff(await written("a.tiff", gpu.stream(values, shape)))).toEqual(values);
  });

  test("keeps int16 where the format can, and otherwise refuses it", async () => {
    const int16 = (...values) => gpu.stream(Int16Array.from(values), [1, values.length]);
    expect((await readImage(await written("a.png", int16(0, 1, 45, 3376)))).values).toEqual([0, 1, 45, 3376]);
    expect((await readImage(await written("a.webp", int16(255)))).values).toEqual([255, 255, 255]);
    await expect(written("a.png", int16(-1, 5))).rejects.toThrow(/outside 0-255; write a TIFF/);
    await expect(written("a.webp", int16(256))).rejects.toThrow(/outside 0-255; write a TIFF/);
  });

  test("writes a mask, and refuses what a format cannot hold", async () => {
    const mask = gpu.stream([[1, 2]]).gt(1);
    expect((await readImage(await written("a.png", mask))).values).toEqual([0, 1]);
    expect((await readImage(await written("a.png", mask.mul(255)))).values).toEqual([0, 255]);
    await expect(written("a.png", gpu.full([1, 1], 256, "int32"))).rejects.toThrow(/outside 0-255; write a TIFF/);
    await expect(written("a.jpg", gpu.ones([1, 1], "uint16"))).rejects.toThrow(/JPEG has 8 bits.*convertTo/);
    await expect(written("a.tif", gpu.ones([1, 1, 4]))).rejects.toThrow(/use 1 or 3 channels/);
  });
});

describe.concurrent("the command line", () => {
  const run = (source, words, files) => succeeds(`run k.br ${words} --backend cpu`, { "k.br": source, ...files });

  test("brooklet cv keeps 16 bits", async () => {
    const line = "cv cvtColor:COLOR_RGB2GRAY countNonZero add:1 -i a.png b.tif -o out --backend cpu";
    const { stdout, read } = await succeeds(line, { "a.png": DEEP, "b.tif": tiff(MEASURED.int16) });
    expect(stdout).toBe("a.png: countNonZero=5\nb.tif: countNonZero=5\n");
    expect((await readImage(read("out/a.png"))).values).toEqual([1, 2, 46, 3377, 256, 65_535]);
    expect(readTiff(read("out/b.tif"))).toEqual(Int16Array.of(-32_767, 0, 1, 2, 3377, 32_767));
  });

  test.each(["CV_16S", "CV_32F"])("brooklet cv does not saturate a deep image's %s gradient", async (depth) => {
    const line = `cv cvtColor:COLOR_RGB2GRAY Sobel:${depth},1,0 -i in/a.png -o . --backend cpu`;
    expect(await fails(line, { "in/a.png": png("grey", 3, [[3376, 45, 0]], { depth: 16 }) })).toMatch(
      /outside 0-255.*convertTo/,
    );
  });

  const greysOf = async (webp) => (await readImage(webp)).values.filter((_, i) => i % 3 === 0);

  test.each(["int", "uint", "float"])("a %s takes 16 bits in and out", async (type) => {
    const source = `kernel void k(${type} x<>, out ${type} a<>, out ${type} b<>) { a = b = x; }`;
    const { read } = await run(source, "x=in.png a=a.png b=b.tif", { "in.png": DEEP });
    expect((await readImage(read("a.png"))).values).toEqual(LABELS);
    expect(readTiff(read("b.tif"))).toEqual(Uint16Array.from(LABELS));
  });

  test("a float is scaled to a format of 8 bits, and an int only when that is asked for", async () => {
    const files = { "in.png": DEEP, "k.br": copy("int") };
    expect(await fails("run k.br x=in.png r=c.webp --backend cpu", files)).toMatch(/goes past 255.*--depth 16/);
    for (const [type, flag] of Object.entries({ float: "", int: " --depth 16" })) {
      const { read, stdout } = await run(copy(type), `x=in.png r=c.webp${flag}`, { "in.png": DEEP });
      expect(await greysOf(read("c.webp"))).toEqual([0, 0, 0, 13, 1, 255]);
      expect(stdout).toContain("c.webp [1, 6] (scaled to 8 bits)");
    }
  });

  test("a photo that is masked by 16-bit labels keeps its bytes", async () => {
    const source = "kernel void k(int x<>, int label<>, out int a<>, out int b<>) { a = b = label > 1 ? x : 0; }";
    const files = { "in.png": png("grey", 6, [[9, 9, 50, 100, 200, 255]]), "labels.png": DEEP };
    const { read } = await run(source, "x=in.png label=labels.png a=a.webp b=b.png", files);
    expect(await greysOf(read("a.webp"))).toEqual([0, 0, 50, 100, 200, 255]);
    const { values } = await readImage(read("b.png"));
    expect([values, read("b.png")[24]]).toEqual([[0, 0, 50, 100, 200, 255], 8]);
  });

  test("an int16 .npy file keeps its values in an image", async () => {
    const from = async (name, ...values) =>
      (await run(copy("int"), `x=in.npy r=${name}`, { "in.npy": npy("<i2", [1, 2], Int16Array.from(values)) })).read(
        name,
      );
    expect(await greysOf(await from("a.webp", 45, 200))).toEqual([45, 200]);
    expect((await readImage(await from("a.png", 45, 3376))).values).toEqual([45, 3376]);
    expect(readTiff(await from("a.tif", -1, 3376))).toEqual(Int32Array.of(-1, 3376));
  });

  test.each([
    ["<f4", MEASURED.float32, "float"],
    ["<i4", MEASURED.int32, "int"],
  ])("a .npy file of %s keeps its values in a TIFF", async (descr, values, type) => {
    const { read } = await run(copy(type), "x=in.npy r=a.tif", { "in.npy": npy(descr, [1, 6], values) });
    expect(readTiff(read("a.tif"))).toEqual(values);
  });

  test("an int sees the samples themselves", async () => {
    const { read } = await run(copy("int"), "x=in.png r=out.npy", { "in.png": DEEP });
    expect(readNpy(read("out.npy")).values).toEqual(LABELS);
  });

  test("a TIFF of measurements keeps its values, or is refused", async () => {
    const files = { "in.tif": tiff(MEASURED.float32) };
    expect(readTiff((await run(copy(), "x=in.tif r=out.tif", files)).read("out.tif"))).toEqual(MEASURED.float32);
    const said = await fails("run k.br x=in.tif r=out.npy --backend cpu", { "k.br": copy("int"), ...files });
    expect(said).toMatch(/-1.5, at index 0, is not a whole number/);
  });

  test("--depth sets the depth, and a clipped integer names it", async () => {
    const files = { "in.npy": npy("<i4", [1, 6], Int32Array.from(LABELS)) };
    expect((await run(copy("int"), "x=in.npy r=a.png", files)).stdout).toContain("clipped; --depth 16 holds more)");
    const { read } = await run(copy("int"), "x=in.npy r=a.png --depth 16", files);
    expect((await readImage(read("a.png"))).values).toEqual(LABELS);
  });

  test.each([
    ["<u2", Uint16Array.of(0, 1, 3376, 65_535), "int"],
    ["<i2", Int16Array.of(-32_768, -1, 3376, 32_767), "int"],
    ["|b1", Uint8Array.of(0, 1, 1, 0), "bool"],
  ])("a .npy file of %s from Python 2, whose shape is (2L, 2L), keeps its values", async (descr, values, type) => {
    const { read } = await run(copy(type), "x=in.npy r=out.npy", { "in.npy": npy(descr, ["2L", "2L"], values) });
    expect(readNpy(read("out.npy"))).toMatchObject({ shape: [2, 2], values: [...values] });
  });

  test("a bool is black and white", async () => {
    const { read } = await run(copy("bool"), "x=in.png r=out.png", { "in.png": png("grey", 2, [[0, 255]]) });
    expect((await readImage(read("out.png"))).values).toEqual([0, 255]);
  });
});
