import { ArgumentError, formatShape, LimitError, ShapeError, type Stream, sameShape } from "brooklet";
import { checkArity, demand, demandWhole } from "../../shared/checks.js";
import { isFloat } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { checkChoice, NORMS } from "../choices.js";
import { NORM_HAMMING, NORM_HAMMING2, NORM_L1, NORM_L2, NORM_L2SQR } from "../constants.js";
import { isHamming, MAX_FLOAT, nearest } from "./nearest.js";

/** A row of the query descriptors, and a row of the train descriptors that is near it. */
export interface DMatch {
  readonly queryIdx: number;
  readonly trainIdx: number;
  /** Always 0, since there is one set of train descriptors. */
  readonly imgIdx: number;
  readonly distance: number;
}

/** The most numbers in a descriptor. A sum of so many squared bytes fits an int. */
const MAX_WIDTH = 32_768;

function checkDescriptors(name: string, query: Stream, train: Stream, norm: number): void {
  const dtypes = isHamming(norm) ? ["uint8"] : ["float32", "uint8"];
  for (const [what, { shape, dtype }] of Object.entries({ queryDescriptors: query, trainDescriptors: train })) {
    if (shape.length !== 2 || shape[1] === 0)
      throw new ShapeError(`${name}: '${what}' must be [count, length], but its shape is ${formatShape(shape)}`);
    if (shape[1] > MAX_WIDTH)
      throw new LimitError(
        `${name}: a descriptor may have ${MAX_WIDTH} numbers, but those of '${what}' have ${shape[1]}`,
      );
    if (dtypes.includes(dtype)) continue;
    const cure = isHamming(norm) && isFloat(dtype) ? "use NORM_L2 for floats" : `use astype("${dtypes[0]}")`;
    throw new ArgumentError(
      `${name}: '${what}' must be ${dtypes.join(" or ")} for this norm, but is ${dtype}; ${cure}`,
    );
  }
  if (query.dtype !== train.dtype)
    throw new ArgumentError(
      `${name}: the descriptors are ${query.dtype} and ${train.dtype}; use astype to make them the same`,
    );
  if (query.shape[1] !== train.shape[1])
    throw new ShapeError(
      `${name}: the descriptors must have one length, but have ${query.shape[1]} and ${train.shape[1]}`,
    );
}

/** A power of two that makes floats as large as they may be, so that the squares of small differences do not vanish. */
function scaleOf(name: string, query: Stream, train: Stream): number {
  if (query.dtype !== "float32") return 1;
  const [largest] = query.abs().max().maximum(train.abs().max()).readSync();
  if (!Number.isFinite(largest))
    throw new ArgumentError(`${name}: the descriptors must be finite, but hold ${largest}`);
  if (largest > MAX_FLOAT)
    throw new LimitError(
      `${name}: the descriptors' numbers may be up to ${MAX_FLOAT.toExponential()} in size, but one is ${largest.toPrecision(3)}; scale them down`,
    );
  return 2 ** Math.min(Math.floor(Math.log2(MAX_FLOAT / largest)), 126);
}

/** Pairs descriptors with their nearest, by trying every pair. Of two at one distance, the lower `trainIdx` comes first. */
export class BFMatcher {
  readonly normType: number;
  /** Whether to keep only the pairs in which each is the other's nearest. */
  readonly crossCheck: boolean;

  constructor(normType: number = NORM_L2, crossCheck = false) {
    checkArity("BFMatcher", arguments, 2);
    checkChoice("BFMatcher", "normType", normType, NORMS, [NORM_L1, NORM_L2, NORM_L2SQR, NORM_HAMMING, NORM_HAMMING2]);
    demand(typeof crossCheck === "boolean", "BFMatcher", "crossCheck", "true or false", crossCheck);
    this.normType = normType;
    this.crossCheck = crossCheck;
  }

  /** The nearest for each query that has one. `mask` is `[queries, train]`, and 0 forbids a pair. It waits for the GPU. */
  match(queryDescriptors: Data, trainDescriptors: Data, mask?: Data | null): DMatch[] {
    checkArity("match", arguments, 3);
    return this.lists("match", queryDescriptors, trainDescriptors, 1, mask).flat();
  }

  /** For each query, its `k` nearest or as many as there are. `compactResult` leaves out empty lists. It waits for the GPU. */
  knnMatch(
    queryDescriptors: Data,
    trainDescriptors: Data,
    k: number,
    mask?: Data | null,
    compactResult = false,
  ): DMatch[][] {
    checkArity("knnMatch", arguments, 5);
    demandWhole("knnMatch", "k", k);
    demand(k === 1 || !this.crossCheck, "knnMatch", "k", "1 with crossCheck", k);
    demand(typeof compactResult === "boolean", "knnMatch", "compactResult", "true or false", compactResult);
    const lists = this.lists("knnMatch", queryDescriptors, trainDescriptors, k, mask);
    return compactResult ? lists.filter((list) => list.length > 0) : lists;
  }

  private lists(
    name: string,
    queryDescriptors: Data,
    trainDescriptors: Data,
    k: number,
    mask?: Data | null,
  ): DMatch[][] {
    const hasMask = mask !== undefined && mask !== null;
    if (hasMask && this.crossCheck) throw new ArgumentError(`${name}: a 'mask' is not supported with crossCheck`);
    const given: Record<string, Data> = { queryDescriptors, trainDescriptors, ...(hasMask && { mask }) };
    return withStreams(name, given, ({ queryDescriptors: query, trainDescriptors: train, mask: allowed }) => {
      checkDescriptors(name, query, train, this.normType);
      const pairs = [query.shape[0], train.shape[0]];
      if (allowed && !sameShape(allowed.shape, pairs))
        throw new ShapeError(`${name}: 'mask' must be ${formatShape(pairs)}, but is ${formatShape(allowed.shape)}`);
      if (pairs.includes(0)) return Array.from({ length: pairs[0] }, () => []);
      return query.device.scope(() => this.search(name, query, train, k, allowed?.ne(0).compute()));
    });
  }

  private search(name: string, query: Stream, train: Stream, k: number, mask?: Stream): DMatch[][] {
    const { normType, crossCheck } = this;
    const scale = scaleOf(name, query, train);
    const [from, to] = [query, train].map((x) => (scale === 1 ? x : x.mul(scale)));
    const { stride, indices, distances } = nearest(from, to, normType, k, mask);
    const back = crossCheck ? nearest(to, from, normType, 1) : undefined;
    const unscaled = (sum: number): number =>
      normType === NORM_L2 ? Math.sqrt(sum) / scale : sum / (normType === NORM_L2SQR ? scale ** 2 : scale);
    return Array.from({ length: query.shape[0] }, (_, queryIdx) => {
      const list: DMatch[] = [];
      for (let i = queryIdx * stride; list.length < Math.min(k, stride) && indices[i] >= 0; i++) {
        if (back && back.indices[indices[i] * back.stride] !== queryIdx) break;
        list.push({ queryIdx, trainIdx: indices[i], imgIdx: 0, distance: Math.fround(unscaled(distances[i])) });
      }
      return list;
    });
  }
}
