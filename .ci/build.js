// Bundles the package into dist/. `tsc` adds the types.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

/** The engine's own kernels go into every user's bundle, where no minifier can see into them. */
const compact = (source) => source.replace(/^ +| *\/\/.*/gm, "");
const kernels = {
  name: "compact kernels",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.br$/ }, ({ path }) => ({ contents: compact(readFileSync(path, "utf8")), loader: "text" })),
};

rmSync("dist", { recursive: true, force: true });
const options = {
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  target: "es2022",
  packages: "external",
  external: ["#*", "node:*"],
  loader: { ".glsl": "text" },
  plugins: [kernels],
  sourcemap: true,
  logLevel: "warning",
};
await build({
  ...options,
  entryPoints: ["src/index.ts", "src/platform/node.ts", "src/platform/browser.ts", "src/cli/brooklet.ts"],
});
// Sharing chunks with these would leave imports in index.js that a user's bundler warns about.
await build({
  ...options,
  entryPoints: ["src/cli/brcc.ts", "src/cli/vite.ts", "src/cli/image-files.ts", "src/cli/no-image-files.ts"],
  outbase: "src",
});
// The libraries import "brooklet" as any user does, so they share its classes.
const libraries = readdirSync("src/library", { withFileTypes: true }).filter((entry) => entry.isDirectory());
await build({ ...options, entryPoints: libraries.map(({ name }) => `src/library/${name}/index.ts`), outbase: "src" });
// Each is whole, since a user's bundler copies a worker's script as one entry.
await build({ ...options, entryPoints: ["src/workers/*.ts"], outbase: "src", splitting: false });
