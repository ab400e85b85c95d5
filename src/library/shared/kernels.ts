import type { Device, DType, Kernels } from "brooklet";

/** The Brook type that holds a dtype. */
export const BROOK_TYPES: Readonly<Record<DType, string>> = {
  float32: "float",
  int32: "int",
  uint32: "uint",
  uint8: "uint",
  float16: "half",
  float64: "double",
  bool: "uint",
  int16: "int",
  uint16: "uint",
  int64: "double",
};

export type Defines = Readonly<Record<string, string | number | boolean>>;

const compiled = new WeakMap<Device, Map<string, Map<string, Kernels>>>();

/** The kernels of a library's source under these `#define`s, compiled once for a device. */
export function kernelsOf(gpu: Device, source: string, defines: Defines = {}): Kernels {
  const head = Object.entries(defines)
    .map(([name, value]) => `#define ${name} ${typeof value === "boolean" ? Number(value) : value}\n`)
    .join("");
  const sources = compiled.get(gpu) ?? new Map<string, Map<string, Kernels>>();
  const variants = sources.get(source) ?? new Map<string, Kernels>();
  const kernels = variants.get(head) ?? gpu.compile(head + source, { file: "library", precision: "exact" });
  compiled.set(gpu, sources.set(source, variants.set(head, kernels)));
  return kernels;
}
