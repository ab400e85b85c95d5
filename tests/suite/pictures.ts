// What needs no page. tests/platform/page.test.ts has real images and canvases.
import { ArgumentError, BackendError, DisposedError, LimitError, ShapeError } from "brooklet";
import { assert } from "chai";
import { close, failure, range, same, seeded, sizeOf } from "../support/check.ts";
import { group } from "../support/harness.ts";
import { canvasFor, expectedImage, expectedShow, requireShown } from "../support/pictures.ts";

const test = group("pictures");

test("image() gives the bytes of an ImageData, or floats, in 1 to 4 channels", ["smoke"], (gpu) => {
  const random = seeded(1);
  const [width, height] = [131, 67];
  // The first 256 pixels are the greys.
  const data = Uint8ClampedArray.from(range(4 * width * height, (i) => (i < 1024 ? i >> 2 : random.int(0, 255))));
  for (const channels of [1, 2, 3, 4]) {
    const [bytes, floats] = ["uint8", "float32"].map((dtype) =>
      gpu.image({ width, height, data }, { dtype, channels }),
    );
    assert.deepEqual(bytes.shape, channels > 1 ? [height, width, channels] : [height, width]);
    const levels = expectedImage(data, channels);
    same(bytes, levels.map(Math.round));
    const units = levels.map((level) => Math.fround(level / 255));
    const exact = channels > 2 ? units.length : 256 * channels;
    same(floats.readSync().subarray(0, exact), units.slice(0, exact));
    close(floats, units, 3e-7);
  }
});

test("bytes for a float parameter get an error that names image()'s dtype", async (gpu) => {
  const { copy } = gpu.compile("kernel void copy(float4 a<>, out float4 r<>) { r = a; }");
  const pixels = gpu.image({ width: 1, height: 1, data: new Uint8ClampedArray(4) });
  await failure(() => copy(pixels), ArgumentError, /gpu\.image\(source, \{ dtype: "float32" \}\)/);
});

test("show() draws grey, RGB and RGBA, top row first and clamped", (gpu) => {
  const random = seeded(2);
  const odd = [Number.NaN, Infinity, -Infinity];
  const kinds = [
    [[5, 7], Float32Array, (i) => odd[i] ?? (random.int(-99, 399) + 0.25) / 255],
    [[3, 1, 1], Int32Array, (i) => [-5, 100, 300][i]],
    [[90, 150, 3], Float32Array, () => (random.int(-99, 399) - 0.25) / 255],
    [[2, 3], Float64Array, () => random.int(0, 255) / 255],
    [[33, 20, 4], Uint8Array, () => random.int(0, 255)],
  ];
  const shown = kinds.map(([shape, Type, make]) => {
    const [values, canvas] = [Type.from(range(sizeOf(shape), make)), canvasFor()];
    gpu.show(gpu.stream(values, shape), canvas);
    return [canvas, shape, expectedShow(values, shape[2] ?? 1)];
  });
  for (const each of shown) requireShown(...each);
});

test("a stream comes back from its texture, which changes only by update()", ["core"], async (gpu) => {
  if (gpu.backend === "cpu") return failure(() => gpu.zeros([4]).texture(), BackendError, /no textures/);
  const random = seeded(3);
  const types = [Uint8Array, Float32Array, Int32Array, Uint32Array];
  const shapes = [
    [[1001, 3], 37, 28],
    [[20, 30], 30, 20],
    [[7], 1, 7],
    [[9, 5, 2], 5, 9],
  ];
  for (const [i, Type] of types.entries()) {
    const [shape, width, height] = shapes[i];
    const [first, second] = range(2, () => Type.from(range(sizeOf(shape), () => (random() - 0.5) * 2 ** 32)));
    const stream = gpu.stream(first, shape);
    if (i > 0 && (i > 1 ? gpu.backend === "webgl1" : !gpu.info.limits.floatTextures)) {
      await failure(() => stream.texture(), LimitError, new RegExp(`no textures of ${stream.dtype}`));
      continue;
    }
    const copy = stream.texture(i % 2 ? {} : { width });
    assert.deepEqual([copy.width, copy.height], [width, height]);
    stream.write(second);
    same(gpu.fromTexture(copy), first);
    copy.update();
    assert.deepEqual(gpu.fromTexture(copy).shape, shape);
    same(gpu.fromTexture(copy), second);
    await failure(() => copy.update(gpu.zeros([2], stream.dtype)), ShapeError, /update\(\) is given \w+ \[2\]/);
    copy.dispose();
    await failure(() => copy.update(), DisposedError, /texture/);
    await failure(() => gpu.fromTexture(copy), ArgumentError, /live 2D texture/);
  }
});

test("a kernel that did not end is not shown", async (_, open) => {
  const gpu = await open({ maxIterations: 20_000 });
  const { endless } = gpu.compile("kernel void endless(float x<>, out float r<>) { while (x < 1) r += 1; }");
  await failure(() => gpu.show(endless(gpu.zeros([2, 2])), canvasFor()), LimitError, /loop/);
  gpu.dispose();
});

test("bad arguments are named, and leak nothing", async (gpu) => {
  const [grid, line] = [gpu.zeros([2, 2, 2], "uint8"), gpu.zeros([2 ** 15], "uint8")];
  const pixel = { width: 1, height: 1, data: new Uint8ClampedArray(4) };
  const { liveBytes } = gpu.stats();
  await failure(() => gpu.image("a.png"), ArgumentError, /needs an image, .* "a.png"/);
  await failure(() => gpu.image(), ArgumentError, /is given undefined/);
  await failure(() => gpu.image({ ...pixel, width: 2 }), ArgumentError, /width × height × 4/);
  await failure(() => gpu.image(pixel, { channels: 5 }), ArgumentError, /'channels'/);
  await failure(() => gpu.image(pixel, { dtype: "int32" }), ArgumentError, /'dtype'/);
  await failure(() => gpu.show(grid, canvasFor()), ShapeError, /not \[2, 2, 2\]/);
  await failure(() => gpu.show([[1]], canvasFor()), ArgumentError, /needs a stream/);
  await failure(() => gpu.show(grid.reshape([2, 4])), ArgumentError, /needs a canvas/);
  await failure(() => grid.texture({ width: 0 }), ArgumentError, /'width'/);
  await failure(() => gpu.fromTexture({ texture: {}, width: 1, height: 1 }), ArgumentError, /WebGLTexture/);
  if (gpu.backend !== "cpu") await failure(() => line.texture({ width: 1 }), LimitError, /maxTextureSize/);
  assert.isAtMost(gpu.stats().liveBytes, liveBytes);
});
