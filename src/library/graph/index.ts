export { ConvergenceError, FormatError, NegativeCycleError, VertexRangeError } from "../shared/errors.js";
export type { Progress, ProgressOptions } from "../shared/progress.js";
export { type Components, components } from "./components.js";
export { readEdgeList } from "./edge-list.js";
export { erdosRenyi, grid, type RandomGraphOptions, type RmatOptions, rmat } from "./generators.js";
export { fromEdges, type Graph, type GraphOptions } from "./graph.js";
export { type PageRankOptions, pageRank } from "./page-rank.js";
export { bfs, type Paths, shortestPaths } from "./paths.js";
