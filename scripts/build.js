// Bundles the package into dist/. `tsc` adds the types.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { build } from "esbuild";

/** The engine's own kernels go into every user's bundle, where no minifier can see into them. */
function compact(source) {
  const code = source.replace(/^ +| *\/\/.*/gm, "");
  // The preprocessor needs its lines. Elsewhere a space matters only between two words, or two signs.
  return code.includes("#")
    ? code
    : code.replace(/\s+/g, " ").replace(/(?<!\w) (?![+-])| (?![\w+-])|(?<![+-]) (?=[+-])/g, "");
}

/** No message shows a variable of the numerical routines, so each function's are named `A`, `B` and so on. */
function shorten(source) {
  return source.replace(/\bkernel .*?(?=kernel |$)/g, (routine) => {
    const declared = [...routine.matchAll(/\b(?:float|u?int|bool)[234]? ([a-z]\w+)\b(?!\()/g)].map(([, name]) => name);
    const names = [...new Set(declared)].slice(0, 26);
    return routine.replace(/(?<![.\w])\w+\b(?!\()/g, (word) =>
      names.includes(word) ? String.fromCharCode(65 + names.indexOf(word)) : word,
    );
  });
}

const kernels = {
  name: "compact kernels",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.br$/ }, ({ path }) => {
      const source = compact(readFileSync(path, "utf8"));
      return { contents: basename(dirname(path)) === "numerics" ? shorten(source) : source, loader: "text" };
    }),
};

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

/** The entry points of one call share chunks. */
async function bundle(entryPoints, splitting = true, plugins = []) {
  const { outputFiles } = await build({
    entryPoints,
    splitting,
    outbase: "src",
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    format: "esm",
    platform: "neutral",
    target: "es2022",
    packages: "external",
    external: ["#*", "node:*"],
    loader: { ".glsl": "text" },
    plugins: [kernels, ...plugins],
    sourcemap: true,
    logLevel: "warning",
    logOverride: { "ignored-bare-import": "silent" },
    write: false,
  });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    // A chunk imports whatever it needs, so a bare import of one does nothing but make a user's bundler warn.
    const code = path.endsWith(".js") ? text.replace(/^import "\.[^"]*";$/gm, "") : text;
    writeFileSync(path, code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
  }
}

rmSync("dist", { recursive: true, force: true });
await bundle(["src/index.ts", "src/platform/node.ts", "src/platform/browser.ts"], true, [oneSharedChunk]);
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
await bundle(["src/parallel/workers/spawn-*.ts", "src/parallel/workers/worker-*.ts"], false);
