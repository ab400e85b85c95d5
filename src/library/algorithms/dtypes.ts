import type { Stream } from "brooklet";
import { widen } from "../shared/dtypes.js";

/** The same numbers in a dtype of 32 bits, to sort. float64 stays as it is. */
export function sortKeys(x: Stream): Stream {
  if (x.dtype !== "int64") return widen(x);
  const keys = x.astype("int32");
  return keys.assert(keys.eq(x), `int64 can be ordered only if it fits int32; use astype("float64"), or "float32"`);
}
