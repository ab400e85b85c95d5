// Batches of matrices that are small enough for one fragment's registers. Each job takes one draw.

import type { Kernels, Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import scale from "./scale.br";
import { FLOAT_SCALE } from "./scale.js";
import source from "./small.br";

/** A larger matrix would leave a GPU too few fragments to run while others wait for their reads. */
const MAX_SIDE = 8;

export const isSmallBatch = ({ shape, dtype }: Stream): boolean =>
  dtype === "float32" && shape.length === 3 && shape[1] <= MAX_SIDE;

export function smallKernels(a: Stream): Kernels {
  const [, N] = a.shape;
  const steps = Array.from({ length: N }, (_, k) => `{ int k = ${k}; __VA_ARGS__ }`).join(" ");
  const TAIL = N > 4 ? ", out float4 tail<>" : "";
  return kernelsOf(a.device, scale + source, { ...FLOAT_SCALE, N, TAIL, "EACH(...)": steps });
}

/** Solves `[count, n, n]` for `[count, n, sides]`, and refines once. */
export function solveSmall(a: Stream, b: Stream): Stream {
  const [count, n, sides] = b.shape;
  const parts: Stream[] = [smallKernels(a).solveColumn.over([count * sides])(a, b, sides)].flat();
  const columns = (n > 4 ? a.device.concatenate(parts, 1) : parts[0]).slice(null, [null, n]);
  return sides === 1 ? columns.reshape(b.shape) : columns.reshape([count, sides, n]).transpose([0, 2, 1]);
}
