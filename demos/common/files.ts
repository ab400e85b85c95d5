import type { Device, Kernels } from "brooklet";

/** The file at a URL, in a page or in Node. */
export async function blobAt(url: URL): Promise<Blob> {
  if (url.protocol !== "file:") return (await fetch(url)).blob();
  return new Blob([process.getBuiltinModule("node:fs").readFileSync(url)]);
}

export const textAt = async (url: URL): Promise<string> => (await blobAt(url)).text();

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
