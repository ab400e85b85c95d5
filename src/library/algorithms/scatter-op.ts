// Brook's streamScatterOp and streamGatherOp. A stable sort brings together the values for each row of the target, in
// their order, and a segmented scan then gives what the row holds after each. No step depends on how often a row is hit.

import {
  ArgumentError,
  formatShape,
  type HostArray,
  isOnHost,
  type Kernel,
  type KernelArgument,
  type ParameterInfo,
  type ScanOptions,
  type Shape,
  ShapeError,
  Stream,
  sizeOf,
} from "brooklet";
import { checkArity, checkOptions, demand, demandOneOf } from "../shared/checks.js";
import { CLIP, inDType } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { assemble, valueAt } from "../shared/paths.js";
import { changes } from "./changes.js";
import { mergeSort } from "./merge-sort.js";
import { bindConstants } from "./reducer.js";
import source from "./scatter-op.br";
import { CURE, checkIndices, checkRange, checkTarget, checkValues, type Field } from "./scatter-op-arguments.js";
import { searchsorted } from "./searchsorted.js";

export interface ScatterOpOptions {
  /** How many of the target's first axes are indexed: 1 by default. With more, an index is a vector, with x first. */
  readonly axes?: 1 | 2 | 3 | 4;
  /** For an index that is out of range: "raise", the default, is an error, and "drop" changes nothing and reads 0. */
  readonly mode?: "raise" | "drop";
  /** The kernel's constants and gathers, by name. */
  readonly constants?: Readonly<Record<string, KernelArgument>>;
}

type Reducer = Pick<Kernel, "name" | "isReduce" | "parameters"> & {
  over(shape: readonly number[]): unknown;
  scan(options: ScanOptions): unknown;
};

/** A stream, or for a struct an object with one for each field. */
type Elements = Stream | Readonly<Record<string, KernelArgument>>;

/** Calls a form of the reducer on a stream for each field. */
type Merge = (kernel: unknown, inputs: readonly Stream[]) => Stream[];

/** A mask with one element for each row of `rows`, in a shape that broadcasts to that. */
const byRow = (mask: Stream, rows: Stream): Stream => mask.reshape(rows.shape.map((size, axis) => (axis ? 1 : size)));

/**
 * Merges `values[i]` into row `rows[i]` of `targets`, for each field. Gives the new targets, and a function for the
 * rows as each index found them. `inner` is the shape of the elements in a row.
 */
function mergeRows(
  reducer: Reducer,
  merge: Merge,
  targets: readonly Stream[],
  rows: Stream,
  values: readonly Stream[],
  inner: Shape,
): [Stream[], () => Stream[]] {
  const { device, size: count } = rows;
  const sorting = mergeSort(rows, { axis: 0, hasIndices: true });
  const [sorted, order] = [sorting.values(), sorting.indices()];
  const starts = changes(sorted);
  const olds = targets.map((target) => target.take(sorted, 0, CLIP));
  const terms = values.map((each) => each.take(order, 0, CLIP));
  // A reducer has no identity to start from. So the first value for each row is replaced by its merge with the row.
  const pairs = olds.map((old, i) => device.stack([old, terms[i]], 1));
  const firsts = merge(reducer.over([count, 1, ...inner]), pairs).map((first, i) => first.reshape(terms[i].shape));
  if (firsts.some(({ dtype }, i) => dtype === "uint8" && targets[i].dtype === "bool"))
    throw new ArgumentError(`${reducer.name} gives uint8, which a bool target cannot hold; use astype("uint8")`);
  const seeded = firsts.map((first, i) => byRow(starts.ne(0), first).where(first, terms[i]).compute());
  const segments = starts.reshape([count, ...inner.map(() => 1)]).broadcastTo([count, ...inner]);
  const afters = merge(reducer.scan({ segments }), seeded);

  const all = device.arange(targets[0].shape[0]);
  const lasts = searchsorted(sorted, all, { side: "right" }).sub(1);
  const isHit = sorted.take(lasts, 0, CLIP).eq(all);
  const merged = targets.map((target, i) => byRow(isHit, target).where(afters[i].take(lasts, 0, CLIP), target));
  const found = (): Stream[] => {
    const { placeOf, invert } = kernelsOf(device, source, { AXES: 1 });
    const places = isOnHost(rows)
      ? invert(order, device.zeros([count], "int32"))
      : placeOf(rows, sorted, order, 2 ** (31 - Math.clz32(count)));
    const isFirst = starts.take(places, 0, CLIP).ne(0);
    return targets.map((target, i) => {
      const earlier = afters[i].take(places.sub(1), 0, CLIP);
      const seen = byRow(isFirst, earlier).where(target.take(rows, 0, CLIP), earlier);
      return byRow(rows.lt(all.size), seen).where(seen, device.full([], 0, seen.dtype));
    });
  };
  return [merged, found];
}

