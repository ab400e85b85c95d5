import { times } from "../../base/times.js";
import { Builder } from "../core/builder.js";
import { type KernelIR, makeSlot, type Slot } from "../core/kernel.js";
import { DOMAIN, type Value } from "../core/nodes.js";
import { call } from "../core/rewrite.js";
import type { ReducerIR } from "./fold.js";

/**
 * The reducer with one more input and output, which is not 0 where a segment starts. Nothing is combined across a start.
 * It is an int, since beside a byte a fragment on WebGL1 would have to make four of everything else.
 */
export function segmented(reducer: ReducerIR): ReducerIR {
  const b = new Builder();
  const types = [...reducer.body.yields.map(({ type }) => type), "int" as const];
  const [left, right] = times(2, (side) =>
    types.map((type, i) => b.source("argument", type, 0, side * types.length + i)),
  );
  const [hasStarted, starts] = [left.pop(), right.pop()] as Value[];
  const values = b.when(b.op("eq", starts, 0), () => call(b, reducer.body, [...left, ...right]), right);
  const slots = [...reducer.slots, makeSlot("input", "int"), makeSlot("output", "int")];
  return { ...reducer, slots, body: b.finish([...values, b.select(b.op("eq", starts, 0), hasStarted, starts)]) };
}

/**
 * `(initial, elements, starts?) → elements`, each one place later along `axis`, with `initial` first in each segment.
 * The inclusive scan of this is the exclusive scan of the elements.
 */
export function makeShift(field: Slot, rank: number, axis: number, isSegmented: boolean): KernelIR {
  const b = new Builder();
  const { type, width } = field;
  const slots = [
    makeSlot("constant", type, width),
    makeSlot("gather", type, width, rank),
    makeSlot("output", type, width),
  ];
  const position = times(rank, (i) => b.source("position", "int", DOMAIN, i));
  const starts = isSegmented
    ? b.source("element", "bool", slots.push(makeSlot("input", "bool")) - 1)
    : b.const("bool", 0);
  const isFirst = b.op("or", starts, b.op("eq", position[axis], 0));
  const before = position.with(axis, b.op("sub", position[axis], 1));
  const values = times(width, (k) =>
    b.select(isFirst, b.source("constant", type, 0, k), b.source("peek", type, 1, k, before)),
  );
  return { name: "shift", slots, body: b.finish(values) };
}

/**
 * The last step of an inclusive scan along `axis`. It takes the reducer's arguments, then for each input the scanned
 * totals of its blocks of `span` elements, and then any starts of segments. An element is the total before its block,
 * and then its block so far.
 */
export function makeScan(reducer: ReducerIR, rank: number, axis: number, span: number, isSegmented: boolean): KernelIR {
  const b = new Builder();
  const asGather = (slot: Slot): Slot => (slot.role === "input" ? { ...slot, role: "gather", rank } : slot);
  const inputs = [...reducer.slots.keys()].filter((slot) => reducer.slots[slot].role === "input");
  const added = [...inputs.map((slot) => reducer.slots[slot]), ...(isSegmented ? [makeSlot("input", "int")] : [])];
  const slots = [...reducer.slots, ...added].map(asGather);
  const position = times(rank, (i) => b.source("position", "int", DOMAIN, i));
  const read = (from: readonly number[], index: Value): Value[] =>
    from.flatMap((slot) =>
      times(slots[slot].width, (k) => b.source("peek", slots[slot].type, slot, k, position.with(axis, index))),
    );
  const { body } = isSegmented ? segmented(reducer) : reducer;
  const own = isSegmented ? [...inputs, slots.length - 1] : inputs;

  const start = b.op("and", position[axis], -span);
  const offset = b.op("and", position[axis], span - 1);
  let local = read(own, start);
  for (let i = 1; i < span; i++) {
    const [earlier, next] = [local, read(own, b.op("add", start, i))];
    local = b.when(b.op("le", b.int(i), offset), () => call(b, body, [...earlier, ...next]), earlier);
  }
  const block = b.op("shr", position[axis], Math.log2(span));
  const totals = inputs.map((_, i) => reducer.slots.length + i);
  const before = [...read(totals, b.op("sub", block, 1)), ...(isSegmented ? [b.int(0)] : [])];
  const result = b.when(b.op("lt", b.int(0), block), () => call(b, body, [...before, ...local]), local);
  return { ...reducer, slots, body: b.finish(result.slice(0, reducer.body.yields.length)) };
}
