// Each test first shows the fault on the raw context, so that it fails once a repair is no longer needed.
import { createDevice } from "brooklet";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createHeadlessContext, loadAngle } from "../../src/platform/headless/context.ts";
import { repair } from "../../src/platform/headless/repairs.ts";

let raw;
let gl;
beforeEach(() => {
  raw = createHeadlessContext(2);
  gl = repair(raw, loadAngle());
});
afterEach(() => raw.getExtension("STACKGL_destroy_context").destroy());

/** Attaches a new texture of one texel, and leaves it bound. */
function attach(format, point = 0) {
  const texture = raw.createTexture();
  raw.bindTexture(raw.TEXTURE_2D, texture);
  raw.texStorage2D(raw.TEXTURE_2D, 1, format, 1, 1);
  if (!raw.getParameter(raw.FRAMEBUFFER_BINDING)) raw.bindFramebuffer(raw.FRAMEBUFFER, raw.createFramebuffer());
  raw.framebufferTexture2D(raw.FRAMEBUFFER, raw.COLOR_ATTACHMENT0 + point, raw.TEXTURE_2D, texture, 0);
}

test.each([
  [Int32Array, "RGBA32I", "INT", [-1, 2, -(2 ** 31), 4]],
  [Uint32Array, "RGBA32UI", "UNSIGNED_INT", [1, 2, 2 ** 32 - 1, 4]],
])("integer uploads arrive: %o", (Type, format, type, values) => {
  attach(raw[format]);
  const roundTrip = (context) => {
    const [data, back] = [Type.of(9, ...values).subarray(1), new Type(4)];
    context.texSubImage2D(raw.TEXTURE_2D, 0, 0, 0, 1, 1, raw.RGBA_INTEGER, raw[type], data);
    raw.readPixels(0, 0, 1, 1, raw.RGBA_INTEGER, raw[type], back);
    return [...back];
  };
  expect(roundTrip(raw)).toEqual([0, 0, 0, 0]);
  expect(roundTrip(gl)).toEqual(values);
});

test("drawBuffers turns on a second output, in its own context", () => {
  for (const point of [0, 1]) attach(raw.RGBA8, point);
  const points = [raw.COLOR_ATTACHMENT0, raw.COLOR_ATTACHMENT0 + 1];
  raw.drawBuffers(points);
  expect(raw.getError()).toBe(raw.INVALID_OPERATION);
  const other = createHeadlessContext(2);
  gl.drawBuffers(points);
  expect([raw.getError(), raw.getParameter(raw.DRAW_BUFFER1)]).toEqual([raw.NO_ERROR, points[1]]);
  other.getExtension("STACKGL_destroy_context").destroy();
});

test("the renderer is the real one", () => {
  expect(raw.getParameter(raw.RENDERER)).toBe("ANGLE");
  expect(gl.getParameter(gl.RENDERER)).toMatch(/^ANGLE \(.+\)$/);
});

test("floats blend", async () => {
  expect(raw.getExtension("EXT_float_blend")).toBeNull();
  // A device finds its limits by drawing.
  using gpu = await createDevice({ context: raw });
  expect(gpu.info.limits.floatBlend).toBe(true);
});

test("the bound vertex array is an object that can be bound again", () => {
  expect(gl.getParameter(gl.VERTEX_ARRAY_BINDING)).toBeNull();
  const array = raw.createVertexArray();
  raw.bindVertexArray(array);
  expect(raw.getParameter(raw.VERTEX_ARRAY_BINDING)).toBeTypeOf("number");
  expect(gl.getParameter(gl.VERTEX_ARRAY_BINDING) === array).toBe(true);
});

test("without the direct calls, it claims only what the wrapper can do", () => {
  const bare = repair(raw, undefined);
  expect(raw.getParameter(raw.MAX_DRAW_BUFFERS)).toBeGreaterThanOrEqual(4);
  expect(bare.getParameter(raw.MAX_DRAW_BUFFERS)).toBe(1);
  expect(bare.getExtension("EXT_float_blend")).toBeNull();
  expect(bare.getParameter(raw.RENDERER)).toBe("ANGLE");
});

test("deleting a bound array texture raises no error, and leaves other units alone", () => {
  const outcome = (context) => {
    const [doomed, kept] = [0, 1].map((unit) => {
      const texture = raw.createTexture();
      raw.activeTexture(raw.TEXTURE0 + unit);
      raw.bindTexture(raw.TEXTURE_2D_ARRAY, texture);
      return texture;
    });
    context.deleteTexture(doomed);
    return [raw.getError(), gl.getParameter(raw.TEXTURE_BINDING_2D_ARRAY) === kept];
  };
  expect(outcome(gl)).toEqual([raw.NO_ERROR, true]);
  expect(outcome(raw)).toEqual([raw.INVALID_ENUM, false]);
});
