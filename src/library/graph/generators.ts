import { type Device, LimitError, type Stream } from "brooklet";
import { compact, flatnonzero, random, unique } from "brooklet/algorithms";
import { checkArity, checkDevice, checkOptions, demand, demandWhole } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { buildGraph, type Graph, requireVertices } from "./graph.js";

const SOURCE = `
  // The edges to the right, and then those downward.
  kernel void grid(int columns, int across, out int2 edge<>) {
    int i = instance().x;
    edge.x = i < across ? i + i / max(columns - 1, 1) : i - across;
    edge.y = edge.x + (i < across ? 1 : columns);
  }
  // Each level takes a quarter of what is left of the adjacency matrix. \`below\` holds the running chances.
  kernel void rmat(uint seed, int scale, float3 below, out int2 edge<>) {
    for (int level = 0; level < 24 && level < scale; level++) {
      float u = random(seed, level);
      edge = 2 * edge + int2(u >= below.y, u >= below.z || (u >= below.x && u < below.y));
    }
  }`;

function requireEdges(name: string, gpu: Device, count: number): void {
  if (4 * count > gpu.info.maxLength)
    throw new LimitError(`${name}: ${count} edges are more than this device can hold`);
}

/** An undirected lattice. The vertex in row `y` and column `x` is `y × columns + x`. */
export function grid(gpu: Device, rows: number, columns: number): Graph {
  checkArity("grid", arguments, 3);
  checkDevice("grid", gpu);
  demandWhole("grid", "rows", rows);
  demandWhole("grid", "columns", columns);
  requireVertices("grid", rows * columns);
  const across = rows * (columns - 1);
  const kernel = kernelsOf(gpu, SOURCE).grid.over([across + (rows - 1) * columns]);
  return gpu.scope(() => buildGraph({ vertices: rows * columns }, kernel(columns, across), false));
}

export interface RandomGraphOptions {
  /** With one seed, every device makes the same graph. Without, each call makes another. */
  readonly seed?: number;
  readonly directed?: boolean;
}

/** From this probability up, or up to this many vertices, one random number for every pair is the cheaper method. */
const [DENSE_PROBABILITY, FEW_VERTICES] = [0.1, 512];

/** Joins each pair of distinct vertices with this chance. It is undirected by default. */
export function erdosRenyi(
  gpu: Device,
  vertices: number,
  probability: number,
  options: RandomGraphOptions = {},
): Graph {
  checkArity("erdosRenyi", arguments, 4);
  const name = "erdosRenyi";
  checkDevice(name, gpu);
  const { seed, directed = false } = checkOptions(name, options, { seed: "number", directed: "boolean" });
  demandWhole(name, "vertices", vertices);
  demand(
    typeof probability === "number" && probability >= 0 && probability <= 1,
    name,
    "probability",
    "from 0 to 1",
    probability,
  );
  requireVertices(name, vertices);
  requireEdges(name, gpu, Math.round(probability * vertices ** 2));
  const isEdge = (from: Stream, to: Stream): Stream => (directed ? from.ne(to) : from.lt(to));
  return gpu.scope(() => {
    if (probability >= DENSE_PROBABILITY || vertices <= FEW_VERTICES) {
      const all = gpu.arange(vertices);
      const isDrawn = random(gpu, [vertices, vertices], { seed }).lt(probability);
      const cells = flatnonzero(isDrawn.and(isEdge(all.expandDims(1), all)));
      return buildGraph(
        { vertices },
        cells.floorDivide(vertices).stack(cells.mod(vertices), 1) as Stream<"int32">,
        directed,
      );
    }
    // With this many random pairs, repeats included, each pair is drawn at least once with the wanted probability.
    const draws = Math.round(-Math.log1p(-probability) * vertices ** 2);
    const pairs = random(gpu, [draws, 2], { seed, dtype: "int32", high: vertices }) as Stream<"int32">;
    return buildGraph(
      { vertices },
      unique(compact(pairs, isEdge(pairs.take(0, 1), pairs.take(1, 1))), { axis: 0 }),
      directed,
    );
  });
}

export interface RmatOptions extends RandomGraphOptions {
  /** Edges for each vertex: 16 by default. */
  readonly edgeFactor?: number;
  /** The chances of the first three quarters of the adjacency matrix. By default Graph500's: 0.57, 0.19 and 0.19. */
  readonly probabilities?: readonly [number, number, number];
}

/** A graph of 2^scale vertices with a few hubs, as in a social network. It is directed by default, and edges may repeat. */
export function rmat(gpu: Device, scale: number, options: RmatOptions = {}): Graph {
  checkArity("rmat", arguments, 3);
  checkDevice("rmat", gpu);
  const kinds = { seed: "number", directed: "boolean", edgeFactor: "number", probabilities: "any" } as const;
  const {
    seed = Math.floor(Math.random() * 2 ** 32),
    directed = true,
    edgeFactor = 16,
    probabilities = [0.57, 0.19, 0.19],
  } = checkOptions("rmat", options, kinds);
  demandWhole("rmat", "scale", scale, 0);
  demandWhole("rmat", "seed", seed, 0);
  demandWhole("rmat", "edgeFactor", edgeFactor);
  const [a, b, c] = Array.isArray(probabilities) && probabilities.length === 3 ? probabilities : [-1, 0, 0];
  demand(
    a >= 0 && b >= 0 && c >= 0 && Math.fround(a + b + c) <= 1,
    "rmat",
    "probabilities",
    "three chances of at most 1 in all",
    probabilities,
  );
  const [vertices, count] = [2 ** scale, edgeFactor * 2 ** scale];
  requireVertices("rmat", vertices);
  requireEdges("rmat", gpu, count);
  return gpu.scope(() => {
    const edges = kernelsOf(gpu, SOURCE).rmat.over([count])(seed, scale, [a, a + b, a + b + c]);
    return buildGraph({ vertices }, edges, directed);
  });
}
