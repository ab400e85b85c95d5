import { ArgumentError, type Device, formatShape, type HostArray, ShapeError, Stream, sameShape } from "brooklet";
import {
  asFloat32,
  checkArity,
  checkDevice,
  checkOptions,
  checkStreams,
  demand,
  demandWhole,
} from "../shared/checks.js";
import { checkFloat32Range, requireExactIndex } from "../shared/float32.js";
import { buildGraph, type Graph, requireVertices } from "./graph.js";
import { type Id, numberVertices, vertexError } from "./ids.js";

export interface GraphOptions {
  /** Makes every index below this a vertex. By default only those that an edge names are. */
  readonly vertices?: number;
  /** One for each edge: 1 by default. */
  readonly weights?: Stream | HostArray;
  /** True by default. An undirected edge leads both ways. */
  readonly directed?: boolean;
  /** Takes the ids as names, even if they could be indices. */
  readonly names?: boolean;
}

export const GRAPH_KINDS = { vertices: "number", directed: "boolean", names: "boolean" } as const;

const NAME = "fromEdges";

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

export function checkVertexCount(name: string, vertices?: number): void {
  if (vertices === undefined) return;
  demandWhole(name, "vertices", vertices, 0);
  requireVertices(name, vertices);
}

function requirePairs(shape: readonly number[]): void {
  if (!(shape.length === 1 ? shape[0] % 2 === 0 : shape.length === 2 && shape[1] === 2))
    throw new ShapeError(`${NAME}: 'edges' must be pairs, as [count, 2], but its shape is ${formatShape(shape)}`);
}

/** The ids in one flat list. They never pass through float32, which would round large ones. */
function flatIds(edges: unknown): ArrayLike<Id> {
  demand(isList(edges), NAME, "edges", "an array or a stream", edges);
  const isNested = isList(edges[0]);
  if (!isNested) requirePairs([edges.length]);
  if (!Array.isArray(edges)) {
    if (edges instanceof Float32Array) for (const id of edges) if (id < Infinity) requireExactIndex(NAME, "edges", id);
    return typeof edges[0] === "bigint" ? Array.from(edges, String) : (edges as ArrayLike<Id>);
  }
  if (edges.findIndex((id) => typeof id !== "number") < 0) return edges;
  const ids: Id[] = [];
  const add = (id: unknown): void => {
    if (typeof id === "number" || (typeof id === "string" && id !== "")) ids.push(id);
    else if (typeof id === "bigint") ids.push(String(id));
    else demand(false, NAME, `edges[${isNested ? ids.length >> 1 : ids.length}]`, "made of numbers or names", id);
  };
  for (const item of edges) {
    if (!isNested) add(item);
    else if (isList(item) && item.length === 2) {
      const pair = Array.isArray(item) ? item : flatIds(item);
      add(pair[0]);
      add(pair[1]);
    } else throw new ShapeError(`${NAME}: 'edges' must be pairs, but edge ${ids.length >> 1} is not`);
  }
  return ids;
}

/** Checks on the device that every end is an index below `vertices`. */
function indicesOf(edges: Stream, vertices: number): Stream<"int32"> {
  const ends = edges.flatten().astype("float32");
  const isRight = ends.ge(0).and(ends.lt(vertices)).and(ends.eq(ends.floor()));
  if (isRight.all().readSync()[0]) return ends.astype("int32").reshape([ends.size / 2, 2]);
  const [at] = isRight.argmin().readSync();
  const [id] = edges
    .flatten()
    .slice(at, at + 1)
    .readSync();
  throw vertexError(NAME, at, id, `but they run from 0 to ${vertices - 1}`);
}

function weightsOf(
  gpu: Device,
  name: string,
  given: GraphOptions["weights"],
  count: number,
): Stream<"float32"> | undefined {
  if (given === undefined) return undefined;
  demand(given instanceof Stream || isList(given), name, "weights", "an array or a stream", given);
  if (!(given instanceof Stream || isList(given[0]))) checkFloat32Range(name, "weights", given);
  const stream =
    given instanceof Stream ? given : gpu.stream(given instanceof Float64Array ? new Float32Array(given) : given);
  const weights = asFloat32(name, "weights", stream);
  if (!sameShape(weights.shape, [count]))
    throw new ShapeError(`${name}: 'weights' must have the shape [${count}], but has ${formatShape(weights.shape)}`);
  if (!weights.isfinite().all().readSync()[0]) throw new ArgumentError(`${name}: 'weights' holds NaN or an infinity`);
  return weights;
}

/** A graph from a flat list of ids. `name` is the caller's, for messages. */
export function graphOfIds(gpu: Device, name: string, ids: ArrayLike<Id>, options: GraphOptions): Graph {
  const { ends, ...vertices } = numberVertices(name, ids, options);
  const { weights, directed = true } = options;
  const count = ends.length / 2;
  return gpu.scope(() =>
    buildGraph(vertices, gpu.stream(ends, [count, 2]), directed, weightsOf(gpu, name, weights, count)),
  );
}

/** A graph from a list of `[from, to]`, which may be flat. It waits for the GPU, to check them. */
export function fromEdges(
  gpu: Device,
  edges:
    | Stream
    | HostArray
    | readonly (number | string | bigint)[]
    | readonly (readonly (number | string | bigint)[])[],
  options: GraphOptions = {},
): Graph {
  checkArity(NAME, arguments, 3);
  checkDevice(NAME, gpu);
  const { vertices, weights, names, directed = true } = checkOptions(NAME, options, { ...GRAPH_KINDS, weights: "any" });
  checkVertexCount(NAME, vertices);
  if (!(edges instanceof Stream)) return graphOfIds(gpu, NAME, flatIds(edges), options);
  return gpu.scope(() => {
    checkStreams(NAME, { gpu: gpu.zeros([0]), edges });
    requirePairs(edges.shape);
    // To learn which ids are in use, a read is cheaper than another sort.
    if (vertices === undefined || names || edges.dtype.endsWith("64"))
      return graphOfIds(gpu, NAME, flatIds(edges.readSync()), options);
    const ends = indicesOf(edges, vertices);
    return buildGraph({ vertices }, ends, directed, weightsOf(gpu, NAME, weights, ends.shape[0]));
  });
}
