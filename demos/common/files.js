/** The text at a URL, in a page or in Node. */
export async function textAt(url) {
  if (url.protocol !== "file:") return (await fetch(url)).text();
  return process.getBuiltinModule("node:fs").readFileSync(url, "utf8");
}

const common = await textAt(new URL("common.br", import.meta.url));
export const include = (file) => (file === "common.br" ? { file, text: common } : undefined);

/** Gives the function that gives a file's kernels on a device. It has the `source` too. */
export async function kernelsAt(url) {
  const source = await textAt(url);
  const compiled = new WeakMap();
  // Pictures and simulations do not need the last bits of a division or a sine.
  const options = { include, precision: "fast" };
  const kernelsOn = (gpu) => compiled.get(gpu) ?? compiled.set(gpu, gpu.compile(source, options)).get(gpu);
  return Object.assign(kernelsOn, { source });
}
