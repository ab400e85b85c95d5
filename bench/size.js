import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** What a WebGL2 page should fetch before its first result, in kilobytes. */
const TARGET = 100;
/** The target is missed. The tests hold the first load to this, so that it does not grow unnoticed. */
export const MAX_FIRST_LOAD = 109.4;

/** The minified and gzipped kilobytes of `import { createDevice }`: what a page fetches at once, and on demand. */
export async function bundleSizes() {
  const stdin = { contents: `export { createDevice } from "brooklet";`, resolveDir: import.meta.dirname };
  const options = { bundle: true, minify: true, splitting: true, format: "esm", tsconfigRaw: {} };
  const { outputFiles, metafile } = await build({ stdin, ...options, outdir: "out", write: false, metafile: true });
  const { outputs } = metafile;
  const first = new Set(Object.keys(outputs).filter((path) => outputs[path].entryPoint === "<stdin>"));
  for (const chunk of first)
    for (const { path, kind } of outputs[chunk].imports) if (kind === "import-statement") first.add(path);
  const kilobytes = (isFirst) =>
    outputFiles
      .filter(({ path }) => [...first].some((chunk) => path.replaceAll("\\", "/").endsWith(chunk)) === isFirst)
      .reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length / 1000, 0);
  return { firstLoad: kilobytes(true), onDemand: kilobytes(false) };
}

/** Prints the sizes, and says whether they meet their target. */
export async function reportSize() {
  const { firstLoad, onDemand } = await bundleSizes();
  const verdict = `${TARGET} KB${firstLoad > TARGET ? ": **missed**" : ""}`;
  const sizes = `A WebGL2 page fetches ${firstLoad.toFixed(1)} KB, minified and gzipped, and other devices up to ${onDemand.toFixed(1)} KB more.`;
  console.log(`\n### Bundle\n\n${sizes} Target: ${verdict}`);
  return firstLoad <= TARGET;
}
