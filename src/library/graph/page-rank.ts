import { ArgumentError, type Stream } from "brooklet";
import { scatterAdd } from "brooklet/algorithms";
import { checkArity, checkOptions, demand, demandPositive, demandWhole } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { ConvergenceError } from "../shared/errors.js";
import { convergenceFraction, PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { SUM, segmentedReduce } from "../shared/segments.js";
import { cloneHandle, readScalars, store, withState } from "../shared/state.js";
import { checkGraph, checkWeights, type Graph } from "./graph.js";

export interface PageRankOptions extends ProgressOptions {
  /** The chance of following an edge, and not jumping anywhere: 0.85 by default. */
  readonly damping?: number;
  /** It stops when a round changes the ranks by less than this in all: 1e-6 by default. */
  readonly tolerance?: number;
  readonly maxIterations?: number;
}

const NAME = "pageRank";
const BATCH = 4;

/**
 * Each vertex's share of a random walk, which picks an edge in proportion to its weight, and jumps where there is none.
 */
export async function pageRank(
  graph: Graph,
  options: PageRankOptions = {},
): Promise<{ ranks: Stream<"float32">; iterations: number }> {
  checkArity("pageRank", arguments, 2);
  const gpu = checkGraph(NAME, graph);
  const kinds = { damping: "number", tolerance: "number", maxIterations: "number", ...PROGRESS_KINDS } as const;
  const { damping = 0.85, tolerance = 1e-6, maxIterations = 2000 } = checkOptions(NAME, options, kinds);
  demand(damping >= 0 && damping < 1, NAME, "damping", "from 0 up to, but without, 1", damping);
  demandPositive(NAME, "tolerance", tolerance);
  demandWhole(NAME, "maxIterations", maxIterations);
  const report = progressReporter(NAME, options);
  const { vertices, order, isVertex, incoming, directed } = graph;
  const { sources, weights } = incoming;
  if (vertices === 0) return { ranks: gpu.zeros([0]), iterations: 0 };
  const spread = (share: Stream): Stream => (order < vertices ? isVertex.where(share, 0) : share);
  const make = (): Record<"ranks" | "shares", Stream<"float32">> => {
    const leaving = directed
      ? scatterAdd(gpu.zeros([vertices]), sources, weights, { mode: "drop" })
      : segmentedReduce(weights, incoming, SUM);
    const shares = weights.gt(0).where(weights.div(leaving.take(sources, CLIP)).mul(damping), 0);
    return { ranks: spread(gpu.full([vertices], 1 / order)) as Stream<"float32">, shares: shares.compute() };
  };
  return withState(gpu, make, async ({ ranks, shares }) => {
    if (await checkWeights(NAME, weights)) throw new ArgumentError(`${NAME}: the graph has a negative weight`);
    const round = (isHalf = false): void => {
      const followed = segmentedReduce(shares.mul(ranks.take(sources, CLIP)), incoming, SUM);
      // The rank that follows no edge is spread evenly over all vertices, so the total stays 1.
      const next = followed.add(spread(followed.sum().rsub(1).div(order)));
      store(ranks, isHalf ? next.add(ranks).mul(0.5) : next);
    };
    for (let iterations = 0; ; ) {
      const batch = Math.min(BATCH, maxIterations - iterations);
      // On a periodic graph, such as a star, rounding keeps the ranks oscillating. An occasional half step damps that.
      for (let i = 1; i < batch; i++) gpu.scope(() => round(i === batch - 1));
      iterations += batch;
      const [change] = await readScalars(gpu, () => {
        const before = cloneHandle(ranks);
        round();
        return [ranks.sub(before).abs().sum()];
      });
      report({
        fraction: change <= tolerance ? 1 : convergenceFraction(change, tolerance),
        iterations,
        residual: change,
      });
      if (change <= tolerance) return { ranks: cloneHandle(ranks), iterations };
      if (iterations === maxIterations)
        throw new ConvergenceError(
          `${NAME} did not converge: round ${iterations} still changed the ranks by ${change.toPrecision(2)}`,
        );
    }
  });
}
