// Makes dist/cjs, for tools that cannot `require` an ES module, such as Jest. Node and bundlers can, so package.json
// sends them to the ES modules, and a program that uses both `require` and `import` has one engine.
import { readFileSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { build, transform } from "esbuild";
import { ENTRIES, FROM_DIST, write } from "./entries.js";
import { bannerOf, writeLicences } from "./licences.js";

const FOLDER = "dist/cjs";
const GLOBALS = resolve("scripts/formats/node-globals.js");

/** The other dependencies are bundled: they have no CommonJS, or need the globals that Jest's sandbox lacks. */
const EXTERNAL = ["acorn", "bullmq", "ioredis", "ml-matrix", "papaparse", "sharp"];

const INSTANCE_OF = /\binstanceof ((?:Uint|Int|Float)\d+Array|ArrayBuffer|(?:Range|Type)?Error|Promise|URL|Blob)\b/g;

const posix = (path) => path.replaceAll("\\", "/");

const forSandbox = {
  name: "for a sandbox",
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (path === GLOBALS) return undefined;
      // A pool's workers run outside the sandbox, from the ES modules. So a module keeps the URL that it has there.
      const url = `new URL("${posix(relative(FOLDER, path))}", urlOfFile(__filename)).href`;
      const text = readFileSync(path, "utf8").replace(INSTANCE_OF, 'instanceof inEitherRealm("$1")');
      if (!text.includes("import.meta.url")) return { contents: text };
      return {
        contents: `${text.replaceAll("import.meta.url", url)}\nimport { pathToFileURL as urlOfFile } from "node:url";`,
      };
    });
  },
};

/** One set of types serves both formats, so a class from one is the same class to the other. */
function typesFrom(path) {
  const module = posix(relative(FOLDER, path)).replace(/\.d\.ts$/, ".js");
  return `// @ts-ignore With "module": "node16", TypeScript holds that CommonJS cannot load an ES module.
export * from "${module}";
`;
}

const gpuClass = (
  names,
) => `// As from gpu.js's own bundle, \`require\` returns the class, with the other exports as its members.
module.exports = require("#gpu-js").default;
// This never runs. It tells Node the names, for an \`import\` of the gpu.js alias.
0 && (module.exports = { ${names.filter((name) => name !== "default").join(", ")} });
`;

/** Deno and Bun can require an ES module too, but Deno matches no condition in package.json that says so. */
const entryWith = (code, module) => `if ("Deno" in globalThis || "Bun" in globalThis)
  module.exports = require("${posix(relative(FOLDER, module))}");
else {
${code}}
`;

export async function writeCommonJs() {
  // esbuild splits only ES modules into chunks, so each of those is converted afterwards.
  const { outputFiles, metafile } = await build({
    ...FROM_DIST,
    entryPoints: Object.fromEntries(Object.entries(ENTRIES).map(([name, targets]) => [name, targets.default])),
    outdir: FOLDER,
    chunkNames: "[name]-[hash]",
    outExtension: { ".js": ".cjs" },
    platform: "node",
    external: EXTERNAL,
    inject: [GLOBALS],
    plugins: [forSandbox],
  });
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, { format: "cjs", platform: "node", supported: { "dynamic-import": false } });
    const entry = ENTRIES[basename(path, ".cjs")];
    const banner = bannerOf([metafile.outputs[posix(relative(".", path))]]);
    write(path, `${banner}"use strict";\n${entry ? entryWith(code, entry.default) : code}`);
  }
  write(`${FOLDER}/gpu-class.cjs`, gpuClass(metafile.outputs[`${FOLDER}/gpu.cjs`].exports));
  writeLicences(FOLDER, Object.values(metafile.outputs));
  for (const [name, { types }] of Object.entries(ENTRIES)) write(`${FOLDER}/${name}.d.cts`, typesFrom(types));
}
