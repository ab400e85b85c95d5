import { createDevice, LimitError } from "brooklet";
import { expect, test } from "vitest";
import { range, same } from "./support/check.ts";
import { contextPrototypes, intercept } from "./support/weaken.ts";

const prototypes = await contextPrototypes(createDevice);
let drops = () => false;
let lastBottom = 0;
intercept(prototypes, "viewport", (original, _, bottom, columns) => {
  // The one texel above a small texture is no band.
  lastBottom = columns > 1 ? bottom : 0;
  original();
});
intercept(prototypes, "drawArrays", (original) => drops() || original());

const SOURCE = `
  kernel void heavy(float n, float stop, float x<>, out float r<>, out int count<>, out fixed shade<>) {
    for (float i = 0; i < n; i++) { if (i == stop) break; r += x; count++; shade = 1; }
  }`;
const x = range(40_000, (i) => i % 7);

test.each([
  { backend: "webgl2" },
  { backend: "webgl2", limits: { maxDrawBuffers: 1 } },
  { backend: "webgl1" },
  { backend: "webgl1", limits: { floatTextures: false, maxDrawBuffers: 1 } },
])("a band that the driver drops is an error at the read, on %j", async (options) => {
  using gpu = await createDevice(options);
  const { heavy } = gpu.compile(SOURCE);
  // Only a later band of a draw starts above the first row.
  let bands = 0;
  const dropping = (victim) => {
    bands = 0;
    drops = () => lastBottom > 0 && bands++ === victim;
    const outputs = heavy(1e6, 3, x);
    drops = () => false;
    return outputs;
  };
  same(
    dropping(-1)[0],
    x.map((value) => 3 * value),
  );
  for (const victim of [0, bands >> 1, bands - 1]) {
    for (const output of dropping(victim)) {
      await expect(output.read()).rejects.toThrow(LimitError);
      expect(() => output.astype("float32").readSync()).toThrow(/dropped part of a kernel's work/);
    }
  }
  same(
    dropping(-1)[1],
    x.map(() => 3),
  );
});

test("a dropped band of a mask is an error too", async () => {
  using gpu = await createDevice({ backend: "webgl2" });
  const { heavy } = gpu.compile(`kernel void heavy(float n, float x<>, out bool r<>) {
    for (float i = 0; i < n && i != x; i++) r = !r;
  }`);
  let bands = 0;
  drops = () => lastBottom > 0 && bands++ === 0;
  const mask = heavy(1e6, x);
  drops = () => false;
  await expect(mask.read()).rejects.toThrow(/dropped part of a kernel's work/);
});
