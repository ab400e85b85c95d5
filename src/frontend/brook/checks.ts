// Run-time checks, for indices out of range and for new NaNs. Those that a device asks for become `report` steps in the
// IR, which only the CPU back end can run.

import { isInside } from "../../ir/core/address.js";
import { statusOf } from "../../ir/core/failures.js";
import type { Report } from "../../ir/core/kernel.js";
import { isReal, type Value } from "../../ir/core/nodes.js";
import type { Context, Typed } from "./context.js";
import type { Token } from "./lexer.js";
import { diagnose } from "./source.js";
import type { Type } from "./types.js";

export function report(cx: Context, condition: Value, values: readonly Value[], what: Report): void {
  if (condition.op !== "const" || condition.data)
    cx.b.effect("report", cx.reports.push(what) - 1, [condition, ...values]);
}

function reportFault(
  cx: Context,
  at: Token,
  isFault: Value,
  values: Value[],
  say: (numbers: number[]) => string,
): void {
  report(cx, isFault, values, {
    isFault: true,
    describe: (numbers, element) => diagnose(at, `${say([...numbers])}, for element [${element.join(", ")}]`).text,
  });
}

export function checkRange(cx: Context, at: Token, slot: number, indices: readonly Value[]): void {
  if (!cx.module.options.checksRange) return;
  const { b } = cx;
  const sizes = indices.map((_, axis) => b.source("size", "int", slot, axis));
  const isOutside = b.op(
    "not",
    isInside(b, indices, (axis) => sizes[axis]),
  );
  reportFault(cx, at, isOutside, [...indices, ...sizes], (numbers) => {
    const [index, shape] = [numbers.splice(0, indices.length).reverse(), numbers.reverse()];
    return `${at.text}[${index.join("][")}] is out of range of the shape [${shape.join(", ")}]`;
  });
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
  if (cx.module.options.checksRange)
    reportFault(cx, at, isOutside, [index], ([number]) => `the index ${number} is out of range of ${type.name}`);
  else if (cx.canFail && !isGathered && (isOutside.op !== "const" || isOutside.data)) {
    const reason = `this index is out of range of ${type.name}; clamp it, or use a longer array`;
    b.effect("fail", statusOf(diagnose(at, reason).text), [isOutside]);
  }
}

/** Reports a result that is NaN though no operand is. */
export function checkNan(cx: Context, at: Token, operands: readonly Typed[], result: Typed): void {
  if (!cx.module.options.checksNan) return;
  const { b } = cx;
  const given = operands.flatMap(({ values }) => values);
  const anyNan = (values: readonly Value[]): Value =>
    values.reduce((any, x) => (isReal(x.type) ? b.op("or", any, b.op("isnan", x)) : any), b.const("bool", 0));
  const isPerComponent = operands.every(({ values }) => values.length === 1 || values.length === result.values.length);
  const sources = (i: number): Value[] =>
    isPerComponent && at.text !== "normalize" && at.text !== "cross" && at.text !== "reflect"
      ? operands.map(({ values }) => values[i % values.length])
      : given;
  const isNew = result.values
    .map((value, i) => b.op("and", anyNan([value]), b.op("not", anyNan(sources(i)))))
    .reduce((x, y) => b.op("or", x, y));
  reportFault(cx, at, isNew, given, (numbers) => {
    return `'${at.text}' made a NaN from ${numbers.map((number) => Number(number.toPrecision(7))).join(", ")}`;
  });
}
