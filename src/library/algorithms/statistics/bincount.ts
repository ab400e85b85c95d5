import { ArgumentError, formatShape, isOnHost, LimitError, ShapeError, type Stream, sameShape } from "brooklet";
import { checkArity, checkOptions, demandWhole } from "../../shared/checks.js";
import { isFloat, widen } from "../../shared/dtypes.js";
import { countOnHost } from "../../shared/host-counts.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { canCountPoints, countPoints } from "../../shared/points.js";
import { scatterAdd } from "../scatter-add.js";
import { isOptions } from "./reduction.js";

export interface BincountOptions {
  /** What each element adds to its bin, in place of 1. The result then has their dtype, widened to 32 bits. */
  readonly weights?: Data;
  /** The result has at least this many bins. */
  readonly minlength?: number;
}

/** One more than the greatest element. It waits for the GPU. */
function lengthFor(x: Stream): number {
  if (x.size === 0) return 0;
  const [least, greatest] = x.device.stack([x.min(), x.max()]).readSync();
  if (least < 0) throw new ArgumentError(`bincount: 'x' must hold no negative number, but holds ${least}`);
  const { maxLength } = x.device.info;
  if (greatest < maxLength) return greatest + 1;
  throw new LimitError(
    `bincount: 'x' holds ${greatest}, but a stream has room for ${maxLength} bins; use uniqueCounts`,
  );
}

function count({ x, weights }: { x: Stream; weights?: Stream }, minlength: number): Stream {
  const gpu = x.device;
  if (isFloat(x.dtype))
    throw new ArgumentError(`bincount: 'x' must be integers, but is ${x.dtype}; use astype("int32")`);
  if (x.shape.length !== 1)
    throw new ShapeError(`bincount: 'x' must have one axis, but its shape is ${formatShape(x.shape)}; use flatten()`);
  if (weights && !sameShape(weights.shape, x.shape))
    throw new ShapeError(
      `bincount: 'weights' has the shape ${formatShape(weights.shape)}, but 'x' has ${formatShape(x.shape)}`,
    );
  return gpu.scope(() => {
    const bins = Math.max(lengthFor(x), minlength);
    if (!weights && isOnHost(x)) return countOnHost(x, bins);
    if (!weights && x.size > 0 && canCountPoints(gpu, bins)) return countPoints(x, bins);
    const terms = weights ? widen(weights) : gpu.ones(x.shape, "int32");
    return scatterAdd(gpu.zeros([bins], terms.dtype), x, terms, { mode: "drop" });
  });
}

/** How often each whole number from 0 up occurs in `x`. It waits for the GPU, to learn the greatest. */
export function bincount(x: Stream, options?: Pick<BincountOptions, "minlength">): Stream<"int32">;
export function bincount(x: Data, options?: BincountOptions): Stream;
export function bincount(x: Data, weights?: Data | null, options?: Pick<BincountOptions, "minlength">): Stream;
export function bincount(x: Data, second?: BincountOptions | Data | null, third?: BincountOptions): Stream {
  checkArity("bincount", arguments, 3);
  const { weights, minlength = 0 }: BincountOptions =
    isOptions(second) && third === undefined
      ? checkOptions("bincount", second as BincountOptions, { weights: "any", minlength: "number" })
      : {
          ...checkOptions<Pick<BincountOptions, "minlength">>("bincount", third ?? {}, { minlength: "number" }),
          weights: (second ?? undefined) as Data | undefined,
        };
  demandWhole("bincount", "minlength", minlength, 0);
  if (weights === undefined) return withStreams("bincount", { x }, (given) => count(given, minlength));
  return withStreams("bincount", { x, weights }, (given) => count(given, minlength), {
    x: "int32",
    weights: "float32",
  });
}
