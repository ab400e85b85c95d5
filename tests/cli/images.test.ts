// @module-tag slow
import { readFileSync } from "node:fs";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { clamp, close, range, same } from "../support/check.ts";
import { copy, succeeds } from "./command.ts";
import { npy, png, readImage, readNpy, uint32 } from "./formats.ts";

const RGB = [255, 0, 0, 0, 255, 0, 0, 0, 255, 10, 100, 200];
const RGBA = [200, 100, 50, 255, 200, 100, 50, 128, 201, 99, 51, 1, 7, 8, 9, 0];
const halves = (values) => [values.slice(0, values.length / 2), values.slice(values.length / 2)];
const over = (full, values) => values.map((value) => value / full);

/** What a parameter of this type sees of an image. */
async function seen(type, bytes, name = "in.png") {
  const { read } = await succeeds(`run k.br x=${name} r=out.npy --backend cpu`, { "k.br": copy(type), [name]: bytes });
  return readNpy(read("out.npy"));
}

describe.concurrent("an image goes in", () => {
  const deep = { depth: 16 };
  const palette = { chunks: { PLTE: [1, 2, 3, 40, 50, 60], tRNS: [255, 70] } };
  test.each([
    ["grey as grey", "float", png("grey", 2, [[0, 77]]), [1, 2], over(255, [0, 77])],
    ["grey as RGBA", "float4", png("grey", 1, [[77]]), [1, 1, 4], over(255, [77, 77, 77, 255])],
    ["grey and alpha", "float2", png("greyAlpha", 1, [[77, 9]]), [1, 1, 2], over(255, [77, 9])],
    ["RGB as Rec. 601 grey", "float", png("rgb", 2, halves(RGB)), [2, 2], [0.299, 0.587, 0.114, 84.49 / 255]],
    ["RGBA as RGB", "float3", png("rgba", 1, [[200, 100, 50, 3]]), [1, 1, 3], over(255, [200, 100, 50])],
    ["a palette", "float4", png("palette", 2, [[1, 0]], palette), [1, 2, 4], over(255, [40, 50, 60, 70, 1, 2, 3, 255])],
    ["16-bit grey", "float", png("grey", 3, [[1, 30001, 65535]], deep), [1, 3], over(65535, [1, 30001, 65535])],
    ["16-bit RGB", "float4", png("rgb", 1, [[1, 258, 40000]], deep), [1, 1, 4], over(65535, [1, 258, 40000, 65535])],
    ["as doubles", "double", png("grey", 2, [[0, 77]]), [1, 2], over(255, [0, 77])],
    ["as bytes for an int", "int3", png("rgb", 2, halves(RGB)), [2, 2, 3], RGB],
  ])("%s", async (_, type, bytes, shape, values) => {
    const result = await seen(type, bytes);
    expect(result.shape).toEqual(shape);
    close(result.values, values, 2 ** -24);
  });

  test("as lossless WebP", async () => {
    const bytes = await sharp(png("rgb", 2, halves(RGB)))
      .webp({ lossless: true })
      .toBuffer();
    close((await seen("float3", bytes, "in.webp")).values, over(255, RGB), 2 ** -24);
  });

  // The stored picture is two rows of three flat 8 × 8 blocks, which JPEG keeps exactly.
  test.each([
    [6, [120, 0, 160, 40, 200, 80]],
    [5, [0, 120, 40, 160, 80, 200]],
  ])("as a JPEG with EXIF orientation %i, upright", async (orientation, upright) => {
    const rows = range(16, (y) => range(24, (x) => 40 * (3 * (y >> 3) + (x >> 3))));
    const bytes = await sharp(png("grey", 24, rows))
      .withMetadata({ orientation })
      .jpeg({ quality: 100 })
      .toBuffer();
    const { shape, values } = await seen("int", bytes, "IMG_0001.JPG");
    expect(shape).toEqual([24, 16]);
    same(
      values,
      range(24 * 16, (i) => upright[2 * (i >> 7) + ((i >> 3) & 1)]),
    );
  });
});

