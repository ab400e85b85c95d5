// Sums and products. Those of integers are exact, or fail when they are read, unless the caller names a dtype to wrap in.

import { type DType, isDouble, isFloat, isNarrow, RANGES } from "../../base/dtype.js";
import type { Value } from "../../ir/core/nodes.js";
import type { ElementContext, View } from "../lazy/node.js";
import { asserted, narrow } from "./assertions.js";
import { ELEMENTWISE, isUnwrapped, unrounded } from "./elementwise.js";
import { countOf, fold } from "./fold.js";
import type { MethodCall } from "./method-call.js";
import { cast, computed } from "./views.js";

/** The 32-bit dtype that integers are totalled in. That of a mask is signed, so that a difference of counts does not wrap. */
const wordOf = (dtype: DType): DType => (dtype.startsWith("uint") ? "uint32" : "int32");

/** A float16 is infinite from 65,520 up, which a total soon reaches. */
const roomyOf = (dtype: DType): DType => (dtype === "float16" ? "float32" : dtype);

/** A total in `dtype`, which may wrap. */
function plainTotal(call: MethodCall, name: "sum" | "prod", x: View, axes: number[], dtype: DType): View {
  // A narrow result would saturate where it is stored, and must wrap.
  const terms = cast(call, cast(call, x, dtype), isNarrow(dtype) ? "int32" : dtype);
  return unrounded(call, cast(call, fold(call, name, [terms], axes, Number(name === "prod"))[0], dtype));
}

/** The sum of integers of up to 32 bits, as an int64, with no arithmetic on doubles. */
function wideSum(call: MethodCall, x: View, axes: number[]): View {
  const high = wordOf(x.node.dtype) === "int32" ? ELEMENTWISE.rightShift(call, x, 31) : call.full(x.shape, 0, "int32");
  const words = fold(call, "wideSum", [cast(call, x, "uint32"), high], axes, 0);
  const build = ({ b, read }: ElementContext): Value => b.pure("join", "double", [read(0), read(1)]);
  return computed(call.make("int64", words[0].shape, { key: "join", isPointwise: true, build }, words));
}

export function sum(call: MethodCall, x: View, axes: number[], wanted?: DType): View {
  const { dtype } = x.node;
  if (dtype === "int64" && !wanted && !call.runtime.engine.backend.info.doubles && countOf(x, axes) > 1)
    return sum(
      call,
      narrow(call, x, "int32", "the int64 for sum() on WebGL1", `use { dtype: "float32" }`),
      axes,
      "int64",
    );
  if (isFloat(dtype) || isDouble(dtype) || (wanted && !isDouble(wanted)))
    return plainTotal(call, "sum", x, axes, wanted ?? roomyOf(dtype));
  const word = wordOf(dtype);
  const result = wanted ?? (axes.length === x.shape.length ? "int64" : word);
  const canWrap = RANGES[dtype].some((end, i) => Math.abs(end) * countOf(x, axes) > Math.abs(RANGES[word][i]));
  if (!canWrap) return cast(call, plainTotal(call, "sum", x, axes, word), result);
  const exact = wideSum(call, x, axes);
  return isDouble(result)
    ? cast(call, exact, result)
    : narrow(call, exact, word, "the result of sum()", `pass { dtype: "int64" }`);
}

export function prod(call: MethodCall, x: View, axes: number[], wanted?: DType): View {
  const { dtype } = x.node;
  if (wanted || isFloat(dtype) || isDouble(dtype)) return plainTotal(call, "prod", x, axes, wanted ?? roomyOf(dtype));
  const word = wordOf(dtype);
  const product = plainTotal(call, "prod", x, axes, word);
  const [rough] = fold(call, "roughProd", [cast(call, x, "float32")], axes, 1);
  const message = `the result of prod() does not fit ${word}; pass { dtype: "float64" }, or "float32"`;
  return asserted(call, product, isUnwrapped(call, product, rough), message);
}
