import type { Stream } from "brooklet";
import { cumsum } from "brooklet/algorithms";
import { checkArity, checkOptions } from "../shared/checks.js";
import { CLIP, UNCHECKED } from "../shared/dtypes.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { cloneHandle, readScalars, withState } from "../shared/state.js";
import { hookRoots, unmergedPairs } from "../shared/union-find.js";
import { checkGraph, type Graph } from "./graph.js";

export interface Components {
  /** By vertex. Components are numbered from 0, in the order of their lowest vertices. -1 where there is no vertex. */
  readonly labels: Stream<"int32">;
  readonly count: number;
}

/**
 * The connected components, ignoring the edges' directions. It takes about log n rounds, whatever the graph's diameter.
 */
export async function components(graph: Graph, options: ProgressOptions = {}): Promise<Components> {
  checkArity("components", arguments, 2);
  const gpu = checkGraph("components", graph);
  const report = progressReporter("components", checkOptions("components", options, PROGRESS_KINDS));
  const { vertices, edges, isVertex } = graph;
  if (vertices === 0) return { labels: gpu.zeros([0], "int32"), count: 0 };
  const state = { roots: gpu.arange(vertices), pairs: cloneHandle(edges) };
  return withState(
    gpu,
    () => state,
    async ({ roots }) => {
      for (let rounds = 1; state.pairs.size > 0; rounds++) {
        const { pairs } = state;
        hookRoots(roots, pairs);
        state.pairs = unmergedPairs(roots, pairs);
        pairs.dispose();
        await gpu.finish();
        report({ fraction: 1 - Math.log1p(state.pairs.size) / Math.log1p(edges.size), iterations: rounds });
      }
      if (edges.size === 0) report({ fraction: 1, iterations: 0 });
      const isRoot = (): Stream => roots.eq(gpu.arange(vertices)).and(isVertex).astype("int32");
      const [count] = await readScalars(gpu, () => [isRoot().sum(UNCHECKED)]);
      const labels = gpu.scope(() => {
        const numbers = cumsum(isRoot(), { exclusive: true, ...UNCHECKED });
        return isVertex.where(numbers.take(roots, CLIP), -1).compute() as Stream<"int32">;
      });
      return { labels, count };
    },
  );
}
