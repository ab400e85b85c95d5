import { ArgumentError, type Device, LimitError, Stream } from "brooklet";
import { argsort, searchsorted } from "brooklet/algorithms";
import { demand } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import type { Ranges } from "../shared/segments.js";
import { readScalars } from "../shared/state.js";

type Ints = Stream<"int32">;

export interface Graph {
  /** Vertices have indices from 0 up to this, which is the length of every result by vertex. */
  readonly vertices: number;
  /** By index, whether it is a vertex. An id that no edge names is none, unless `vertices` was given. */
  readonly isVertex: Stream<"bool">;
  /** How many of the indices are vertices. */
  readonly order: number;
  /** By index, where the ids were names, or numbers too large to be indices. */
  readonly names?: readonly string[];
  /** `[count, 2]`: where each edge starts and ends. */
  readonly edges: Ints;
  readonly weights: Stream<"float32">;
  readonly directed: boolean;
  /** The edges by the vertex that they lead to: those of `v` are `starts[v]` up to `starts[v + 1]`. */
  readonly incoming: Ranges & { readonly sources: Ints; readonly weights: Stream<"float32"> };
  dispose(): void;
}

/** What is known of a graph's vertices. By default every index is one. */
export type Vertices = Pick<Graph, "vertices" | "names"> & { readonly isVertex?: Uint8Array };

/** Path searches store a vertex's number in a float beside its distance, and floats are exact up to here. */
export const MAX_VERTICES = 2 ** 24;

export function requireVertices(name: string, vertices: number): void {
  if (vertices > MAX_VERTICES)
    throw new LimitError(`${name}: a graph has at most ${MAX_VERTICES} vertices, not ${vertices}`);
}

export function checkGraph(name: string, graph: Graph): Device {
  demand(graph?.incoming?.starts instanceof Stream, name, "graph", "a graph, such as fromEdges() makes", graph);
  return graph.edges.device;
}

/** Checks that no sum of the weights overflows, and tells whether any is negative. */
export async function checkWeights(name: string, weights: Stream): Promise<boolean> {
  const [hasNegative, bound] = await readScalars(weights.device, () => [weights.lt(0).any(), weights.abs().sum()]);
  if (bound === Infinity) throw new ArgumentError(`${name}: the weights add up to more than float32 can hold`);
  return hasNegative > 0;
}

/** The range of `sorted` that holds each key from 0 to `count - 1`. It waits for the GPU. */
export function rangesOf(sorted: Ints, count: number): Ranges {
  const starts = searchsorted(sorted, sorted.device.arange(count + 1));
  return { starts, longest: count > 0 ? starts.slice(1).sub(starts.slice(0, -1)).max().readSync()[0] : 0 };
}

/** Builds a graph without checking that its edges name valid vertices. */
export function buildGraph(
  { vertices, names, isVertex }: Vertices,
  edges: Ints,
  directed: boolean,
  given?: Stream<"float32">,
): Graph {
  const gpu = edges.device;
  const [count] = edges.shape;
  const { incoming, ...own } = gpu.scope(() => {
    const [list, weights] = [edges.reshape([count, 2]).compute(), given?.reshape([count]) ?? gpu.ones([count])];
    const [from, to] = [list.take(0, 1), list.take(1, 1)];
    // An undirected edge is listed in both directions. A self-loop counts once, so its copy goes to an unused vertex.
    const targets = directed ? to : to.concatenate(from.eq(to).where(vertices, from));
    const order = argsort(targets);
    const sorted = (x: Stream): Stream => (count > 0 ? x.take(order, CLIP).compute() : x);
    const sources = sorted(directed ? from : from.concatenate(to)) as Ints;
    const inward = given ? sorted(directed ? weights : weights.concatenate(weights)) : gpu.ones(order.shape);
    const ranges = rangesOf(sorted(targets) as Ints, vertices);
    return {
      edges: list,
      weights,
      isVertex: isVertex ? gpu.stream(isVertex, null, "bool") : gpu.ones([vertices], "bool"),
      incoming: { ...ranges, sources, weights: inward as Stream<"float32"> },
    };
  });
  const order = isVertex?.reduce((sum, flag) => sum + flag, 0) ?? vertices;
  const streams = [...Object.values(own), incoming.starts, incoming.sources, incoming.weights];
  return {
    vertices,
    order,
    names,
    directed,
    ...own,
    incoming,
    dispose: () => void streams.map((stream) => stream.dispose()),
  };
}
