import type { Stream } from "brooklet";
import { checkArity, checkOptions } from "../shared/checks.js";
import { UNCHECKED } from "../shared/dtypes.js";
import { NegativeCycleError } from "../shared/errors.js";
import { kernelsOf } from "../shared/kernels.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { segmentedReduce } from "../shared/segments.js";
import { readScalars, withState } from "../shared/state.js";
import { pointerJump } from "../shared/union-find.js";
import { allPairs } from "./all-pairs.js";
import { checkGraph, checkWeights, type Graph } from "./graph.js";
import { indexOfSource, labelOf } from "./ids.js";
import source from "./paths.br";

export interface Paths<D extends "int32" | "float32"> {
  readonly distances: Stream<D>;
  /** The vertex before each on its path: -1 for the source, and where there is no path. */
  readonly predecessors: Stream<"int32">;
}

const SHORTEST = {
  T: "float2",
  "MERGE(a, b)": "(a.x < b.x || (a.x == b.x && a.y < b.y) ? a : b)",
  NONE: "float2(1.0 / 0, -1)",
};
/** The most rounds between two checks for convergence. Batches start smaller, since most graphs are shallow. */
const MAX_BATCH = 32;

/** Single-source shortest paths. Each round relaxes every edge. */
async function bellmanFord(
  name: string,
  graph: Graph,
  start: number | string,
  isWeighted: boolean,
  options: ProgressOptions,
): Promise<Paths<"float32">> {
  const gpu = checkGraph(name, graph);
  const from = await indexOfSource(name, graph, start);
  const report = progressReporter(name, checkOptions(name, options, PROGRESS_KINDS));
  const { vertices, incoming } = graph;
  const make = (): Record<"paths" | "weights", Stream> => ({
    paths: gpu
      .arange(vertices)
      .eq(from)
      .where(0, Infinity)
      .stack(gpu.full([vertices], -1), 1),
    weights: isWeighted ? incoming.weights.reshape(incoming.sources.shape) : gpu.ones(incoming.sources.shape),
  });
  return withState(gpu, make, async ({ paths, weights }) => {
    const hasNegative = await checkWeights(name, weights);
    const { extend, improve } = kernelsOf(gpu, source, { HAS_NEGATIVE: hasNegative });
    const partsOf = (): Paths<"float32"> => ({
      distances: paths.take(0, 1).compute() as Stream<"float32">,
      predecessors: paths.take(1, 1).astype("int32").compute(),
    });
    const round = (): void =>
      void improve(paths, segmentedReduce(extend(incoming.sources, weights, paths), incoming, SHORTEST), paths);
    for (let rounds = 0; ; ) {
      const batch = Math.min(2 + (rounds >> 1), MAX_BATCH);
      for (let i = 1; i < batch; i++) gpu.scope(round);
      rounds += batch;
      const [hasChanged, reached, onCycle] = await readScalars(gpu, () => {
        const before = paths.take(0, 1);
        round();
        const { distances, predecessors } = partsOf();
        const cyclic = hasNegative ? pointerJump(predecessors).max() : gpu.full([], -1);
        return [distances.ne(before).any(), distances.isfinite().sum(UNCHECKED), cyclic];
      });
      if (onCycle >= 0)
        throw new NegativeCycleError(`${name}: vertex ${labelOf(graph, onCycle)} is on a cycle of negative length`);
      if (hasChanged && rounds > graph.order)
        throw new NegativeCycleError(`${name}: the source reaches a cycle of negative length`);
      report({ fraction: hasChanged ? Math.min(reached / graph.order, 0.99) : 1, iterations: rounds });
      if (!hasChanged) return gpu.scope(partsOf);
    }
  });
}

/** The fewest edges from `source`, an index or a name, to each vertex, or -1 where none lead. */
export async function bfs(
  graph: Graph,
  source: number | string,
  options: ProgressOptions = {},
): Promise<Paths<"int32">> {
  checkArity("bfs", arguments, 3);
  const { distances, predecessors } = await bellmanFord("bfs", graph, source, false, options);
  const hops = distances.device.scope(() => distances.isfinite().where(distances, -1).astype("int32").compute());
  distances.dispose();
  return { distances: hops, predecessors };
}

/** The least sum of weights from `source` to each vertex, or `Infinity`. Weights may be negative. */
export function shortestPaths(
  graph: Graph,
  source: number | string,
  options?: ProgressOptions,
): Promise<Paths<"float32">>;
/** With no source, the same for all pairs: `distances` is `[from, to]`. */
export function shortestPaths(graph: Graph, options?: ProgressOptions): Promise<{ distances: Stream<"float32"> }>;
export function shortestPaths(
  graph: Graph,
  source?: number | string | ProgressOptions,
  options: ProgressOptions = {},
): Promise<object> {
  checkArity("shortestPaths", arguments, 3);
  if (source === undefined) return allPairs(graph, options);
  return typeof source === "object"
    ? allPairs(graph, source)
    : bellmanFord("shortestPaths", graph, source, true, options);
}
