import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { ArgumentError } from "brooklet";
import { CONFORMANCE_GROUPS, check, compare, conformance, PAIRS, rawGl } from "brooklet/benchmark";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openWith } from "../support/fast-math.ts";
import { CLI, execute, ROOT } from "../support/process.ts";
import { fails, succeeds } from "./command.ts";

const ONCE = { rounds: 1, leastMs: 0 };

let gpu;
let gl;
beforeAll(async () => {
  gpu = await openWith((source) => source);
  gl = createRequire(import.meta.url)("gl")(1, 1, { createWebGL2Context: true });
});
afterAll(() => gpu.dispose());

test("check gives JSON: the device, each function's error and each job's ratios", { tags: ["slow"] }, async () => {
  const report = JSON.parse((await succeeds("check --quick --json --profile desktop")).stdout);
  expect(report).toMatchObject({ backend: "webgl2", profile: "desktop", passes: true });
  expect(report.corrected).toContain("div");
  expect(report.conformance.map(({ name }) => name)).toEqual(CONFORMANCE_GROUPS.flatMap(({ functions }) => functions));
  expect(report.comparisons.map(({ name }) => name)).toEqual(Object.keys(PAIRS));
  for (const job of report.comparisons)
    for (const way of [job.default, job.fast]) expect(way.ratio, job.name).toBeCloseTo(way.ms / job.glsl.ms);
});

test("on the CPU back end it checks conformance alone, and bad options are refused", async () => {
  const { stdout } = await succeeds("check --backend cpu");
  expect(stdout).toMatch(
    /^cpu: .*say nothing of a real GPU.*\nprofile: \w+\ncorrected: .*checks pass.*Nothing was timed/s,
  );
  expect(await fails("check --profile laptop")).toMatch(/profile.*"desktop"/);
  await expect(check(gpu, { context: {} })).rejects.toThrow(/'context' must be a WebGL2 context/);
  await expect(check(gpu, { signal: AbortSignal.abort("stop") })).rejects.toBe("stop");
  expect(() => conformance(gpu, "vectors")).toThrow(ArgumentError);
});

test("a driver that truncates for floor fails the command", { tags: ["slow"] }, async () => {
  const driver = `import { createRequire } from "node:module";
    import { createDevice } from ${JSON.stringify(pathToFileURL(`${ROOT}/dist/index.js`))};
    (await createDevice()).dispose();
    const classes = createRequire(${JSON.stringify(`${ROOT}/`)})("gl/src/javascript/webgl-rendering-context.js");
    const prototype = Object.getPrototypeOf(classes.WebGLRenderingContext.prototype);
    const { shaderSource } = prototype;
    prototype.shaderSource = function (shader, text) {
      return shaderSource.call(this, shader, text.replaceAll("floor(", "trunc("));
    };`;
  const preload = `--import=data:text/javascript,${encodeURIComponent(driver)}`;
  const { status, stdout } = await execute(process.execPath, [preload, CLI, "check", "--quick"]);
  expect(stdout).toMatch(/Conformance: \d+ of \d+ checks fail\.\n {2}floor: /);
  expect(status).toBe(1);
});

test("a driver's wrong function is named, and so is a kernel that the device refuses", async () => {
  using truncating = await openWith((source) => source.replaceAll("floor(", "trunc("));
  const failed = conformance(truncating, "arithmetic").filter(({ passes }) => !passes);
  expect(failed.map(({ name }) => name)).toContain("floor");
  // Neither this driver's own exp nor the routine that would replace it can be right.
  using skewed = await openWith((source) =>
    source.replace(/\b(exp2?|intBitsToFloat)\((?!floatBitsToInt\([\w.]+\) \^)/g, "1.001 * $1("),
  );
  expect(conformance(skewed, "powers")[0]).toMatchObject({ name: "exp", passes: false, refusal: expect.any(String) });
});

test("a wrong result is reported and not timed, whichever side gives it", async () => {
  using skewed = await openWith((source) => source.replace(/\b0\.(7|69999)\d*/g, "0.71"));
  const ours = await compare(skewed, rawGl(gl), "a polynomial of degree 5", 1024, ONCE);
  expect(ours.glsl.ms).toBeGreaterThan(0);
  for (const way of [ours.default, ours.fast]) expect(way).toEqual({ error: expect.stringMatching(/^gave .* not /) });

  const idle = Object.assign(Object.create(gl), { drawArrays() {} });
  const theirs = await compare(gpu, rawGl(idle), "x / y", 1024, ONCE);
  expect(theirs.glsl).toEqual({ error: expect.stringMatching(/^gave 0 at /) });
  expect(theirs.default).toEqual({ ms: expect.any(Number) });
});

test("every call that is timed is drawn, and nothing is left on the device", async () => {
  const before = gpu.stats();
  // No timing is long enough, so each way doubles its calls up to 1,024, and then times that many.
  await compare(gpu, rawGl(gl), "a * x + y", 16, { rounds: 1, leastMs: Infinity });
  expect(gpu.stats().draws - before.draws).toBeGreaterThanOrEqual(2 * 2048);
  expect(gpu.stats().liveBytes).toBe(before.liveBytes);
});
