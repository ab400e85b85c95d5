// What the other formats are made from: the ES modules in dist/, whose internal names are already shortened.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export const manifest = JSON.parse(readFileSync("package.json", "utf8"));

/** Each entry point's targets in package.json, by a name for its files: "brooklet", "cv", "gpu" and so on. */
export const ENTRIES = Object.fromEntries(
  Object.entries(manifest.exports)
    .filter(([, targets]) => targets.types)
    .map(([path, targets]) => [path === "." ? "brooklet" : path.slice(2).replace(/\.js$/, ""), targets]),
);

/** For esbuild. With no tsconfig, "brooklet" means the build and not the source. */
export const FROM_DIST = {
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  chunkNames: "chunks/[name]-[hash]",
  tsconfigRaw: {},
  logLevel: "warning",
  logOverride: { "ignored-bare-import": "silent" },
  metafile: true,
  write: false,
};

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
