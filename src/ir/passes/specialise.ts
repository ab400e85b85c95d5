import { type DType, isNarrow, RANGES } from "../../base/dtype.js";
import { times } from "../../base/times.js";
import { Builder } from "../core/builder.js";
import { type KernelIR, STORED_AS } from "../core/kernel.js";
import { type Block, contains, DOMAIN, type Op, type Scalar, type Value } from "../core/nodes.js";
import { type Replace, Rewriter } from "../core/rewrite.js";
import { exactIndex, exactPosition } from "./exact-index.js";
import { prune } from "./prune.js";

/** What a program must know about a call. Sizes are not part of it. */
export interface Specialisation {
  /** Axes of the domain. */
  readonly rank: number;
  /** By slot. */
  readonly dtypes: readonly DType[];
  /** By slot: bit `axis` is set where an input's one element is repeated along that axis. */
  readonly repeats: readonly number[];
}

const POSITIONAL = new Set<Op>(["position", "indexof"]);

/** Whether a kernel asks about the axes of its domain, and so needs a program for each rank. */
export function usesAxes({ body }: KernelIR): boolean {
  return contains(body, (step) => step.kind === "value" && POSITIONAL.has(step.op));
}

/** A stored scalar as the type that the kernel declares. Bytes that are seen as floats span 0–1. */
export function decode(b: Builder, stored: Value, dtype: DType, type: Scalar): Value {
  const value = b.convert(stored, type);
  return dtype === "uint8" && type === "float" ? b.op("div", value, 255) : value;
}

/** A result as its dtype stores it. */
export function encode(b: Builder, value: Value, dtype: DType): Value {
  if (dtype === "float16") return b.op("half", value);
  if (dtype === "bool") return b.convert(b.convert(value, "bool"), "uint");
  if (!isNarrow(dtype) || value.type === "bool") return b.convert(value, STORED_AS[dtype]);
  if (value.type !== "float") return b.convert(b.clamp(value, ...RANGES[dtype]), STORED_AS[dtype]);
  return b.convert(b.op("add", b.op("mul", b.clamp(value, 0, 1), 255), 0.5), "uint");
}

/**
 * Fixes a kernel to one form of call. Afterwards loads and outputs have their stored types, `element` is
 * left only for inputs of the domain's shape, and `indexof` and `index` are gone.
 */
export function specialise({ slots, body }: KernelIR, { rank, dtypes, repeats }: Specialisation): Block {
  const b = new Builder();
  const position = (axis: number, slot = DOMAIN): Value =>
    axis >= rank || (repeats[slot] >> axis) & 1 ? b.int(0) : b.source("position", "int", DOMAIN, axis);

  const replace: Replace = ({ op, type, slot, data }, args) => {
    const read = (how: "element" | "gather" | "peek", indices: readonly Value[]): Value =>
      decode(b, b.source(how, STORED_AS[dtypes[slot]], slot, data, indices), dtypes[slot], type);
    switch (op) {
      case "position":
      case "indexof":
        return position(data, slot);
      case "element":
        return repeats[slot]
          ? read(
              "peek",
              times(rank, (axis) => position(axis, slot)),
            )
          : read(op, []);
      case "gather":
      case "peek":
        return read(op, args);
      case "index":
        return exactIndex(b, args[0]) ?? b.convert(b.op("floor", b.op("add", args[0], 0.25)), "int");
      case "convert":
        return type === "int" ? exactPosition(args[0]) : undefined;
      default:
        return undefined;
    }
  };

  const outputs = slots.flatMap(({ role, width }, slot) => (role === "output" ? times(width, () => dtypes[slot]) : []));
  const values = new Rewriter(b, replace).run(body);
  return prune(b.finish(values.map((value, i) => encode(b, value, outputs[i]))));
}
