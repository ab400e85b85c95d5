// What a long run does to the memory of a whole process, which the driver's share is most of.
// @module-tag slow
import { expect, test } from "vitest";
import { runModule } from "../support/process.ts";

/** Runs `step` for `i` up to `steps`. Gives the megabytes after a quarter of them and at the end, and what `check` gives. */
async function measure(setUp, step, steps, check, env = {}) {
  const program = `
    import { createDevice } from "brooklet";
    const gpu = await createDevice({ backend: "webgl2" });
    const megabytes = () => process.memoryUsage.rss() / 2 ** 20;
    ${setUp}
    let early;
    for (let i = 1; i <= ${steps}; i++) {
      ${step};
      if (i === ${steps / 4}) early = megabytes();
    }
    const { downloadedBytes, compiles } = gpu.stats();
    console.log(JSON.stringify({ early, late: megabytes(), downloadedBytes, compiles, value: ${check} }));`;
  const { stdout, stderr } = await runModule(program, { env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a stencil that never yields is flat, with no transfer", async () => {
  const { early, late, ...rest } = await measure(
    `const heat = (s) => s.roll(1, 0).add(s.roll(-1, 0)).add(s.roll(1, 1)).add(s.roll(-1, 1)).mul(0.25);
     let s = gpu.ones([512, 512]);`,
    "s = heat(s)",
    4000,
    "s.readSync()[0]",
  );
  expect(rest).toMatchObject({ downloadedBytes: 0, value: 1 });
  expect(late - early).toBeLessThan(150);
});

test("small calls with no wait are flat", async () => {
  const { early, late, value } = await measure(
    `const { step } = gpu.compile("kernel void step(float x<>, out float r<>) { r = x + 1; }");
     const x = gpu.zeros([64]);`,
    "step(x, x)",
    100_000,
    "x.readSync()[0]",
  );
  expect(value).toBe(100_000);
  expect(late - early).toBeLessThan(100);
});

const KERNEL = `const x = gpu.zeros([64]);
  const adding = (i) => gpu.compile("kernel void k(float x<>, out float r<>) { r = x + " + i + "; }").k;`;

test("kernels that are compiled and dropped stay below 600 MB", async () => {
  // A shader from Mesa's disk cache takes less memory than a new one. With every allocation filled, memory reaches in
  // hundreds of kernels the level that otherwise takes thousands.
  const env = { MESA_SHADER_CACHE_DISABLE: "true", MALLOC_PERTURB_: "1" };
  const { late, value } = await measure(KERNEL, "adding(i)(x, x)", 600, "x.readSync()[0]", env);
  expect(value).toBe((600 * 601) / 2);
  expect(late).toBeLessThan(600);
});

test("more kernels than the cache first holds are soon all kept, if they are all in use", async () => {
  const { compiles, value } = await measure(
    `${KERNEL} const all = Array.from({ length: 120 }, (_, i) => adding(i));`,
    "for (const k of all) k(x, x)",
    8,
    "x.readSync()[0]",
  );
  expect(value).toBe((8 * 119 * 120) / 2);
  expect(compiles).toBeLessThanOrEqual(2 * 120);
});
