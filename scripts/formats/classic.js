// Makes the classic scripts of dist/browser from its ES modules. Each module becomes a function. A script adds the functions
// that it needs to a table that the page's scripts share, where each runs once, so they all use one engine. No script
// fetches anything, so they work from a file too.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { transform } from "esbuild";
import { write } from "./entries.js";
import { bannerOf } from "./licences.js";

/** Runs in the page. It is the `require` for a table of modules, whose file names are all different. */
function requireFrom(table) {
  return function require(path) {
    const module = table[path.split("/").pop()];
    if (!module.exports) module.run(module, require);
    return module.exports;
  };
}

/** Runs in the page. Functions can give their own text, so a worker needs no file. */
function workerScript(table, requireFrom, name) {
  const modules = Object.entries(table).map(([key, { run }]) => `${JSON.stringify(key)}: { run: ${run} }`);
  return `"use strict"; (${requireFrom})({ ${modules.join()} })(${JSON.stringify(name)});`;
}

const GLOBALS = {
  brooklet: `globalThis.Brooklet = Object.assign(globalThis.Brooklet ?? {}, require("brooklet.js"));`,
  // As in gpu.js's own script, the class takes the name from WebGPU's interface, and goes to a module loader too.
  gpu: `
    globalThis.GPU = require("gpu.js").default;
    if (typeof exports === "object" && typeof module === "object") module.exports = GPU;
    else if (typeof define === "function" && define.amd) define([], () => GPU);`,
};

const libraryGlobal = (name) =>
  `(globalThis.Brooklet ??= { ...require("brooklet.js") }).${name} = require("${name}.js");`;

const needsEngine = (name) => `
  if (!table["brooklet.js"])
    throw new Error("${name}.global.js needs brooklet.global.js, of the same version, to be loaded before it");`;

async function functionOf(text) {
  const eager = text.replace(/import\(("\.[^"]+")\)/g, "Promise.resolve().then(()=>require($1))");
  const { code } = await transform(eager, { format: "cjs", target: "es2022", minify: true, logLevel: "warning" });
  return {
    code: `function(module,require){${code}}`,
    needs: [...text.matchAll(/(?:from|import\()"\.[^"]*\/([^"/]+)"/g)],
  };
}

/** `modules` are the ES modules, each with its `path`, its `text` and its `output` in esbuild's metafile. */
export async function writeClassicScripts(folder, names, modules) {
  const functions = new Map();
  for (const { path, text, output } of modules) {
    const isSpawn = basename(path) === "pool-spawn.js";
    const { code, needs } = await functionOf(
      isSpawn ? readFileSync("dist/parallel/workers/spawn-classic.js", "utf8") : text,
    );
    functions.set(basename(path), {
      code,
      output,
      needs: isSpawn ? ["pool-worker.js"] : needs.map(([, file]) => file),
    });
  }
  const withNeeds = (...files) => {
    const found = new Set(files);
    for (const file of found) for (const needed of functions.get(file).needs) found.add(needed);
    return found;
  };
  const engine = withNeeds("brooklet.js");
  // Internal names differ from build to build, so scripts of two builds must never share a table.
  const hash = createHash("sha256");
  for (const { code } of functions.values()) hash.update(code);
  const key = `brooklet ${hash.digest("hex").slice(0, 16)}`;

  for (const name of names) {
    const hasEngine = name in GLOBALS;
    const files = [...withNeeds("brooklet.js", `${name}.js`)].filter((file) => hasEngine || !engine.has(file));
    const script = `(() => {
"use strict";
const table = (globalThis[Symbol.for("${key}")] ??= {});${hasEngine ? "" : needsEngine(name)}
${requireFrom}
${files.includes("pool-spawn.js") ? `const scriptThatRuns = (name) => (${workerScript})(table, requireFrom, name);` : ""}
${files.map((file) => `table["${file}"]??={run:${functions.get(file).code}};`).join("\n")}
const require = requireFrom(table);
${GLOBALS[name] ?? libraryGlobal(name)}
})();
`;
    write(`${folder}/${name}.global.js`, bannerOf(files.map((file) => functions.get(file).output)) + script);
  }
}
