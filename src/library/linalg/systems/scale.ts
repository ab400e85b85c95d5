import type { Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import source from "./scale.br";

export const FLOAT_SCALE = { T: "float", SHIFT: "16777216.0" };
const DOUBLE_SCALE = { T: "double", SHIFT: "9007199254740992.0" };

/** For each line along `axis`, which is kept, a power of two near its largest size. That of zeros is 1. */
export function unitsOf(x: Stream, axis: number): Stream {
  const { units } = kernelsOf(x.device, source, x.dtype === "float64" ? DOUBLE_SCALE : FLOAT_SCALE);
  return units(x.abs().max(axis, { keepdims: true }));
}
