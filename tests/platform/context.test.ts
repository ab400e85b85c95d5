// createDevice({ context }) on a headless-gl context that its owner also draws with.
import { createDevice } from "brooklet";
import { afterEach, describe, expect, test } from "vitest";
import { createHeadlessContext } from "../../src/platform/headless/context.ts";
import { range, same } from "../support/check.ts";
import { exchangesTextures, keepsErrors, lacking, SHARED, share, spoil } from "./hostile.ts";

let gl;
afterEach(() => gl.getExtension("STACKGL_destroy_context").destroy());

const bytes = Uint8Array.from(range(4 * 7 * 5));
const picture = { source: { width: 7, height: 5, data: bytes }, bytes };

describe.each(Object.entries(SHARED))("%s", (_, [version, limits, hidden]) => {
  const open = () => (gl = lacking(createHeadlessContext(version), hidden));

  test("a fresh context gives right results, and is left as it was found", () => share(open(), limits, picture));

  test("so is one with hostile state", () => {
    spoil(open());
    return share(gl, limits, picture);
  });

  test("textures go both ways, and outlive the device", () => exchangesTextures(open(), limits));
});

test.each([1, 2])("WebGL%i keeps its pending errors", (version) => {
  gl = createHeadlessContext(version);
  return keepsErrors(gl);
});

test("the owner's picture and context outlive the device", async () => {
  gl = createHeadlessContext(2);
  gl.clearColor(1, 0, 1, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  const gpu = await createDevice({ context: gl });
  expect(await gpu.stream([1, 2, 3]).sum().item()).toBe(6);
  gpu.dispose();
  const pixel = new Uint8Array(4);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  same(pixel, [255, 0, 255, 255]);
});
