// Makes dist/browser: minified ES modules that a page imports by URL, with no bundler and no import map.
import { relative } from "node:path";
import { build } from "esbuild";
import { writeClassicScripts } from "./classic.js";
import { ENTRIES, FROM_DIST, write } from "./entries.js";
import { bannerOf, writeLicences } from "./licences.js";

const FOLDER = "dist/browser";
const NODE_ONLY = ["cluster", "vite"];

/** The code that starts a pool's workers stays a file of its own, so that the classic scripts can replace it. */
const separateSpawn = {
  name: "separate spawn",
  setup({ onResolve }) {
    onResolve({ filter: /^#spawn$/ }, () => ({ path: "./pool-spawn.js", external: true }));
  },
};

export async function writeBrowserBuilds() {
  const names = Object.keys(ENTRIES).filter((name) => !NODE_ONLY.includes(name));
  const { outputFiles, metafile } = await build({
    ...FROM_DIST,
    entryPoints: {
      ...Object.fromEntries(names.map((name) => [name, ENTRIES[name].default])),
      "pool-spawn": "dist/parallel/workers/spawn-modules.js",
      "pool-worker": "dist/parallel/workers/worker-browser.js",
    },
    outdir: FOLDER,
    platform: "browser",
    minify: true,
    plugins: [separateSpawn],
  });
  const modules = outputFiles.map(({ path, text }) => {
    const output = metafile.outputs[relative(".", path).replaceAll("\\", "/")];
    // A chunk imports whatever it needs, so a bare import of one would only make a page fetch what it may never run.
    return { path, output, text: text.replace(/(?<=^|;)import"\.[^"]*";/g, "") };
  });
  for (const { path, output, text } of modules) write(path, bannerOf([output]) + text);
  writeLicences(FOLDER, Object.values(metafile.outputs));
  await writeClassicScripts(FOLDER, names, modules);
}
