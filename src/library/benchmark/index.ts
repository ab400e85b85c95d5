export { type BenchmarkOptions, benchmark, type Timing } from "./against-javascript.js";
export { type CheckOptions, type CheckReport, check } from "./check.js";
export { CONFORMANCE_GROUPS, type Conformance, type ConformanceGroup, conformance } from "./conformance.js";
/** @internal For the repository's benchmark, as are the three below. */
export { BLUR, blurShader, handWrittenSum, TOTAL } from "./glsl/collectives.js";
export type { Comparison, Measurement } from "./glsl/compare.js";
/** @internal */
export { compare, PAIRS } from "./glsl/compare.js";
/** @internal */
export { pullOn } from "./glsl/kernels.js";
/** @internal */
export { rawGl } from "./glsl/raw-gl.js";
