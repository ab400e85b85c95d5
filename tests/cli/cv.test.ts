// @module-tag slow
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createDevice } from "brooklet";
import { IMREAD_GRAYSCALE, IMREAD_UNCHANGED, imread, imwrite } from "brooklet/cv";
import sharp from "sharp";
import { expect, test } from "vitest";
import { oracle, photo } from "../support/oracle.ts";
import { CLI, execute, scratchFolders } from "../support/process.ts";
import { fails, succeeds } from "./command.ts";

const folderWith = scratchFolders();
const COFFEE = readFileSync("demos/edges/coffee.png");
const pngOf = (bytes, channels) =>
  sharp(Uint8Array.from(bytes), { raw: { width: bytes.length / channels, height: 1, channels } })
    .png()
    .toBuffer();

test("a chain gives OpenCV's measures for each file, and goes on past one that cannot be read", async () => {
  const expected = await oracle(await photo(), (cv, src, dst) => {
    cv.cvtColor(src, dst, cv.COLOR_RGB2GRAY);
    return { threshold: cv.threshold(dst, dst, 0, 255, cv.THRESH_OTSU), countNonZero: cv.countNonZero(dst) };
  });
  const cwd = folderWith({ "bad.png": "not a picture", "Café 1.PNG": COFFEE });
  const steps = ["cvtColor:COLOR_RGB2GRAY", "threshold:0,255,THRESH_BINARY+THRESH_OTSU", "countNonZero"];
  const args = [CLI, "cv", ...steps, "-i", "bad.png", "none.png", "Café 1.PNG", "-o", "out/new", "--json"];
  const { status, stdout, stderr } = await execute(process.execPath, args, { cwd });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: cannot read bad.png: .*\nerror: cannot read none.png: no such file.*\n$/);
  expect(JSON.parse(stdout.trim().split("\n")[2])).toEqual({ file: "Café 1.PNG", ...expected.retval });
  expect(readdirSync(join(cwd, "out/new"))).toEqual(["Café 1.PNG"]);
  const written = await sharp(join(cwd, "out/new/Café 1.PNG")).toColourspace("b-w").raw().toBuffer();
  expect(written.equals(expected.data)).toBe(true);
});

test("steps take sizes, kernels and lists, and a repeated measure is numbered", async () => {
  const files = { "a.png": await pngOf([0, 0, 0, 9, 9, 9, 0, 0, 0, 0, 0, 0], 3) };
  const line =
    "cv inRange:[1,1,1],[9,9,9] countNonZero dilate:MORPH_RECT:3x1 countNonZero resize:2x1 filter2D:-1,[[0.5]] calcHist:[0],null,[2],[0,200]";
  expect((await succeeds(`${line} -i a.png --backend cpu`, files)).stdout).toBe(
    "a.png: countNonZero=1 countNonZero#2=3 calcHist=[1,1]\n",
  );
});

test("a border, a distance transform and a CLAHE are steps", async () => {
  const files = { "a.png": await pngOf(Array(9).fill(9), 1) };
  const line =
    "cv cvtColor:COLOR_RGB2GRAY createCLAHE:0,1x1 minMaxLoc copyMakeBorder:1,1,1,1,BORDER_CONSTANT distanceTransform:DIST_L1,3 calcHist:[0],null,[2],[0,2]";
  const { stdout } = await succeeds(`${line} -i a.png --backend cpu`, files);
  expect(stdout).toContain('"minVal":255');
  expect(stdout).toContain("calcHist=[24,9]");
});

test("a bare size in the place of a structuring element is a rectangle", async () => {
  const files = { "a.png": await pngOf([0, 0, 0, 0, 9, 0, 0, 0, 0], 1) };
  const line = "cv cvtColor:COLOR_RGB2GRAY dilate:5x1 countNonZero morphologyEx:MORPH_ERODE,3x1 countNonZero";
  expect((await succeeds(`${line} -i a.png --backend cpu`, files)).stdout).toBe(
    "a.png: countNonZero=5 countNonZero#2=3\n",
  );
});

test("a bad step is refused at once, and no input is overwritten", async () => {
  const files = { "a.png": COFFEE };
  expect(await fails("cv sharpen -i a.png", files)).toMatch(/no step 'sharpen'/);
  expect(await fails("cv blur:3x3,CENTRE -i a.png", files)).toMatch(/'CENTRE' is not a number/);
  expect(await fails("cv medianBlur:4 -i a.png --backend cpu", files)).toMatch(
    /a.png: medianBlur: 'ksize' must be odd/,
  );
  expect(await fails("cv flip:0 -i a.png -o .", files)).toMatch(/it is also an input/);
  const cwd = folderWith(files);
  symlinkSync(".", join(cwd, "here"));
  expect((await execute(process.execPath, [CLI, "cv", "flip:0", "-i", "a.png", "-o", "here"], { cwd })).stderr).toMatch(
    /also an input/,
  );
});

test("imread and imwrite keep RGB order, grey and alpha", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  const folder = folderWith({ "in.png": await pngOf([255, 0, 0, 128, 1, 2, 3, 255], 4) });
  const read = async (name, flags) => {
    const image = await imread(gpu, join(folder, name), flags);
    return [image.shape, [...image.readSync()]];
  };
  expect(await read("in.png")).toEqual([
    [1, 2, 3],
    [255, 0, 0, 1, 2, 3],
  ]);
  expect(await read("in.png", IMREAD_GRAYSCALE)).toEqual([
    [1, 2],
    [76, 2],
  ]);
  await imwrite(join(folder, "copy.WEBP"), await imread(gpu, join(folder, "in.png"), IMREAD_UNCHANGED));
  expect(await read("copy.WEBP", IMREAD_UNCHANGED)).toEqual([
    [1, 2, 4],
    [255, 0, 0, 128, 1, 2, 3, 255],
  ]);
  await imwrite(join(folder, "grey.png"), gpu.stream([[-4, 7.6, 300]]));
  expect(await read("grey.png", IMREAD_UNCHANGED)).toEqual([
    [1, 3],
    [0, 8, 255],
  ]);
  await expect(imwrite(join(folder, "a.bmp"), gpu.ones([1, 1]))).rejects.toThrow(/must end in one of/);
});
