export { type DiffOptions, diff } from "./arrange/diff.js";
export { repeat } from "./arrange/repeat.js";
export { split } from "./arrange/split.js";
export { type TakeAlongOptions, takeAlongAxis } from "./arrange/take-along-axis.js";
export { tile } from "./arrange/tile.js";
export { compact, flatnonzero } from "./compact.js";
export { type CumsumOptions, cumsum } from "./cumsum.js";
export { type Histogram, histogram } from "./histogram.js";
export { type RandomOptions, random } from "./random.js";
export { scan } from "./scan.js";
export { type ScatterAddOptions, scatterAdd } from "./scatter-add.js";
export { gatherOp, type ScatterOpOptions, scatterOp } from "./scatter-op.js";
export { searchsorted } from "./searchsorted.js";
export { argsort, type SortOptions, sort, sortByKey } from "./sort.js";
export { erf, erfc } from "./special/erf.js";
export { expm1, log1p, sigmoid } from "./special/exponentials.js";
export { hypot } from "./special/hypot.js";
export { logsumexp, softmax } from "./special/softmax.js";
export { type BincountOptions, bincount } from "./statistics/bincount.js";
export { type CorrcoefOptions, type CovOptions, corrcoef, cov } from "./statistics/cov.js";
export { nanargmax, nanargmin, nanmax, nanmin } from "./statistics/nan-extremes.js";
export {
  nanmean,
  nanprod,
  nanstd,
  nansum,
  nanvar,
  type TotalOptions,
  type VarianceOptions,
} from "./statistics/nan-totals.js";
export {
  median,
  nanmedian,
  nanpercentile,
  nanquantile,
  percentile,
  type QuantileOptions,
  quantile,
} from "./statistics/quantile.js";
export type { ReductionOptions } from "./statistics/reduction.js";
export { topk } from "./topk.js";
export { unique, uniqueCounts } from "./unique.js";
