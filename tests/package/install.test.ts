// Installs the package in empty folders, from the registry's or the cache's copies of its dependencies.
// The build of gl is made to fail, which is quick; the repository's own build then stands in for it.
// @module-tag slow
import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { build as esbuild } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { MAX_FIRST_LOAD } from "../../bench/size.js";
import { openPage } from "../support/chromium.js";
import { openSite } from "../support/gallery.js";
import { execute, ROOT, runModule, scratchFolders, TSX, typeCheck } from "../support/process.ts";
import { pack, succeed } from "./packed.ts";

const folderWith = scratchFolders();

const MAIN = `
  import { createDevice } from "brooklet";
  globalThis.result = createDevice().then(async (gpu) => {
    const { twice } = gpu.compile("kernel void twice(float x<>, out float r<>) { r = 2 * x; }");
    return gpu.backend + " " + (await twice([21]).item());
  });`;

const TYPED = `
  import { CompileError, createDevice, type Stream } from "brooklet";
  using gpu = await createDevice({ backend: "cpu", limits: { maxDrawBuffers: 1 } });
  const { both } = gpu.compile("kernel void both(int x<>, out int a<>, out float b<>) { a = x; b = x; }");
  const x: Stream<"int32"> = gpu.stream(new Int32Array(2));
  const [a, b] = both(x);
  export const read: [Int32Array, number, number] = [await x.read(), await a.item(), await b.item()];
  export const line = (error: unknown): number => (error instanceof CompileError ? error.line : 0);
  // @ts-expect-error The dtype decides the array.
  export const wrong: Float32Array = await x.read();
  // @ts-expect-error There is no such back end.
  await createDevice({ backend: "cuda" });`;

const PROJECT = {
  "package.json": `{ "type": "module" }`,
  "index.html": `<link rel="icon" href="data:,"><script type="module" src="./main.js"></script>`,
  "main.js": MAIN,
  "typed.ts": TYPED,
  "k.br": "reduce void total(float x<>, reduce float r<>) { r += x; }",
};

/** A repository with the files of this one as they are now, and nothing built. */
async function checkout() {
  const folder = folderWith();
  const paths = await succeed(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of paths.split("\0"))
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "test"]]) await succeed(folder, "git", args);
  return folder;
}

/** A package that depends on gpu.js, and a project that has it run on Brooklet, as docs/gpu-js.md says to. */
const DEPENDENT = {
  "package.json": `{ "name": "dependent", "version": "1.0.0", "dependencies": { "gpu.js": "^2.16.0" } }`,
  "index.js": `
    const { GPU } = require("gpu.js");
    exports.double = (gpu, values) => gpu.createKernel("function (a) { return 2 * a[0]; }", { output: [1], pipeline: true })(values);
    exports.GPU = GPU;`,
};

const aliased = (brooklet, dependent) => ({
  "package.json": JSON.stringify({
    type: "module",
    dependencies: { brooklet, dependent, "gpu.js": "file:node_modules/brooklet/alias" },
    overrides: { "gpu.js": "$gpu.js" },
  }),
  "index.html": PROJECT["index.html"],
  "main.js": `
    import { Stream } from "brooklet";
    import dependent from "dependent";
    import { GPU, Texture } from "gpu.js";
    const gpu = new dependent.GPU();
    const texture = dependent.double(gpu, [21]);
    const isOne = gpu instanceof GPU && texture instanceof Texture && texture.stream instanceof Stream;
    globalThis.result = [gpu.mode, gpu.device.backend, isOne, texture.toArray()[0]].join(" ");`,
  "typed.ts": `import { GPU, type IGPUSettings } from "gpu.js"; export const open = (s: IGPUSettings) => new GPU(s).device.backend;`,
});

