// The search behind BFMatcher. It never holds the distances of all pairs at once.

import type { Kernels, Stream } from "brooklet";
import { sortByKey } from "brooklet/algorithms";
import { kernelsOf } from "../../shared/kernels.js";
import { NORM_HAMMING, NORM_HAMMING2, NORM_L1 } from "../constants.js";
import source from "./nearest.br";

/** For each query, `stride` train descriptors, the nearest first. An index of -1 is none. L2's distances are squared. */
export interface Neighbours {
  readonly stride: number;
  readonly indices: ArrayLike<number>;
  readonly distances: ArrayLike<number>;
}

/** Descriptors as nearest.br takes them, and its kernels for them. */
interface Search {
  readonly kernels: Kernels;
  readonly inputs: readonly [query: Stream, train: Stream, table: Stream, mask: Stream];
  readonly sumType: "int32" | "float32";
  readonly queries: number;
}

type Pairs = { readonly distance: Stream; readonly index: Stream };

/** The largest float in a descriptor. The squares of the longest descriptor's differences then sum to less than `FAR`. */
export const MAX_FLOAT = 1e16;
/** Past every distance, by the dtype that it is summed in. */
const FAR = { int32: 2 ** 31 - 128, float32: 2 ** 126 };
/** The most loop iterations of a fragment in one pass, which is within every driver's limit. */
const PASS_ITERATIONS = 40_000;
/** A shorter slice of the train descriptors would cost more to merge than to search. */
const MIN_SLICE = 32;
const MAX_SLICES = 1024;
/** Each search finds two more neighbours. For more than this many, one sort is quicker. */
const MAX_SEARCHED = 32;
/** The most distances that are sorted at once. */
const BLOCK = 2 ** 21;

export const isHamming = (norm: number): boolean => norm === NORM_HAMMING || norm === NORM_HAMMING2;

/** The Hamming distance between any two bytes, for a device on which operations on bits are slow. */
function byteDistances(norm: number): Uint8Array {
  const [width, field] = norm === NORM_HAMMING2 ? [2, 3] : [1, 1];
  const counts = new Uint8Array(256);
  for (let x = 1; x < 256; x++) counts[x] = counts[x >> width] + Number((x & field) !== 0);
  return new Uint8Array(65_536).map((_, i) => counts[(i >> 8) ^ (i & 255)]);
}

/** Pads with zeros until each side is a multiple of its unit. */
const padded = (x: Stream, units: number[]): Stream =>
  x.pad(x.shape.map((size, axis): [number, number] => [0, (units[axis] - (size % units[axis])) % units[axis]]));

function prepare(query: Stream, train: Stream, norm: number, k: number, mask?: Stream): Search {
  const gpu = query.device;
  const COUNTS_BITS = isHamming(norm) && gpu.info.nativeIntegers;
  const LOOKS_UP = isHamming(norm) && !COUNTS_BITS;
  const [unit, width] = [COUNTS_BITS ? 16 : 4, query.shape[1]];
  // Floats are quicker, and hold a short sum of squared bytes exactly.
  const isWhole = COUNTS_BITS || (query.dtype === "uint8" && width * 255 ** 2 > 2 ** 24);
  const sumType = isWhole ? "int32" : "float32";
  const kernels = kernelsOf(gpu, source, {
    T: COUNTS_BITS ? "uint" : query.dtype === "uint8" ? "int" : "float",
    S: isWhole ? "int" : "float",
    GROUPS: Math.ceil(width / unit),
    COUNTS_BITS,
    LOOKS_UP,
    PAIRS: COUNTS_BITS && norm === NORM_HAMMING2,
    SQUARES: norm !== NORM_L1,
    HAS_MASK: mask !== undefined,
    RESUMES: k > 2,
    FAR: FAR[sumType],
  });
  const inFours = (x: Stream): Stream => x.reshape([x.shape[0], -1, 4]);
  const [rows, others] = [padded(query, [4, unit]), padded(train, [1, unit])].map((x) =>
    COUNTS_BITS ? kernels.pack(inFours(x)) : x,
  );
  const table = LOOKS_UP ? gpu.stream(byteDistances(norm), [256, 256]) : gpu.zeros([1, 1], "uint8");
  return {
    kernels,
    inputs: [rows.transpose().compute(), inFours(others).compute(), table, mask ?? gpu.zeros([1, 1], "bool")],
    sumType,
    queries: query.shape[0],
  };
}

