import { ArgumentError, isOnHost, type ResultArray, type Stream } from "brooklet";
import { checkArity, checkOptions, checkStreams, demand } from "../shared/checks.js";
import { isFloat, UNCHECKED } from "../shared/dtypes.js";
import { countBetweenOnHost } from "../shared/host-counts.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { canCountPoints, countPoints } from "../shared/points.js";
import { sortKeys } from "./dtypes.js";
import { MAX_RECORD } from "./merge-sort.js";
import { searchPieces } from "./searchsorted.js";
import { sortAlong } from "./sort-doubles.js";

export interface Histogram {
  readonly counts: Stream<"int32">;
  /** One more than there are bins. A bin holds its lower edge, and the last one its upper edge too. */
  readonly edges: ResultArray<"float64">;
}

/**
 * A histogram sorts the data in pieces, and searches each for every edge. With pieces this long for each edge, the
 * search costs about as much as one more pass of the sort.
 */
const ELEMENTS_PER_EDGE = 8;

function rangeOf(x: Stream): number[] {
  if (x.size === 0) return [0, 1];
  const range = [x.min(), x.max()].map((end) => end.readSync()[0]);
  if (range.every(Number.isFinite)) return range;
  throw new ArgumentError(`histogram: the data runs from ${range[0]} to ${range[1]}, so it needs a finite 'range'`);
}

function edgesOf(
  x: Stream,
  bins: number | ArrayLike<number>,
  range: readonly number[] | undefined,
): ResultArray<"float64"> {
  if (typeof bins !== "number") {
    const edges = Array.isArray(bins) || ArrayBuffer.isView(bins) ? Array.from(bins as ArrayLike<number>) : [];
    const rises = edges.every((edge, i) => typeof edge === "number" && edge >= (edges[i - 1] ?? -Infinity));
    demand(edges.length > 1 && rises, "histogram", "bins", "a count, or an array of two or more rising edges", bins);
    demand(range === undefined, "histogram", "range", "left out when 'bins' gives the edges", range);
    return Float64Array.from(edges);
  }
  const most = x.device.info.maxLength - 1;
  demand(Number.isInteger(bins) && bins > 0 && bins <= most, "histogram", "bins", `a count from 1 to ${most}`, bins);
  const ends = range === undefined ? rangeOf(x) : range;
  const isPair = Array.isArray(ends) && ends.length === 2 && ends.every(Number.isFinite);
  const isRange = isPair && ends[0] <= ends[1] && Number.isFinite((ends[1] - ends[0]) * bins);
  demand(isRange, "histogram", "range", "two finite numbers, the lower first", range);
  const [low, high] = ends[0] < ends[1] ? ends : [ends[0] - 0.5, ends[0] + 0.5];
  return new Float64Array(bins + 1).map((_, i) => (i < bins ? low + (i * (high - low)) / bins : high));
}

/** Each edge in the data's dtype, and a flag that says whether elements equal to it count as below it. */
function boundsOf(edges: Float64Array, { dtype, device }: Stream): [bounds: Stream, isRight: Stream] {
  const isLast = (i: number): boolean => i === edges.length - 1;
  const flags = (test: (i: number) => boolean): Stream =>
    device.stream(new Uint8Array(edges.length).map((_, i) => Number(test(i))));
  if (isFloat(dtype)) return [device.stream(edges, null, dtype), flags(isLast)];
  const [Integers, least] = dtype === "int32" ? [Int32Array, -(2 ** 31)] : [Uint32Array, 0];
  const highest = edges.map((edge, i) => (isLast(i) ? Math.floor(edge) : Math.ceil(edge) - 1));
  const bounds = new Integers(highest.map((bound) => Math.min(Math.max(bound, least), least + 2 ** 32 - 1)));
  return [device.stream(bounds), flags((i) => highest[i] >= least)];
}

/** A binary search for the last edge that `x` is not below. An element outside the edges, or NaN, gets no valid bin. */
const BIN = `kernel void bin(T x<>, T bounds[], bool isRight[], int top, out int r<>) {
  r = -1;
  for (int i = 0, step = top; i < 31 && step > 0; i++, step >>= 1) {
    int edge = r + step;
    r = edge < shapeof(bounds).x && (isRight[edge] ? x > bounds[edge] : x >= bounds[edge]) ? edge : r;
  }
}`;

function binsOf(data: Stream, edges: Float64Array): Stream {
  const { bin } = kernelsOf(data.device, BIN, { T: BROOK_TYPES[data.dtype] });
  return bin(data, ...boundsOf(edges, data), 2 ** (31 - Math.clz32(edges.length)));
}

/**
 * Counts the elements in each of `bins` equal bins, or between the edges given, in O(n log bins) work. Those outside,
 * and NaN, are not counted. With neither edges nor a `range` it waits for the GPU, to learn the data's range.
 */
export function histogram(
  x: Stream,
  bins: number | ArrayLike<number> = 10,
  options: { readonly range?: readonly [low: number, high: number] } = {},
): Histogram {
  checkArity("histogram", arguments, 3);
  checkStreams("histogram", { x });
  const { range } = checkOptions("histogram", options, { range: "any" });
  return x.device.scope(() => {
    const data = sortKeys(x.reshape([x.size]));
    const edges = edgesOf(data, bins, range);
    const count = edges.length - 1;
    if (x.size === 0) return { counts: x.device.zeros([count], "int32"), edges };
    if (isOnHost(x)) return { counts: countBetweenOnHost(data, edges), edges };
    if (canCountPoints(x.device, count)) return { counts: countPoints(binsOf(data, edges), count), edges };
    const piece = Math.max(2 ** Math.ceil(Math.log2(ELEMENTS_PER_EDGE * count)), MAX_RECORD);
    const pieces = sortAlong(data, { axis: 0, piece }).values();
    const before = searchPieces(pieces, Math.min(piece, x.size), ...boundsOf(edges, data)).sum(0, UNCHECKED);
    return { counts: before.slice(1).sub(before.slice(0, -1)).compute(), edges };
  });
}