/** A result in the dtype of its target, which may be narrower than the reducer's. */
function stored(name: string, result: Stream, { target: { dtype } }: Field, shape: Shape): Stream {
  const narrowed = inDType(result, dtype).reshape(shape).compute();
  if (result.dtype === dtype) return narrowed;
  const message = `a result of ${name}() does not fit ${dtype}; convert the target and the values to a wider dtype`;
  return narrowed.assert(narrowed.eq(result.reshape(shape)), message);
}

/** Gives the new target, and if `isGather` then also what was read. */
function update(
  name: string,
  [reducer, target, givenIndices, givenValues, options]: [
    Reducer,
    unknown,
    Stream | HostArray,
    unknown,
    ScatterOpOptions,
  ],
  isGather: boolean,
): unknown[] {
  demand(reducer?.isReduce === true, name, "reducer", "a reduce kernel", reducer);
  const checked = checkOptions(name, options, { axes: "number", mode: "string", constants: "any" });
  const { axes = 1, mode = "raise", constants = {} } = checked;
  demandOneOf(name, "axes", axes, [1, 2, 3, 4]);
  demandOneOf(name, "mode", mode, ["raise", "drop"]);
  const argumentsFor = bindConstants(name, reducer, constants);
  const input = reducer.parameters.find(({ role }) => role === "input") as ParameterInfo;
  const [fields, shape] = checkTarget(name, input, target);
  if (shape.length < axes)
    throw new ShapeError(
      `${name}: the elements of 'target' have the shape ${formatShape(shape)}, so no axis ${axes - 1} to index`,
    );
  const [sizes, rest] = [shape.slice(0, axes).reverse(), shape.slice(axes)];
  const whole = (streams: readonly Stream[]): KernelArgument =>
    assemble(fields.map(({ path }, i) => [path, streams[i]])) as KernelArgument;
  const merge: Merge = (kernel, inputs) => {
    const result = (kernel as Kernel)(...argumentsFor(whole(inputs)));
    return fields.map(({ path }) => valueAt(result, path) as Stream);
  };
  const { device } = fields[0].target;
  return device.scope(() => {
    const [indices, outer] = checkIndices(name, fields[0].target, givenIndices, sizes);
    const values = fields.map((field) => checkValues(name, field, givenValues, [...outer, ...rest]));
    if (mode === "raise" && !(givenIndices instanceof Stream)) checkRange(name, givenIndices, sizes);
    const [count, length] = [sizeOf(outer), sizeOf(sizes)];
    const { rowAt } = kernelsOf(device, source, { AXES: axes });
    const positions = inDType(indices, "int32").reshape([count, axes]);
    const rows = rowAt.over([count])(positions, [...sizes, 1, 1, 1].slice(0, 4), length);
    // Rows of one element lose their axis, so that a fragment can make several of them.
    const inner = sizeOf(rest) === 1 ? [] : [sizeOf(rest)];
    const inRows = (x: Stream, i: number, size: number): Stream => x.reshape([size, ...inner, ...fields[i].vector]);
    const targets = fields.map((field, i) => inRows(field.target, i, length));
    const terms = values.map((each, i) => inRows(each, i, count));
    const [merged, found] =
      count * sizeOf(shape) > 0
        ? mergeRows(reducer, merge, targets, rows, terms, inner)
        : [targets, () => terms.map(({ shape, dtype }) => device.zeros(shape, dtype))];

    const finished = (results: readonly Stream[], like: readonly Stream[]): KernelArgument =>
      whole(
        results.map((result, i) => {
          const own = stored(name, result, fields[i], like[i].shape);
          if (mode === "drop" || !(givenIndices instanceof Stream)) return own;
          return own.assert(rows.lt(length), `${name}() is given an index that is out of range; ${CURE}`);
        }),
      );
    const olds = fields.map((field) => field.target);
    return isGather ? [finished(merged, olds), finished(found(), values)] : [finished(merged, olds)];
  });
}

/**
 * A new stream: `target` with each of `values` merged in at its index by a reduce kernel, in their order. It is Brook's
 * `streamScatterOp`. A number stands for that value at every index.
 */
export function scatterOp<X extends Elements>(
  reducer: Reducer,
  target: X,
  indices: Stream | HostArray,
  values: Elements | HostArray | number,
  options: ScatterOpOptions = {},
): X {
  checkArity("scatterOp", arguments, 5);
  return update("scatterOp", [reducer, target, indices, values, options], false)[0] as X;
}

/**
 * As `scatterOp`, which gives the new `target`. `fetched` has, for each index, what the target held there just before
 * that merge. It is Brook's `streamGatherOp`, and with a sum it is an atomic fetch-and-add whose order is fixed.
 */
export function gatherOp<X extends Elements>(
  reducer: Reducer,
  target: X,
  indices: Stream | HostArray,
  values: Elements | HostArray | number,
  options: ScatterOpOptions = {},
): { fetched: X; target: X } {
  checkArity("gatherOp", arguments, 5);
  const [merged, fetched] = update("gatherOp", [reducer, target, indices, values, options], true) as X[];
  return { fetched, target: merged };
}
