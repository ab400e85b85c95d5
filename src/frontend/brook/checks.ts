// The effects of a kernel: what it reports on the CPU back end, and how it fails on any.

import { isInside } from "../../ir/core/address.js";
import { statusOf } from "../../ir/core/failures.js";
import type { Report } from "../../ir/core/kernel.js";
import type { Value } from "../../ir/core/nodes.js";
import type { Context } from "./context.js";
import type { Token } from "./lexer.js";
import { diagnose } from "./source.js";
import type { Type } from "./types.js";

export function report(cx: Context, condition: Value, values: readonly Value[], what: Report): void {
  if (condition.op !== "const" || condition.data)
    cx.b.effect("report", cx.reports.push(what) - 1, [condition, ...values]);
}

/** Fails on an index that is out of range of a local array or a vector. One that `isGathered` is clamped instead. */
export function checkIndex(cx: Context, at: Token, type: Type, index: Value, isGathered?: boolean): void {
  if (type.kind === "struct") return;
  const { b } = cx;
  const length = b.int(type.kind === "array" ? type.length : type.width);
  const isOutside = b.op(
    "not",
    isInside(b, [index], () => length),
  );
  const debugCheck = cx.module.options.checks?.index;
  if (debugCheck) debugCheck(cx, at, type, index, isOutside);
  else if (cx.canFail && !isGathered && (isOutside.op !== "const" || isOutside.data)) {
    const reason = `this index is out of range of ${type.name}; clamp it, or use a longer array`;
    b.effect("fail", statusOf(diagnose(at, reason).text), [isOutside]);
  }
}