describe.concurrent("an image comes out", () => {
  test.each([
    ["float4", "out.png", "png"],
    ["half4", "out.png", "png"],
    ["fixed4", "OUT.WEBP", "webp"],
  ])("with the bytes of a gamma-tagged, translucent PNG: %s to %s", async (type, name, format) => {
    const files = { "k.br": copy(type), "in.png": png("rgba", 2, halves(RGBA), { chunks: { gAMA: uint32(100_000) } }) };
    const { read } = await succeeds(`run k.br x=in.png r=${name} --backend webgl2`, files);
    expect(await readImage(read(name))).toEqual({ format, shape: [2, 2, 4], values: RGBA });
  });

  test("as RGB, through a vector constant, under a name with spaces", async () => {
    const source = "kernel void k(float3 x<>, float3 tint, out float3 r<>) { r = x * tint; }";
    const files = { "k.br": source, "my café=1.PNG": png("rgb", 1, [[10, 100, 200]]) };
    const { read } = await succeeds(["run", "k.br", "x=my café=1.PNG", "tint=1,0.5,0", "r=a b.png"], files);
    expect(await readImage(read("a b.png"))).toEqual({ format: "png", shape: [1, 1, 3], values: [10, 50, 0] });
  });

  test("as grey and alpha", async () => {
    const files = { "k.br": copy("float2"), "in.png": png("greyAlpha", 2, [[77, 9, 1, 255]]) };
    const { read } = await succeeds("run k.br x=in.png r=out.png --backend cpu", files);
    expect(await readImage(read("out.png"))).toEqual({ format: "png", shape: [1, 2, 2], values: [77, 9, 1, 255] });
  });

  test("as JPEG, saying that alpha is lost", async () => {
    const source = "kernel void k(out float4 r<>) { r = float4(0.4, 0.4, 0.4, 0.5); }";
    const { read, stdout } = await succeeds("run k.br r=out.jpeg --shape 1,2 --backend cpu", { "k.br": source });
    expect(await readImage(read("out.jpeg"))).toEqual({
      format: "jpeg",
      shape: [1, 2, 3],
      values: range(6, () => 102),
    });
    expect(stdout).toContain("wrote: out.jpeg [1, 2, 4] (alpha left out)");
  });

  test("as grey, saying what was clipped", async () => {
    const files = { "k.br": copy(), "in.npy": npy("<f4", [1, 4], Float32Array.of(-1, 0.2, 2, Number.NaN)) };
    const { read, stdout } = await succeeds("run k.br x=in.npy r=out.png --backend cpu", files);
    expect(await readImage(read("out.png"))).toEqual({ format: "png", shape: [1, 4, 1], values: [0, 51, 255, 0] });
    expect(stdout).toContain("(3 of 4 values clipped)");
  });
});

test("the command of `npm start` writes what a float64 Sobel filter gives", async () => {
  const paths = ["demos/edges/edges.br", "demos/edges/coffee.png"];
  const line = JSON.parse(readFileSync("package.json", "utf8")).scripts.start.split("node dist/cli/brooklet.js ")[1];
  const { stdout, read } = await succeeds(line, Object.fromEntries(paths.map((path) => [path, readFileSync(path)])));
  expect(stdout).toMatch(
    /^back end: webgl2\nrenderer: ANGLE \(.+\ntime: [\d.]+ ms.*\nwrote: edges.png \[400, 600\]\n$/,
  );

  const { values: rgb } = await readImage(readFileSync(paths[1]));
  const grey = (y, x) => {
    const at = 3 * (600 * clamp(y, 0, 399) + clamp(x, 0, 599));
    return (0.299 * rgb[at] + 0.587 * rgb[at + 1] + 0.114 * rgb[at + 2]) / 255;
  };
  const smooth = (at) => at(-1) + 2 * at(0) + at(1);
  const { shape, values } = await readImage(read("edges.png"));
  expect(shape).toEqual([400, 600, 1]);
  const wrong = range(400 * 600).filter((i) => {
    const [y, x] = [Math.floor(i / 600), i % 600];
    const across = smooth((d) => grey(y + d, x + 1) - grey(y + d, x - 1));
    const strength = Math.hypot(
      across,
      smooth((d) => grey(y + 1, x + d) - grey(y - 1, x + d)),
    );
    // Float32 sums of a dozen values below 1 are good to 1e-5, which may tip the threshold or the rounding.
    const level = (s) => (s < 0.2 ? 0 : Math.round(255 * Math.min(s, 1)));
    return values[i] < level(strength - 1e-5) || values[i] > level(strength + 1e-5);
  });
  expect(wrong).toEqual([]);
});
