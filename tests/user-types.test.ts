// What a user's TypeScript says of the package, under `noUncheckedIndexedAccess` and `exactOptionalPropertyTypes`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createDevice, TYPED_ARRAYS } from "brooklet";
import { expect, test } from "vitest";
import { project } from "./brcc/project.ts";
import { ROOT, typeCheck } from "./support/process.ts";

const BODY = "(float x<>, out float r<>) { r = x; }";

/** Each has a kernel named `k`. */
const SOURCES = [
  `kernel void k${BODY}`,
  `kernel void\nk${BODY}`,
  `kernel\tvoid\tk\t${BODY}`,
  `kernel void\r\n  k\r\n  ${BODY}`,
  `void kernel k${BODY}`,
  `kernel void /* copies */ k${BODY}`,
  `kernel void/**/k${BODY}`,
  `// to avoid overflow\nkernel void k${BODY}`,
  `float one(void) { return 1; } kernel void k${BODY}`,
  `Attribute[GroupSize(64)] kernel void k${BODY}`,
  "void reduce k(float x<>, reduce float r<>) { r += x; }",
  `${Array.from({ length: 200 }, (_, i) => `kernel void k${i}${BODY}\n`).join("")} kernel void k${BODY}`,
];

test("kernels are defined, and results are on an ArrayBuffer", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  for (const source of SOURCES) expect(gpu.compile(source)).toHaveProperty("k");
  const main = `
    import { type ArrayOf, type BackendName, createDevice, type DType, type Stream, t } from "brooklet";
    import { histogram } from "brooklet/algorithms";
    import { findHomography } from "brooklet/cv";
    import { GPU, type Texture } from "brooklet/gpu.js";
    import { save } from "brooklet/io";
    import { createPool } from "brooklet/parallel";
    const gpu = await createDevice({ backend: undefined as BackendName | undefined });
    const pool = await createPool();
    const x = gpu.stream([1]);

    ${SOURCES.map((source) => JSON.stringify(source))
      .map((source) => `gpu.compile(${source}).k(x); pool.compile(${source}).k([1]);`)
      .join("\n")}
    declare const [size, name]: [number, string];
    gpu.compile(\`#define N \${size}\\nkernel void \${name}${BODY} kernel void k${BODY}\`).k(x);
    const [a, b] = gpu.compile("kernel void both(float x<>, out float a<>, out float b<>) {}").both(x);
    const [c, d] = gpu.trace([t.float], (x) => [x, x.add(1)])(x);
    a.add(b).add(c).add(d);
    // @ts-expect-error: the source has no such kernel
    gpu.compile("kernel void k${BODY}").other(x);

    declare const any: Stream;
    const bytes = gpu.zeros([1, 1, 4], "uint8");
    new Blob([await x.read(), x.readSync(), await any.read(), await a.read(), await save(null, x)]);
    new Blob([histogram(x, 2).edges, findHomography([], []).mask, await pool.compile("void k(").k([1])]);
    new ImageData(new Uint8ClampedArray((await bytes.read()).buffer), 1);
    new ImageData(await bytes.read(new Uint8ClampedArray(4)), 1);
    new ImageData(new GPU().createKernel(() => 1).getPixels(), 1);
    const rows = (new GPU().createKernel(() => 1)() as Texture).toArray();
    if (rows instanceof Float32Array) new Blob([rows]);
    new Blob([new GPU().createKernel(() => 1)() as Float32Array<ArrayBuffer>]);

    const shared = new Float32Array(new SharedArrayBuffer(4));
    x.write(shared);
    gpu.stream(shared).readSync(shared) satisfies Float32Array<SharedArrayBuffer>;
    // @ts-expect-error: it gives back the array that it is given
    new Blob([await x.read(shared)]);
    // @ts-expect-error: the wrong dtype
    x.read(new Uint8ClampedArray(1));
    const either = <D extends DType>(s: Stream<D>, into?: ArrayOf<D>): ArrayOf<D>[] => [s.readSync(), s.readSync(into)];
    either(x);`;
  expect(await typeCheck(project({ "main.ts": main }), "main.ts")).toBe("");
});

test("what is read from the CPU's shared memory is a copy that is not shared", async () => {
  using gpu = await createDevice({ backend: "cpu", threads: 2 });
  for (const dtype of Object.keys(TYPED_ARRAYS)) {
    const stream = gpu.ones([3], dtype);
    for (const { buffer, byteLength } of [await stream.read(), stream.readSync()]) {
      expect(buffer).toBeInstanceOf(ArrayBuffer);
      expect(buffer.byteLength).toBe(byteLength);
    }
  }
});

test("no public type gives a typed array an argument, which TypeScript before 5.7 refuses", () => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const entry of Object.keys(exports).filter((entry) => exports[entry]["brooklet-source"])) {
    const page = readFileSync(join(ROOT, `docs/reference/${entry.slice(2) || "brooklet"}.md`), "utf8");
    expect(page.replace(/\/\*.*?\*\//gs, "")).not.toMatch(/(\d|Clamped)Array</);
  }
});
