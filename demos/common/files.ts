import type { Device, Kernel } from "brooklet";

export type Kernels = Record<string, Kernel>;

/** The text at a URL, in a page or in Node. */
export async function textAt(url: URL): Promise<string> {
  if (url.protocol !== "file:") return (await fetch(url)).text();
  return process.getBuiltinModule("node:fs").readFileSync(url, "utf8");
}

const common = await textAt(new URL("common.br", import.meta.url));
export const include = (file: string) => (file === "common.br" ? { file, text: common } : undefined);

/** Gives the function that gives a file's kernels on a device. It has the `source` too. */
export async function kernelsAt(url: URL): Promise<((gpu: Device) => Kernels) & { source: string }> {
  const source = await textAt(url);
  const compiled = new WeakMap<Device, Kernels>();
  // Pictures and simulations do not need the last bits of a division or a sine.
  const options = { include, precision: "fast" } as const;
  function kernelsOn(gpu: Device): Kernels {
    const kernels = compiled.get(gpu) ?? gpu.compile(source, options);
    compiled.set(gpu, kernels);
    return kernels;
  }
  return Object.assign(kernelsOn, { source });
}
