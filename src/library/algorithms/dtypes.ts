import { ArgumentError, type Stream } from "brooklet";
import { widen } from "../shared/dtypes.js";

/** Rejects float64, since sort keys have 32 bits. */
export function checkSortable(name: string, { dtype }: Stream): void {
  if (dtype === "float64") throw new ArgumentError(`${name} cannot order float64; convert it with astype("float32")`);
}

/** The same numbers in a dtype of 32 bits, to sort. */
export function sortKeys(x: Stream): Stream {
  if (x.dtype !== "int64") return widen(x);
  const keys = x.astype("int32");
  return keys.assert(keys.eq(x), `int64 can be ordered only if it fits int32; convert it with astype("float32")`);
}
