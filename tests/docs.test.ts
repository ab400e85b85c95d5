// Runs the examples in README.md and docs/*.md. A page's blocks run in order, in a folder of their own that has
// the package, `demos/` and `photo.jpg`.
//
//   ```js, ```ts    A module, run in Node; TypeScript is also type-checked. Unless it calls `createDevice`
//                   or imports gpu.js, it is given `gpu`, a device on WebGL2; or on some pages the CPU, which compiles faster.
//   ```c            Brook source, which is compiled. What it prints are its warnings, or its CompileError.
//   ```sh           The lines that start with `node`, `tsx` or one of the package's commands, with or without `npx`, are run.
//   ```c file=k.br  A block of any language is also saved under this name, once a page. A saved module runs only if a
//                   block runs or imports it.
//   ```output       What the block before it prints, standard output first. `…` stands for any text within a line.
//
// A block with no `output` must print nothing to standard error. One may fail only if its `output` has an error.
// @module-tag slow
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CompileError, createDevice } from "brooklet";
import { transformSync } from "esbuild";
import sharp from "sharp";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { includeFrom } from "../src/cli/source.ts";
import { execute, ROOT, scratchFolders, TSX, typeCheck } from "./support/process.ts";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith(".md"),
);
const { bin } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const COMMAND = new RegExp(`^(npx )?(node|tsx|${Object.keys(bin).join("|")})\\b`);
const GIVEN = `import { createDevice } from "brooklet"; const gpu = await createDevice({ backend: "webgl2" }); `;

const folderWith = scratchFolders();

function blocksOf(text) {
  const blocks = [...text.matchAll(/^( *)```(\w*)(?: file=(\S+))?.*\n([\s\S]*?)^\1```$/gm)].map((match) => ({
    line: text.slice(0, match.index).split("\n").length,
    language: match[2],
    file: match[3],
    code: match[4].replaceAll(new RegExp(`^${match[1]}`, "gm"), ""),
  }));
  return blocks.map((block, i) => ({ ...block, output: blocks[i + 1]?.language === "output" && blocks[i + 1].code }));
}

const commandsOf = (code) =>
  code
    .replaceAll("\\\n", "")
    .split("\n")
    .filter((line) => COMMAND.test(line));

async function runModule({ code, language, line }, cwd, page) {
  const given = /algorithms|linalg|sparse|signal|graph|cv|features|io\.md|trace|coming-from/.test(page)
    ? GIVEN.replace("webgl2", "cpu")
    : GIVEN;
  const text = /createDevice|gpu\.js"/.test(code) ? code : given + code;
  if (language === "ts") {
    writeFileSync(join(cwd, `line-${line}.ts`), text);
    expect(await typeCheck(cwd, `line-${line}.ts`)).toBe("");
  }
  writeFileSync(join(cwd, `line-${line}.js`), transformSync(text, { loader: language, target: "node20" }).code);
  return execute(process.execPath, [`line-${line}.js`], { cwd });
}

async function compile({ code, file }, cwd) {
  const said = [];
  const warn = vi.spyOn(console, "warn").mockImplementation((text) => said.push(text));
  try {
    using gpu = await createDevice({ backend: "cpu" });
    gpu.compile(code, { file, include: includeFrom([cwd]) });
    return { status: 0, stdout: "", stderr: said.join("\n") };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { status: 1, stdout: "", stderr: error.message };
  } finally {
    warn.mockRestore();
  }
}

function runShell({ code }, cwd) {
  const commands = Object.entries(bin).map(([name, path]) => `${name}() { node "$ROOT/${path}" "$@"; }`);
  const script = [`npx() { "$@"; }`, `tsx() { node --import "$TSX" "$@"; }`, ...commands, ...commandsOf(code)].join(
    "\n",
  );
  return execute("bash", ["-e", "-o", "pipefail", "-c", script], { cwd, env: { ROOT, TSX } });
}

function runnerOf({ language, file, code }) {
  if (language === "c") return compile;
  if (file) return undefined;
  if (language === "js" || language === "ts") return runModule;
  return language === "sh" && commandsOf(code).length > 0 ? runShell : undefined;
}

function check({ status, stdout, stderr }, output) {
  if (output === false) return expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const [printed, wanted] = [stdout + stderr, output].map((text) => text.replace(/ +$/gm, "").trim());
  const pattern = wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*");
  if (!new RegExp(`^${pattern}$`).test(printed)) expect(printed).toBe(wanted);
  if (!/error/i.test(wanted)) expect(status).toBe(0);
}

describe.each(PAGES)("%s", (page) => {
  const blocks = blocksOf(readFileSync(join(ROOT, page), "utf8"));
  const saved = blocks.filter(({ file }) => file).map(({ file, code }) => [file, code]);
  const folder = folderWith({ "package.json": `{ "type": "module" }`, ...Object.fromEntries(saved) });
  beforeAll(async () => {
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(ROOT, join(folder, "node_modules/brooklet"));
    symlinkSync(join(ROOT, "demos"), join(folder, "demos"));
    await sharp(join(ROOT, "demos/edges/coffee.png")).toFile(join(folder, "photo.jpg"));
  });

  test("has blocks in languages that are known here", () => {
    const known = ["js", "ts", "c", "sh", "output", "text", "json", "html", "glsl", "python", ""];
    expect(blocks.filter(({ language }) => !known.includes(language))).toEqual([]);
  });

  for (const block of blocks) {
    const run = runnerOf(block);
    if (run) test(`line ${block.line}`, async () => check(await run(block, folder, page), block.output));
  }
});

test("the reference is what the source gives", async () => {
  expect(await execute(process.execPath, ["scripts/reference.js", "--check"])).toEqual({
    status: 0,
    stdout: "",
    stderr: "",
  });
});
