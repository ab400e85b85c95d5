// How Node gets its context. A process settles that once, so each case has its own.

import { readdirSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startXvfb } from "../support/firefox.js";
import { runModule, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

/** Draws two outputs on the device that `options` give, and prints what it finds. */
const program = (options = "{}", before = "") => `
  import { createDevice } from "brooklet";
  ${before}
  const environment = JSON.stringify(Object.entries(process.env).sort());
  const gpu = await createDevice(${options});
  const { k } = gpu.compile("kernel void k(int x<>, out int a<>, out float b<>) { a = x * 2; b = x / 2.0; }");
  const values = k([821892087, -3]).flatMap((stream) => [...stream.readSync()]);
  const isEnvironmentKept = environment === JSON.stringify(Object.entries(process.env).sort());
  console.log(JSON.stringify({ backend: gpu.backend, ...gpu.info, values, isEnvironmentKept }));`;

const VALUES = [1643784174, -6, Math.fround(821892087) / 2, -1.5];

async function draws(text, env) {
  const { status, stdout, stderr } = await runModule(text, { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ backend: "webgl2", values: VALUES, isEnvironmentKept: true });
  return report;
}

const WITHOUT_KOFFI = `
  const { createRequire } = await import("node:module");
  const require = createRequire(import.meta.url);
  require.cache[require.resolve("koffi")] = { loaded: true, get exports() { throw new Error("not installed"); } };`;

/** Loading gl ends a process of Deno, so here it does too. */
const posingAs = (runtime) => `
  process.versions.${runtime} = "2.0.0";
  const { createRequire } = await import("node:module");
  const require = createRequire(import.meta.url);
  require.cache[require.resolve("gl")] = { loaded: true, get exports() { process.exit(127); } };`;

describe.concurrent("with no display", () => {
  test("it draws through Vulkan, and leaves no temporary file", async () => {
    const TMPDIR = folderWith();
    expect((await draws(program(), { TMPDIR })).renderer).toMatch(/Vulkan/);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test("a dead DISPLAY does no harm", async () => {
    // A path names a socket file, here one that is not there.
    expect((await draws(program(), { DISPLAY: `${folderWith()}/none:0` })).renderer).toMatch(/Vulkan/);
  });

  test("nor does a missing temporary folder", async () => {
    expect((await draws(program(), { TMPDIR: `${folderWith()}/none` })).renderer).toMatch(/Vulkan/);
  });

  test.each([
    ["a driver", "", { VK_ICD_FILENAMES: "none.json" }, /mesa-vulkan-drivers/],
    ["koffi", WITHOUT_KOFFI, {}, /npm install .*koffi/],
    ["Node, in Deno,", posingAs("deno"), {}, /because Deno has no WebGL(?!.*npm).*backend: "cpu".*gpus: 0/],
    ["Node, in Bun,", posingAs("bun"), {}, /because Bun has no WebGL(?!.*npm).*backend: "cpu"/],
  ])("without %s it lands on the CPU, and warns once with the cure", async (_, before, env, cure) => {
    const { stdout, stderr } = await runModule(program("{}", `${before} await createDevice();`), { env });
    expect(JSON.parse(stdout)).toMatchObject({ backend: "cpu", values: VALUES });
    expect(stderr).toMatch(/^Brooklet is running on the CPU, because .*\n$/);
    expect(stderr).toMatch(cure);
  });
});

describe.concurrent("on Xvfb", () => {
  let stop;
  let DISPLAY;
  beforeAll(async () => {
    ({ DISPLAY, stop } = await startXvfb());
  });
  afterAll(() => stop());

  test("it draws through OpenGL", async () => {
    const { renderer, limits } = await draws(program(), { DISPLAY });
    expect(renderer).toMatch(/OpenGL/);
    expect(limits.maxDrawBuffers).toBeGreaterThanOrEqual(4);
  });

  test("without koffi it draws one output a pass", async () => {
    const { limits } = await draws(program("{}", WITHOUT_KOFFI), { DISPLAY });
    expect(limits).toMatchObject({ maxDrawBuffers: 1, floatBlend: false });
  });

  test("it takes a context that the program made with gl", async () => {
    const text = program(
      "{ context: createContext(4, 4, { createWebGL2Context: true }) }",
      `import createContext from "gl";`,
    );
    expect((await draws(text, { DISPLAY })).limits.maxDrawBuffers).toBeGreaterThanOrEqual(4);
  });
});

test("a worker thread gets a named error for WebGL, and can use the CPU", async () => {
  const work = `import("brooklet").then(async ({ createDevice }) => {
    await createDevice({ backend: "webgl2" }).catch((error) => console.log(String(error)));
    console.log(await (await createDevice({ backend: "cpu" })).stream([42]).item());
  })`;
  const { stdout } = await runModule(
    `import { Worker } from "node:worker_threads"; new Worker(${JSON.stringify(work)}, { eval: true });`,
  );
  expect(stdout).toMatch(/^BackendError: .*worker thread.*child process\n42\n$/);
});

test.each(["webgl2", "cpu"])(
  "a loop that never yields meets a LimitError only if it keeps its streams, on %s",
  async (backend) => {
    const { status, stdout, stderr } = await runModule(`
    import { createDevice } from "brooklet";
    // The default budget, a third of the memory, is under test, so the machine is made to look small.
    process.constrainedMemory = () => 600 * 2 ** 20;
    const gpu = await createDevice({ backend: "${backend}" });
    const { step } = gpu.compile("kernel void step(float x<>, out float r<>) { r = x + 1; }");
    let s = gpu.zeros([2 ** 20]);
    for (let i = 0; i < 200; i++) s = step(s);
    const all = [];
    try {
      for (let i = 0; i < 500; i++) all.push((s = step(s)));
    } catch (error) {
      console.error(String(error));
    }
    console.log(s.readSync()[0]);`);
    expect(stderr).toMatch(/^LimitError: .*dispose\(\).*scope\(\).*event loop.*\n$/);
    // Fifty streams of 4 MB fit.
    expect([status, stdout]).toEqual([0, "250\n"]);
  },
);

test.each(["webgl2", "cpu"])("`s = step(s)` that awaits a read stays within its budget on %s", async (backend) => {
  const result = await runModule(`
    import { createDevice } from "brooklet";
    // The loop makes three times this.
    const gpu = await createDevice({ backend: "${backend}", maxBytes: 400 * 2 ** 20 });
    const { step } = gpu.compile("kernel void step(float x<>, out float r<>) { r = x + 1; }");
    let s = gpu.zeros([2 ** 20]);
    let first;
    for (let i = 0; i < 150; i++) {
      s = step(step(s));
      first = await s.domain(0, 1).item();
    }
    console.log(first);`);
  expect(result).toEqual({ status: 0, stdout: "300\n", stderr: "" });
});

// In a process of its own, since nothing could interrupt the driver.
test("on WebGL1 the driver finishes compiling a branch that depends on a long hash of constants", async () => {
  const { stdout, stderr } = await runModule(`
    import { createDevice } from "brooklet";
    for (const backend of ["webgl1", "cpu"]) {
      const gpu = await createDevice({ backend });
      const { k } = gpu.compile("kernel void k(uint seed, uint n, out float r<>) { r = randomNormal(seed, n); }");
      console.log(k.over([1000])(2, 3).readSync()[999]);
    }`);
  const [drawn, expected] = stdout.split("\n").map(Number.parseFloat);
  expect(drawn, stderr).toBeCloseTo(expected, 5);
});
