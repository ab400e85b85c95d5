// No function ignores a surplus argument. How many each takes is read from its declaration in the reference.
import { readFileSync } from "node:fs";
import { createDevice, Stream, t } from "brooklet";
import { magnitude } from "brooklet/signal";
import { parseAst } from "vite";
import { expect, test } from "vitest";

const SURPLUS = /takes (at most|no|one|two|\d)|needs \d to 3/;
/** These have a type that spells out their parameters. */
const DECLARED_APART = {
  erode: 6,
  dilate: 6,
  morphologyEx: 7,
  warpAffine: 6,
  warpPerspective: 6,
  ORB: 9,
  ORB_create: 9,
  BFMatcher: 2,
};
const CLASSES = ["ORB", "BFMatcher"];
/** Exports that are marked internal, and so are in no reference. */
const FOR_THE_BENCHMARK = ["blurShader", "handWrittenSum", "compare", "pullOn", "rawGl"];

function aritiesOf(entry) {
  const [, code] = /```ts\n(.*?)```/s.exec(readFileSync(`docs/reference/${entry}.md`, "utf8"));
  const arities = {};
  for (const { type, id, params } of parseAst(code, { lang: "dts" }).body)
    if (type === "TSDeclareFunction") arities[id.name] = Math.max(arities[id.name] ?? 0, params.length);
  return { ...arities, ...DECLARED_APART };
}

test.each(["algorithms", "linalg", "signal", "graph", "cv", "io", "benchmark", "parallel", "cluster"])(
  "each function of %s takes just the arguments that it declares",
  async (entry) => {
    const arities = aritiesOf(entry);
    for (const [name, value] of Object.entries(await import(/* @vite-ignore */ `brooklet/${entry}`))) {
      if (typeof value !== "function" || name.endsWith("Error") || FOR_THE_BENCHMARK.includes(name)) continue;
      // It takes any number of operands, and checks their count against its subscripts.
      if (name === "einsum") continue;
      const args = Array(arities[name] + 1).fill(1);
      const call = async () => (CLASSES.includes(name) ? new value(...args) : value(...args));
      await expect(call, name).rejects.toThrow(`${name}() takes at most ${arities[name]} argument`);
    }
  },
);

test("a function of one argument can be given to map", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  expect(await [gpu.stream([3, 4])].map(magnitude)[0].item()).toBe(5);
});

test("each method of a device, a stream and a kernel refuses a surplus argument", async () => {
  await expect(createDevice({}, 1)).rejects.toThrow(SURPLUS);
  using gpu = await createDevice({ backend: "cpu" });
  const x = gpu.ones([1], "int32");
  const kernel = gpu.traceReduce((a, b) => a.add(b));
  const internal = ["constructor", "textureOf", "runtimeOn", "kernelOf", "check", "overlaps", "writing", "valueOf"];
  for (const [owner, methods] of [
    [gpu, Object.getPrototypeOf(gpu)],
    [x, Stream.prototype],
    [kernel, kernel],
  ]) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
      if (typeof value !== "function" || internal.includes(name) || ["prepare", "toJSON"].includes(name)) continue;
      expect(() => owner[name](1, 1, 1, 1, 1), name).toThrow(name.startsWith("trace") ? /needs a function/ : SURPLUS);
    }
  }
  await expect(kernel.prepare(x, 1, 1, 1, 1)).rejects.toThrow(SURPLUS);
  expect(() => x.sum(0, true, 1)).toThrow(SURPLUS);
  expect(() => gpu.ones([1], "int32", 1)).toThrow(SURPLUS);
  expect(() => x.pad(1, "edge", 7)).toThrow(/value only in the mode "constant"/);
  expect(x.sum(0, true, undefined).shape).toEqual([1]);
  for (const surplus of [(a) => t.select(a.gt(0), 1, 2, 3), (a) => t.var(a, 1), () => t.position(0).x])
    expect(() => gpu.trace(surplus)(x)).toThrow(SURPLUS);
});
