// The packed package under the tools that users point at it: Node's `require`, Jest, webpack, TypeScript and two linters.
// @module-tag slow
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build as esbuild } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import webpack from "webpack";
import { execute, ROOT, runModule, scratchFolders, typeCheck } from "../support/process.ts";
import { BROWSER_ENTRIES, ENTRIES, pack, succeed, unpack } from "./packed.ts";

const folderWith = scratchFolders();
const tool = (name) => join(ROOT, "node_modules/.bin", name);

const JEST_CASES = readFileSync(join(import.meta.dirname, "jest-cases.cjs"), "utf8");
// It is in two parts, or Vitest would take it as meant for this file.
const JSDOM = ["/** @jest", "environment jsdom */\n"].join("-");
const JEST_EXAMPLE = readFileSync(join(ROOT, "docs/install.md"), "utf8").match(
  /```js file=\S+\.test\.js\n(.*?)```/s,
)[1];

const project = folderWith({
  "package.json": "{}",
  "node.test.js": JEST_CASES,
  "jsdom.test.js": JSDOM + JEST_CASES,
  "example.test.js": JEST_EXAMPLE,
  "modules.test.mjs": `${JSDOM}
    import { createDevice } from "brooklet";
    test("the ES modules run on the CPU", async () => {
      const gpu = await createDevice({ backend: "cpu" });
      expect(await gpu.stream([1, 2, 3]).sum().item()).toBe(6);
    });`,
  "item.mjs": "export default (gpu, length) => gpu.arange(length).sum().item();",
  "all.mjs": BROWSER_ENTRIES.map((entry, i) => `export * as entry${i} from "${entry}";`).join("\n"),
  "both.mjs": `import { Stream } from "brooklet"; import required from "./required.cjs"; console.log(Stream === required);`,
  "required.cjs": `require("brooklet/gpu.js"); module.exports = require("brooklet").Stream;`,
  "typed.cts": `
    import brooklet = require("brooklet");
    import algorithms = require("brooklet/algorithms");
    import gpuJs = require("brooklet/gpu.js");
    import type { Stream } from "brooklet" with { "resolution-mode": "import" };
    const sorted = async (): Promise<Stream<"int32">> =>
      algorithms.sort((await brooklet.createDevice()).stream(new Int32Array(2)));
    // @ts-expect-error There is no such back end.
    brooklet.createDevice({ backend: "cuda" });
    // @ts-expect-error There is no such mode.
    new gpuJs.GPU({ mode: "cuda" });`,
});

let tarball;
beforeAll(async () => {
  tarball = await pack(folderWith());
  await unpack(tarball, project);
});

test("publint finds nothing to say", async () => {
  const { publint } = await import("publint");
  const bytes = new Uint8Array(readFileSync(tarball));
  const { messages } = await publint({ pack: { tarball: bytes.buffer }, level: "suggestion", strict: true });
  expect(messages).toEqual([]);
});

test("the types are right for every entry point, under every way of resolving them", async () => {
  expect(await succeed(project, tool("attw"), [tarball, "--profile", "strict", "--no-definitely-typed"])).toContain(
    "No problems found",
  );
});

test("a CommonJS file has the same types as an ES module", async () => {
  expect(await typeCheck(project, "typed.cts", ["--module", "node16"])).toBe("");
});

test("in Node, require and import return the same objects", async () => {
  const script = `
    import { createRequire } from "node:module";
    const require = createRequire(process.cwd() + "/");
    for (const entry of ${JSON.stringify(ENTRIES)}) {
      const [required, imported] = [require(entry), await import(entry)];
      const names = Object.keys(imported).filter((name) => name !== "default");
      if (names.length === 0 || names.some((name) => required[name] !== imported[name])) console.log(entry);
    }
    console.log(require("brooklet/gpu.js") === (await import("brooklet/gpu.js")).GPU);`;
  expect(await runModule(script, { cwd: project })).toEqual({ status: 0, stdout: "true\n", stderr: "" });
});

test("a bundle that uses both require and import has one engine", async () => {
  const { metafile } = await esbuild({
    absWorkingDir: project,
    entryPoints: ["both.mjs"],
    bundle: true,
    outfile: "both-bundled.js",
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => path.includes("/cjs/"))).toEqual([
    "node_modules/brooklet/dist/cjs/gpu-class.cjs",
  ]);
  expect(await succeed(project, process.execPath, ["both-bundled.js"])).toBe("true\n");
});

test("webpack builds every browser entry point with no warning", async () => {
  const stats = await new Promise((resolve, reject) =>
    webpack(
      {
        mode: "none",
        context: project,
        entry: ["./all.mjs", "./both.mjs"],
        output: { path: join(project, "webpack") },
      },
      (error, stats) => (error ? reject(error) : resolve(stats)),
    ),
  );
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  expect([...errors, ...warnings].map(({ message }) => message)).toEqual([]);
  const scripts = readdirSync(join(project, "webpack")).map((name) =>
    readFileSync(join(project, "webpack", name), "utf8"),
  );
  expect(scripts.filter((text) => text.includes("as its default`"))).toHaveLength(1);
  expect(scripts.filter((text) => text.includes("inEitherRealm"))).toEqual([]);
});

async function jest(args, env = {}) {
  const { stdout, stderr } = await execute(tool("jest"), ["--json", "--runInBand", "--no-cache", ...args], {
    cwd: project,
    // The link finds jest-environment-jsdom.
    env: { ...env, NODE_PATH: join(ROOT, "node_modules") },
  });
  expect(stdout, stderr).toMatch(/^{/);
  const { success, numPassedTestSuites } = JSON.parse(stdout);
  expect(success, stderr).toBe(true);
  expect(stderr).not.toMatch(/console\.(warn|error)|did not exit/);
  return numPassedTestSuites;
}

test("Jest runs it with no configuration, and under jsdom, with several files in one process", async () => {
  expect(await jest(["test.js"])).toBe(3);
});

test("Jest's mode for ES modules runs it under jsdom", async () => {
  expect(await jest(["test.mjs"], { NODE_OPTIONS: "--experimental-vm-modules" })).toBe(1);
});
