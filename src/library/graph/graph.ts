import {
  ArgumentError,
  type Device,
  formatShape,
  type HostArray,
  LimitError,
  ShapeError,
  Stream,
  sameShape,
} from "brooklet";
import { argsort, searchsorted } from "brooklet/algorithms";
import { asFloat32, checkDevice, checkOptions, checkStreams, demand, demandWhole } from "../shared/checks.js";
import { VertexRangeError } from "../shared/errors.js";
import type { Ranges } from "../shared/segments.js";
import { readScalars } from "../shared/state.js";

type Ints = Stream<"int32">;

export interface Graph {
  /** The number of vertices. They are numbered from 0. */
  readonly vertices: number;
  /** `[count, 2]`: where each edge starts and ends. */
  readonly edges: Ints;
  readonly weights: Stream<"float32">;
  readonly directed: boolean;
  /** The edges by the vertex that they lead to: those of `v` are `starts[v]` up to `starts[v + 1]`. */
  readonly incoming: Ranges & { readonly sources: Ints; readonly weights: Stream<"float32"> };
  dispose(): void;
}

export interface GraphOptions {
  /** By default, one more than the highest that an edge names. */
  readonly vertices?: number;
  /** One for each edge: 1 by default. */
  readonly weights?: Stream | HostArray;
  /** True by default. An undirected edge leads both ways. */
  readonly directed?: boolean;
}

/** Path searches store a vertex's number in a float beside its distance, and floats are exact up to here. */
const MAX_VERTICES = 2 ** 24;

export function requireVertices(name: string, vertices: number): void {
  if (vertices > MAX_VERTICES)
    throw new LimitError(`${name}: a graph has at most ${MAX_VERTICES} vertices, not ${vertices}`);
}

export function checkGraph(name: string, graph: Graph): Device {
  demand(graph?.incoming?.starts instanceof Stream, name, "graph", "a graph, such as fromEdges() makes", graph);
  return graph.edges.device;
}

export function checkVertex(name: string, { vertices }: Graph, source: number): void {
  demand(typeof source === "number", name, "source", "the number of a vertex", source);
  if (!(Number.isInteger(source) && source >= 0 && source < vertices))
    throw new VertexRangeError(`${name}: the source is ${source}, but the graph has the vertices 0 to ${vertices - 1}`);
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
export function buildGraph(vertices: number, edges: Ints, directed: boolean, given?: Stream<"float32">): Graph {
  const gpu = edges.device;
  const [count] = edges.shape;
  const { incoming, ...own } = gpu.scope(() => {
    const [list, weights] = [edges.reshape([count, 2]).compute(), given?.reshape([count]) ?? gpu.ones([count])];
    const [from, to] = [list.take(0, 1), list.take(1, 1)];
    // An undirected edge is listed in both directions. A self-loop counts once, so its copy goes to an unused vertex.
    const targets = directed ? to : to.concatenate(from.eq(to).where(vertices, from));
    const order = argsort(targets);
    const sorted = (x: Stream): Stream => (count > 0 ? x.take(order).compute() : x);
    const sources = sorted(directed ? from : from.concatenate(to)) as Ints;
    const inward = given ? sorted(directed ? weights : weights.concatenate(weights)) : gpu.ones(order.shape);
    const ranges = rangesOf(sorted(targets) as Ints, vertices);
    return { edges: list, weights, incoming: { ...ranges, sources, weights: inward as Stream<"float32"> } };
  });
  const streams = [own.edges, own.weights, incoming.starts, incoming.sources, incoming.weights];
  return { vertices, directed, ...own, incoming, dispose: () => void streams.map((stream) => stream.dispose()) };
}

const NAME = "fromEdges";

/** A graph from a list of `[from, to]`, which may be flat. It waits for the GPU, to check them. */
export function fromEdges(gpu: Device, edges: Stream | HostArray, options: GraphOptions = {}): Graph {
  checkDevice(NAME, gpu);
  const {
    vertices,
    weights,
    directed = true,
  } = checkOptions(NAME, options, { vertices: "number", weights: "any", directed: "boolean" });
  if (vertices !== undefined) demandWhole(NAME, "vertices", vertices, 0);
  const upload = (data: Stream | HostArray): Stream =>
    data instanceof Stream ? data : gpu.stream(data instanceof Float64Array ? Float32Array.from(data) : data);
  return gpu.scope(() => {
    const list = upload(edges);
    checkStreams(NAME, { gpu: gpu.zeros([0]), edges: list });
    if (!(list.shape.length === 1 ? list.size % 2 === 0 : list.shape.length === 2 && list.shape[1] === 2))
      throw new ShapeError(
        `${NAME}: 'edges' must be pairs, as [count, 2], but its shape is ${formatShape(list.shape)}`,
      );
    const [ends, count] = [list.flatten().astype("float32"), list.size / 2];
    const end = vertices ?? MAX_VERTICES;
    requireVertices(NAME, end);
    const isRight = ends.ge(0).and(ends.lt(end)).and(ends.eq(ends.floor()));
    if (!isRight.all().readSync()[0]) {
      const [at] = isRight.argmin().readSync();
      const [vertex] = list
        .flatten()
        .slice(at, at + 1)
        .readSync();
      throw new VertexRangeError(
        `${NAME}: edge ${at >> 1} names the vertex ${vertex}, but they run from 0 to ${end - 1}`,
      );
    }
    const lengths = weights === undefined ? undefined : asFloat32(NAME, "weights", upload(weights));
    if (lengths && !sameShape(lengths.shape, [count]))
      throw new ShapeError(`${NAME}: 'weights' must have the shape [${count}], but has ${formatShape(lengths.shape)}`);
    if (lengths?.isfinite().all().readSync()[0] === 0)
      throw new ArgumentError(`${NAME}: 'weights' holds NaN or an infinity`);
    const total = vertices ?? (count > 0 ? ends.max().readSync()[0] + 1 : 0);
    return buildGraph(total, ends.astype("int32").reshape([count, 2]), directed, lengths);
  });
}
