// Bundles the package into dist/. `tsc` adds the types.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { build, transform } from "esbuild";
import { kernels } from "./compact-kernels.js";
import { shortNames } from "./short-names.js";

/**
 * A bundler makes a chunk for each set of importers, and small chunks compress badly. So each module that is loaded on
 * demand imports the whole package, which leaves all that they share in one chunk.
 */
const oneSharedChunk = {
  name: "one shared chunk",
  setup({ onResolve, onLoad }) {
    const onDemand = new Set();
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind === "dynamic-import") onDemand.add(resolve(resolveDir, path.replace(/js$/, "ts")));
    });
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (!onDemand.has(path)) return undefined;
      return {
        contents: `${readFileSync(path, "utf8")}import ${JSON.stringify(resolve("src/index.ts"))};`,
        loader: "ts",
      };
    });
  },
};

/** A field that the constructor assigns then needs no declaration. */
const ENGINE_TSCONFIG = { compilerOptions: { useDefineForClassFields: false, verbatimModuleSyntax: true } };

/** A user's minifier keeps a variable for each named number, so those of one module are put where they are used. */
const inlineNumbers = {
  name: "inline numbers",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const define = {};
      const source = readFileSync(path, "utf8").replace(/^const ([A-Z_\d]+) = ([\d_.]+);$/gm, (line, name, digits) => {
        define[name] = digits.replaceAll("_", "");
        return `declare ${line}`;
      });
      const options = { define, loader: "ts", tsconfigRaw: ENGINE_TSCONFIG, sourcemap: "inline" };
      return { contents: (await transform(source, { ...options, sourcefile: basename(path) })).code };
    }),
};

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

/** The engine's folders, in an order that compresses well. A module still follows those that it imports. */
const LAYERS = [
  ...["base", "emit", "ir", "ops", "frontend", "numerics"],
  ...["backend/webgl/compile", "backend/webgl/draw", "backend", "platform"],
  ...["runtime/launch", "runtime/interop", "runtime"],
];

/** Gzip finds a repeat only within 32 KB, so the entry point first imports the engine's modules folder by folder. */
function foldersTogether(entry, { inputs }) {
  const modules = new Set([entry]);
  for (const module of modules)
    for (const { path, kind, external } of inputs[module].imports)
      if (kind === "import-statement" && !external && path.endsWith(".ts")) modules.add(path);
  const imports = LAYERS.flatMap((layer) =>
    Object.keys(inputs).filter((path) => modules.has(path) && path.startsWith(`src/${layer}/`)),
  )
    .map((path) => `import ${JSON.stringify(resolve(path))};`)
    .join("");
  return {
    name: "folders together",
    setup: ({ onLoad }) =>
      onLoad({ filter: /index\.ts$/ }, ({ path }) =>
        path === resolve(entry) ? { contents: imports + readFileSync(path, "utf8"), loader: "ts" } : undefined,
      ),
  };
}

/** The entry points of one call share chunks. */
async function bundle(entryPoints, options = {}) {
  const { outputFiles } = await build({ ...OPTIONS, entryPoints, ...options });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    // A chunk imports whatever it needs, so a bare import of one does nothing but make a user's bundler warn.
    const code = path.endsWith(".js") ? text.replace(/^import "\.[^"]*";$/gm, "") : text;
    writeFileSync(path, code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** The engine is in every page's first load, so a draft is built first, to find how to make it smaller. */
async function bundleEngine(entry, platforms) {
  const entryPoints = [entry, ...platforms];
  const { outputFiles, metafile } = await build({ ...OPTIONS, entryPoints, sourcemap: false, metafile: true });
  const codeOf = (files) => files.map(({ text }) => text).join("");
  const hostFiles = outputFiles.filter(({ path }) => basename(dirname(path)) === "platform");
  await bundle(entryPoints, {
    plugins: [kernels, oneSharedChunk, foldersTogether(entry, metafile), inlineNumbers],
    ...shortNames(codeOf(outputFiles), codeOf(hostFiles)),
    tsconfigRaw: ENGINE_TSCONFIG,
  });
}

rmSync("dist", { recursive: true, force: true });
await bundleEngine("src/index.ts", ["src/platform/node.ts", "src/platform/browser.ts"]);
// The rest import "brooklet" as any user does, so they share its classes.
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const libraries = Object.entries(exports).flatMap(
  ([path, target]) => (path !== "." && target["brooklet-source"]) || [],
);
// As an entry, the CSV library's one importer gets its own chunk, which a user's bundler can drop with the library.
await bundle([...libraries, "src/library/graph/table.ts"]);
await bundle(["src/cli/brooklet.ts", "src/platform/files/node.ts", "src/platform/files/browser.ts"]);
await bundle(["src/cli/brcc.ts", "src/cli/vite.ts"]);
// Each is whole, since a user's bundler copies a worker's script as one entry.
await bundle(["src/parallel/workers/spawn-*.ts", "src/parallel/workers/worker-*.ts"], { splitting: false });
