import { LimitError, type Stream } from "brooklet";
import { sortByKey } from "brooklet/algorithms";
import { checkOptions } from "../shared/checks.js";
import { NegativeCycleError } from "../shared/errors.js";
import { kernelsOf } from "../shared/kernels.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../shared/progress.js";
import { MINIMUM, segmentedReduce, segmentIdsOf } from "../shared/segments.js";
import { cloneHandle, readScalars, withState } from "../shared/state.js";
import { checkGraph, checkWeights, type Graph, rangesOf } from "./graph.js";
import { labelOf } from "./ids.js";
import source from "./paths.br";

const NAME = "shortestPaths";
/** The block size: how many intermediate vertices one pass adds. */
const BLOCK = 64;

/** The `[from, to]` matrix of the lightest edge's weight. A vertex is at 0 from itself, unless a self-loop is negative. */
function adjacency({ vertices, isVertex, incoming: { starts, sources, weights } }: Graph): Stream<"float32"> {
  const gpu = starts.device;
  const targets = segmentIdsOf(starts, sources.size);
  const cells = targets.lt(vertices).where(sources.mul(vertices).add(targets), vertices ** 2);
  const { keys, values } = sortByKey(cells as Stream<"int32">, weights);
  const lightest = segmentedReduce(values, rangesOf(keys, vertices ** 2), MINIMUM).reshape([vertices, vertices]);
  return gpu.eye(vertices).gt(0).and(isVertex).where(lightest.minimum(0), lightest).compute();
}

/** Floyd and Warshall's method, in blocks. */
export async function allPairs(graph: Graph, options: ProgressOptions): Promise<{ distances: Stream<"float32"> }> {
  const gpu = checkGraph(NAME, graph);
  const report = progressReporter(NAME, checkOptions(NAME, options, PROGRESS_KINDS));
  const { vertices } = graph;
  if (vertices ** 2 >= gpu.info.maxLength)
    throw new LimitError(
      `${NAME}: all pairs of ${vertices} vertices are more than this device can hold; give a source`,
    );
  const { minPlus } = kernelsOf(gpu, source, { HAS_NEGATIVE: await checkWeights(NAME, graph.incoming.weights) });
  const tiled = vertices > 2 * BLOCK ? minPlus.tile([gpu.info.tuning.tileRows, 4]) : minPlus;
  return withState(
    gpu,
    () => ({ all: adjacency(graph) }),
    async ({ all }) => {
      for (let first = 0; first < vertices; first += BLOCK) {
        const end = Math.min(first + BLOCK, vertices);
        const [least, vertex] = await readScalars(gpu, () => {
          const [inner, rows] = [all.slice([first, first], [end, end]), all.slice(first, end)];
          for (let reach = 1; reach < end - first; reach *= 2) minPlus(inner, inner, inner, inner);
          tiled(all, all.slice([0, first], [null, end]), minPlus(rows, inner, rows), all);
          const loops = all.flatten().slice(0, null, vertices + 1);
          return [loops.min(), loops.argmin()];
        });
        if (least < 0)
          throw new NegativeCycleError(
            `${NAME}: a path of negative length leads from vertex ${labelOf(graph, vertex)} back to it`,
          );
        report({ fraction: end / vertices, iterations: end });
      }
      return { distances: cloneHandle(all) };
    },
  );
}
