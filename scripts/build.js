// Bundles the package into dist/. `tsc` adds the types.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { build, transform } from "esbuild";
import { kernels } from "./compact-kernels.js";
import { writeBrowserBuilds } from "./formats/browser.js";
import { writeCommonJs } from "./formats/commonjs.js";
import { shortNames } from "./short-names.js";
import { arrange, wrapLoads } from "./shrink/arrange.js";
import { inlineDestructuring, inlineLiterals, inlineSingleUses, nameBuiltIns } from "./shrink/inline-variables.js";
import { propertyUses } from "./shrink/property-uses.js";
import { reuseVariables } from "./shrink/reuse-variables.js";
import { Script } from "./shrink/script.js";

/**
 * Loads the engine's modules from `sources`. A bundler makes a chunk for each set of importers, and small chunks compress
 * badly. So each module that is loaded on demand imports the whole package, which leaves all that they share in one chunk.
 */
const engineModules = (sources, onDemand) => ({
  name: "engine modules",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: sources.get(path) + (onDemand.has(path) ? `import ${JSON.stringify(resolve("src/index.ts"))};` : ""),
      loader: "ts",
    }));
  },
});

/** A field that the constructor assigns then needs no declaration. */
const ENGINE_TSCONFIG = { compilerOptions: { useDefineForClassFields: false, verbatimModuleSyntax: true } };

const OPTIONS = {
  splitting: true,
  outbase: "src",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  format: "esm",
  platform: "neutral",
  target: "es2022",
  packages: "external",
  external: ["#*", "node:*"],
  plugins: [kernels],
  sourcemap: true,
  logLevel: "warning",
  logOverride: { "ignored-bare-import": "silent" },
  write: false,
};

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  // A chunk imports whatever it needs, so a bare import of one does nothing but make a user's bundler warn.
  const code = path.endsWith(".js") ? text.replace(/^import "\.[^"]*";$/gm, "") : text;
  writeFileSync(path, code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
}

/** The entry points of one call share chunks. */
async function bundle(entryPoints, options = {}) {
  const { outputFiles } = await build({ ...OPTIONS, entryPoints, ...options });
  for (const { path, text } of outputFiles) write(path, text);
}

/** These folders only turn one form of a kernel into another. */
const COMPILER = /src\/(ir|ops|emit|numerics|frontend\/brook)\//;

function shrink(code, map, changing, names) {
  let script = inlineLiterals(Script.from(code, map.mappings));
  script = inlineDestructuring(script, changing, (file) => !COMPILER.test(map.sources[file]));
  script = reuseVariables(inlineSingleUses(script, changing));
  script = arrange(wrapLoads(nameBuiltIns(script)), names);
  return [script.code, { ...map, mappings: script.mappings }];
}

/** The engine is in every page's first load, so it is made smaller in ways that a user's minifier cannot know are safe. */
async function bundleEngine(entries, platforms) {
  const options = { ...OPTIONS, entryPoints: [...entries, ...platforms], tsconfigRaw: ENGINE_TSCONFIG };
  const { metafile } = await build({ ...options, splitting: false, sourcemap: false, metafile: true });
  const modules = Object.keys(metafile.inputs).filter((path) => path.endsWith(".ts"));
  const uses = propertyUses(entries, modules.sort());
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const dynamic = imports.filter(({ kind }) => kind === "dynamic-import").map(({ path }) => path);
  const onDemand = new Set([...dynamic, ...entries.slice(1)].map((path) => resolve(path)));
  const plugins = [kernels, engineModules(uses.sources, onDemand)];
  const { outputFiles } = await build({ ...options, plugins, sourcemap: "external" });
  const files = outputFiles.filter(({ path }) => path.endsWith(".js")).sort((a, b) => b.text.length - a.text.length);
  // The largest chunk is the first load, so it has the first choice of names.
  const names = shortNames(files[0].text, uses);
  for (const file of files) {
    const draftMap = JSON.parse(outputFiles.find(({ path }) => path === `${file.path}.map`).text);
    // A debugger should show the names that the source has.
    draftMap.sourcesContent = draftMap.sources.map((path) => readFileSync(resolve(dirname(file.path), path), "utf8"));
    const [code, map] = file === files[0] ? shrink(file.text, draftMap, uses.changing, names) : [file.text, draftMap];
    const inlineMap = `//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
    const renamed = await transform(code + inlineMap, { ...names, sourcemap: true, sourcefile: basename(file.path) });
    write(file.path, `${renamed.code}//# sourceMappingURL=${basename(file.path)}.map\n`);
    write(`${file.path}.map`, renamed.map);
  }
}

rmSync("dist", { recursive: true, force: true });
await bundleEngine(["src/index.ts", "src/compat/engine.ts"], ["src/platform/node.ts", "src/platform/browser.ts"]);
// The rest import "brooklet" as any user does, so they share its classes.
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const libraries = Object.entries(exports).flatMap(
  ([path, target]) => (path !== "." && target["brooklet-source"]) || [],
);
// As an entry, the CSV library's one importer gets its own chunk, which a user's bundler can drop with the library.
await bundle([...libraries, "src/library/shared/csv.ts"]);
await bundle(["src/cli/brooklet.ts", "src/platform/files/*node.ts", "src/platform/files/*browser.ts"]);
await bundle(["src/platform/threads/*.ts"]);
await bundle(["src/cli/brcc.ts", "src/cli/vite.ts"]);
// Each is whole, since a user's bundler copies a worker's script as one entry.
await bundle(["src/parallel/workers/spawn-*.ts", "src/parallel/workers/worker-*.ts"], { splitting: false });
await Promise.all([writeBrowserBuilds(), writeCommonJs()]);
