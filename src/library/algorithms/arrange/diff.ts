import { type DType, Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demandWhole } from "../../shared/checks.js";
import type { Data } from "../../shared/operands.js";
import { isOptions } from "../statistics/reduction.js";
import { sliceAlong } from "./slice-along.js";

export interface DiffOptions {
  /** How many times to take differences: once, by default. */
  readonly n?: number;
  /** The last one, by default. */
  readonly axis?: number;
  /** Joined to the start of the axis first. A single number stands for a whole slice. */
  readonly prepend?: Data | number;
  /** Joined to its end. */
  readonly append?: Data | number;
}

function extended(x: Stream, axis: number, { prepend, append }: DiffOptions): Stream {
  const gpu = x.device;
  const edge = x.shape.with(axis, 1);
  const parts = [prepend, x, append].flatMap((part): Data[] => {
    // Adding gives a number the dtype that it would have beside `x`.
    if (typeof part === "number") return [gpu.full(edge, 0, x.dtype).add(part)];
    return part === undefined
      ? []
      : [part instanceof Stream && part.shape.length === 0 ? part.broadcastTo(edge) : part];
  });
  return gpu.concatenate(parts, axis);
}

/** Each element less the one before it, so the axis loses one element. For a mask, it is whether they differ. The result is lazy. */
export function diff<D extends DType>(
  x: Stream<D>,
  n?: number,
  axis?: number,
): Stream<D extends "int16" ? "int32" : D extends "uint16" ? "uint32" : D>;
export function diff(x: Stream<"float32">, options: Pick<DiffOptions, "n" | "axis">): Stream<"float32">;
export function diff(x: Stream, n?: number | DiffOptions, options?: number | Omit<DiffOptions, "n">): Stream;
export function diff(x: Stream, order: number | DiffOptions = {}, more?: number | Omit<DiffOptions, "n">): Stream {
  checkArity("diff", arguments, 3);
  checkStreams("diff", { x });
  const kinds = { axis: "number", prepend: "any", append: "any" } as const;
  const options: DiffOptions =
    isOptions(order) && more === undefined
      ? checkOptions("diff", order as DiffOptions, { n: "number", ...kinds })
      : { ...checkOptions("diff", more ?? {}, kinds), n: arguments[1] };
  const { n = 1 } = options;
  demandWhole("diff", "n", n, 0);
  const axis = checkAxis("diff", options.axis ?? -1, x.shape);
  const gpu = x.device;
  return gpu.scope(() => {
    if (n === 0) return x.reshape(x.shape);
    let result = extended(x, axis, options);
    if (n >= result.shape[axis]) result = sliceAlong(result, axis, 0, 0);
    for (let i = 0; i < n && (i === 0 || result.shape[axis] > 0); i++) {
      const before = result;
      result = gpu.scope(() => {
        const [later, earlier] = [sliceAlong(before, axis, 1, null), sliceAlong(before, axis, null, -1)];
        return before.dtype === "bool" ? later.ne(earlier) : later.sub(earlier);
      });
      before.dispose();
    }
    return result;
  });
}