async function install(spec, files = PROJECT) {
  const folder = folderWith(files);
  // gl gets no prebuilt binary, and no headers to build against.
  const env = { npm_config_build_from_source: "gl", npm_config_nodedir: folderWith() };
  await succeed(folder, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", spec], env);
  return folder;
}

const library = (cwd) => runModule(`${MAIN} console.log(await result);`, { cwd });
const command = (cwd, ...args) => execute("npx", ["--no", "brooklet", "run", "k.br", "x=1,2,3", ...args], { cwd });

describe.each([
  ["npm pack", () => pack(folderWith())],
  // npm builds the package from a clean checkout here, as `npm pack` does in a clone.
  ["a git URL", async () => `git+${pathToFileURL(await checkout())}`],
])("installed from %s", (source, specOf) => {
  let [spec, folder] = [];
  beforeAll(async () => {
    spec = await specOf();
    folder = await install(spec);
  }, 400_000);

  test("without gl it runs on the CPU, and says what to install", async () => {
    expect(existsSync(join(folder, "node_modules/gl"))).toBe(false);
    const cure = expect.stringMatching(/^[^\n]*`npm install [^`]*gl@9[^\n]*\n$/);
    expect(await library(folder)).toEqual({ status: 0, stdout: "cpu 42\n", stderr: cure });
    expect(await command(folder, "--backend", "webgl2")).toEqual({ status: 1, stdout: "", stderr: cure });
  });

  test("with gl the library and the command run on WebGL2", async () => {
    symlinkSync(join(ROOT, "node_modules/gl"), join(folder, "node_modules/gl"));
    expect(await library(folder)).toEqual({ status: 0, stdout: "webgl2 42\n", stderr: "" });
    expect((await command(folder)).stdout).toMatch(/^back end: webgl2\n.*\nr = 6\n$/s);
  });

  test("it holds the build with its source maps, the README, the changelog and the licence", () => {
    const root = join(folder, "node_modules/brooklet");
    expect(readdirSync(root).sort()).toEqual(["CHANGELOG.md", "LICENSE", "README.md", "alias", "dist", "package.json"]);
    expect(readdirSync(join(root, "dist"))).toContain("index.js.map");
  });

  // Both sources give the same files, so one is enough for the rest.
  if (source !== "npm pack") return;

  test("brooklet check passes, and gives its ratios", async () => {
    const report = JSON.parse(await succeed(folder, "npx", ["--no", "brooklet", "check", "--quick", "--json"]));
    expect(report).toMatchObject({ backend: "webgl2", passes: true });
    expect(report.comparisons.length).toBeGreaterThan(0);
    for (const job of report.comparisons)
      expect(Math.min(job.default.ratio, job.fast.ratio), job.name).toBeGreaterThan(0);
  });

  // The tests in tests/jobs compare the results with their references.
  test.each([
    ["data", "diamonds.npz"],
    ["table", "table.npz"],
    ["sparse", "hitting-times.npy"],
    ["recording", "recording.wav"],
    ["panorama", "panorama.png"],
    ["page", "page.png"],
    ["cells", "cells.csv"],
  ])("the job %s runs, and saves %s", async (job, result) => {
    cpSync(join(ROOT, "demos/jobs"), join(folder, "jobs"), { recursive: true });
    await succeed(folder, process.execPath, ["--import", TSX, `jobs/${job}.ts`, "cpu"]);
    expect(statSync(join(folder, result)).size).toBeGreaterThan(100);
  });

  test("every entry point loads and has types, and every command starts", async () => {
    const { exports, bin, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const entries = Object.entries(exports).filter(([, target]) => target.types);
    for (const [, { types }] of entries)
      expect(existsSync(join(folder, "node_modules/brooklet", types)), types).toBe(true);
    const imports = entries
      .filter(([, target]) => target.default)
      .map(([path]) => `import "brooklet${path.slice(1)}";`);
    expect(await runModule(imports.join(""), { cwd: folder })).toEqual({ status: 0, stdout: "", stderr: "" });
    for (const name of Object.keys(bin))
      expect(await succeed(folder, join(folder, "node_modules/.bin", name), ["--version"])).toBe(`${version}\n`);
  });

  test.each([
    ["nodenext", ["--module", "nodenext"]],
    ["nodenext, without the DOM", ["--module", "nodenext", "--lib", "es2022"]],
    ["bundler", ["--module", "esnext", "--moduleResolution", "bundler"]],
  ])("the types resolve: %s", async (_, options) => {
    expect(await typeCheck(folder, "typed.ts", options)).toBe("");
  });

  test("with the alias and overrides, a package that depends on gpu.js runs on Brooklet", async () => {
    const source = folderWith(DEPENDENT);
    const dependent = join(source, (await succeed(source, "npm", ["pack", "--silent"])).trim());
    const project = await install(spec, aliased(`file:${spec}`, `file:${dependent}`));
    const run = () => runModule(`import "./main.js"; console.log(result);`, { cwd: project });
    expect(await run()).toEqual({ status: 0, stdout: "cpu cpu true 42\n", stderr: "" });
    symlinkSync(join(ROOT, "node_modules/gl"), join(project, "node_modules/gl"));
    expect(await run()).toEqual({ status: 0, stdout: "gpu webgl2 true 42\n", stderr: "" });
    expect(await typeCheck(project, "typed.ts")).toBe("");

    await succeed(project, join(ROOT, "node_modules/.bin/vite"), ["build"]);
    const site = await openSite("site", project);
    try {
      const { page, problems } = await site.open("");
      expect([await page.evaluate(() => globalThis.result), problems]).toEqual(["gpu webgl2 true 42", []]);
    } finally {
      await site.close();
    }
  });

  const FORBIDDEN = /["'`]node:|koffi|headless-gl|process\.env|sharp/g;

  test("esbuild bundles it for a browser with no configuration", async () => {
    const options = { absWorkingDir: folder, entryPoints: ["main.js"], bundle: true, write: false };
    const { outputFiles, warnings } = await esbuild(options);
    expect(warnings).toEqual([]);
    expect(outputFiles[0].text.match(FORBIDDEN)).toBeNull();
    const tab = await openPage("llvmpipe", outputFiles[0].text);
    try {
      expect(await tab.page.evaluate(() => globalThis.result)).toBe("webgl2 42");
      expect(tab.problems).toEqual([]);
    } finally {
      await tab.close();
    }
  });

  test("so does Vite, and a page fetches only the back end that it runs", async () => {
    const { status, stderr } = await execute(join(ROOT, "node_modules/.bin/vite"), ["build"], { cwd: folder });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    const assets = join(folder, "dist/assets");
    for (const name of readdirSync(assets))
      expect(readFileSync(join(assets, name), "utf8").match(FORBIDDEN)).toBeNull();

    const site = await openSite("site", folder);
    try {
      const visit = async (...hidden) => {
        const hide = `{ const { getContext } = HTMLCanvasElement.prototype;
          HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return ${JSON.stringify(hidden)}.includes(kind) ? null : getContext.call(this, kind, ...rest);
          } }`;
        const { page, problems } = await site.open("", hide);
        const result = await page.evaluate(() => globalThis.result);
        const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
        const scripts = urls.map((url) => readFileSync(join(folder, "site/assets", basename(url)), "utf8"));
        expect(problems).toEqual([]);
        const has = (text) => scripts.some((script) => script.includes(text));
        const bytes = scripts.reduce((sum, script) => sum + gzipSync(script).length, 0);
        return { result, hasWebGl1: has("gl_FragColor"), hasCpu: has("unsafe-eval"), bytes };
      };
      const usual = await visit();
      expect(usual).toMatchObject({ result: "webgl2 42", hasWebGl1: false, hasCpu: false });
      expect(usual.bytes).toBeLessThanOrEqual(1000 * MAX_FIRST_LOAD);
      expect(await visit("webgl2")).toMatchObject({ result: "webgl1 42", hasWebGl1: true, hasCpu: false });
      expect(await visit("webgl2", "webgl")).toMatchObject({ result: "cpu 42", hasCpu: true });
    } finally {
      await site.close();
    }
  });
});
