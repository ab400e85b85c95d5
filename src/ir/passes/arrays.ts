// A local array is changed in place, but each change gives a new version: an int that only puts the reads and stores in
// order. The steps `array`, `store` and `read` have the array's number as their `data`, and their indices are in range.

import { dependencies } from "../analysis/dependence.js";
import { type Block, type Scalar, type Value, walk } from "../core/nodes.js";
import { type Parts, Splitter } from "../core/splitter.js";
import { prune } from "./prune.js";

/** Makes each version of the given arrays one value for each element. */
class ArraySplitter extends Splitter {
  /** `arrays` gives the step that fills each, by its number, and `versions` that of the array that a phi stands for. */
  constructor(
    readonly arrays: ReadonlyMap<number, Value>,
    readonly versions: ReadonlyMap<Value, Value>,
    readonly splitsTables: boolean,
  ) {
    super();
  }

  split(block: Block): Block {
    this.run(block);
    return prune(this.b.finish(block.yields.flatMap((value) => this.partsOf(value))));
  }

  protected typesOf(phi: Value): Scalar[] {
    return (this.versions.get(phi)?.args ?? [phi]).map(({ type }) => type);
  }

  /** On a path that does not declare the array, its version is a constant, and is never read. */
  protected override into(value: Value, phi: Value): Parts {
    const isUnset = value.op === "const" && this.versions.has(phi);
    return isUnset ? this.typesOf(phi).map((type) => this.b.const(type, 0)) : this.partsOf(value);
  }

  protected lower(value: Value): Parts {
    const { b } = this;
    const { op, type, data } = value;
    if (op === "const") return [b.const(type, data)];
    const parts = value.args.map((arg) => this.partsOf(arg));
    if (op === "lookup" && this.splitsTables) return [b.pick(parts[0][0], parts.slice(1).flat())];
    if (!isOfArray(value) || !this.arrays.has(data)) return [b.copy(value, parts.flat())];
    if (op === "array") return parts.flat();
    const [elements, [index], stored] = parts;
    if (index.op === "const") return stored ? elements.with(index.data, stored[0]) : [elements[index.data]];
    if (!stored) return [b.pick(index, elements)];
    return elements.map((element, i) => b.select(b.op("eq", index, i), stored[0], element));
  }
}

const isOfArray = ({ op }: Value): boolean => op === "array" || op === "store" || op === "read";

/**
 * Turns local arrays into plain values and selects, if they have more scalars than `longest` or only constant indices.
 * With any limit, all tables go too. Gives the same block if there are none.
 */
export function withoutArrays(block: Block, longest = 0): Block {
  let splitsTables = false;
  const arrays = new Map<number, Value>();
  const accesses: Value[] = [];
  walk(block, (step) => {
    if (step.kind !== "value") return;
    if (step.op === "lookup") splitsTables = longest < Infinity;
    else if (step.op === "array") arrays.set(step.data, step);
    else if (isOfArray(step)) accesses.push(step);
  });
  for (const { args, data } of accesses)
    if (args[1].op !== "const" && (arrays.get(data)?.args.length ?? 0) <= longest) arrays.delete(data);
  if (arrays.size === 0 && !splitsTables) return block;

  const graph = dependencies(block);
  const versions = new Map<Value, Value>();
  for (const { args, data } of accesses) {
    const array = arrays.get(data);
    for (let pending = [args[0]], next = pending.pop(); array && next; next = pending.pop()) {
      if (next.op !== "phi" || versions.has(next)) continue;
      versions.set(next, array);
      pending.push(...(graph.get(next) ?? []).filter((step) => step.kind === "value"));
    }
  }
  return new ArraySplitter(arrays, versions, splitsTables).split(block);
}