/**
 * The nearest two after those that are `known`. Each fragment searches a slice of the train descriptors, and there are
 * enough slices to fill the device.
 */
function nextTwo({ kernels, inputs, sumType }: Search, known: Pairs): Pairs {
  const [{ device: gpu, shape }, train] = inputs;
  const [queries, [count, groups]] = [shape[1], train.shape];
  // A fragment has four queries.
  const wanted = Math.min(Math.ceil((4 * gpu.info.tuning.minFragments) / queries), MAX_SLICES);
  const length = 4 * Math.ceil(Math.max(count / wanted, MIN_SLICE) / 4);
  const states = [Math.ceil(count / length), queries, 2];
  const best = {
    distance: gpu.full(states, FAR[sumType], sumType).compute(),
    index: gpu.full(states, -1, "int32").compute(),
  };
  const most = Math.max(Math.floor(PASS_ITERATIONS / (groups + 2) / 4), 1);
  for (let start = 0; start < length; start += 4 * most)
    kernels.search(...inputs, length, start, Math.min(most, (length - start) / 4), known, best, best);
  return kernels.merge.over([1, queries])(best.distance, best.index) as unknown as Pairs;
}

function nearestFew(search: Search, k: number): Neighbours {
  const gpu = search.inputs[0].device;
  const found: Pairs[] = [];
  const none = { distance: gpu.full([1, 1, 2], -1, search.sumType), index: gpu.full([1, 1, 2], -1, "int32") };
  while (2 * found.length < k) found.push(gpu.scope(() => nextTwo(search, found.at(-1) ?? none)));
  const read = (field: keyof Pairs): ArrayLike<number> =>
    gpu
      .concatenate(
        found.map((pairs) => pairs[field]),
        2,
      )
      .readSync();
  return { stride: 2 * found.length, indices: read("index"), distances: read("distance") };
}

/** Sorts the distances of a block of queries at a time. The sort is stable, so ties stay in the order of their indices. */
function nearestMany({ kernels, inputs, sumType, queries }: Search, k: number): Neighbours {
  const { device: gpu, shape } = inputs[1];
  const [count, stride] = [shape[0], Math.min(k, shape[0])];
  const rows = Math.min(Math.ceil(BLOCK / count), queries);
  const blocks = Array.from({ length: Math.ceil(queries / rows) }, (_, block) =>
    gpu.scope(() => {
      const all = kernels.distances.over([rows, count])(...inputs, block * rows);
      const { keys, values } = sortByKey(all, gpu.arange(count).broadcastTo(all.shape), { axis: 1 });
      return [keys.lt(FAR[sumType]).where(values, -1), keys].map((x) => x.slice(null, [null, stride]).compute());
    }),
  );
  const [indices, distances] = [0, 1].map((part) => gpu.concatenate(blocks.map((block) => block[part])).readSync());
  return { stride, indices, distances };
}

/** The `k` or more nearest rows of `train` for each row of `query`. Neither is empty, and no float is past `MAX_FLOAT`. */
export function nearest(query: Stream, train: Stream, norm: number, k: number, mask?: Stream): Neighbours {
  return query.device.scope(() => {
    const search = prepare(query, train, norm, k, mask);
    return k <= MAX_SEARCHED ? nearestFew(search, Math.min(k, train.shape[0])) : nearestMany(search, k);
  });
}
