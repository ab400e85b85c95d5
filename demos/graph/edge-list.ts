// Reads the visitor's edge list into a plain list of edges, which any device can then take.
import { createDevice } from "brooklet";
import { readEdgeList } from "brooklet/graph";
import { unzippedBytes } from "../common/gzip.ts";

/** Every vertex repels every other, so the layout's work grows as the square of their number. */
export const MAX_VERTICES = 10_000;
export const MAX_EDGES = 100_000;
const MAX_MEGABYTES = 8;

export interface EdgeList {
  title: string;
  /** What the file calls each vertex. */
  names: string[];
  edges: [number, number][];
}

function requireAtMost(most: number, count: number, things: string): void {
  if (count <= most) return;
  const [given, limit] = [count, most].map((number) => number.toLocaleString("en-US"));
  throw new Error(`it has ${given} ${things}, and this demo takes up to ${limit}`);
}

/** Edges lead both ways and have no weight. One that is listed again, either way round, counts once. */
export async function readEdges(file: File): Promise<EdgeList> {
  const bytes = new Uint8Array(await unzippedBytes(file, MAX_MEGABYTES));
  const cpu = await createDevice({ backend: "cpu", threads: 1 });
  try {
    const graph = readEdgeList(cpu, bytes, { weight: false });
    if (graph.order === 0) throw new Error("it has no edges; each row should name two vertices");
    requireAtMost(MAX_VERTICES, graph.order, "vertices");
    const ends = await graph.edges.read();
    // Numeric ids may have gaps, so the vertices are numbered afresh.
    const ids = [...new Set(ends)];
    const indices = new Map(ids.map((id, index) => [id, index]));
    const numbered = ends.map((id) => indices.get(id) ?? 0);
    const edges = new Map<number, [number, number]>();
    for (let i = 0; i < numbered.length; i += 2) {
      const [from, to] = numbered.subarray(i, i + 2).sort();
      edges.set(from * MAX_VERTICES + to, [from, to]);
    }
    requireAtMost(MAX_EDGES, edges.size, "edges");
    return { title: file.name, names: ids.map((id) => graph.names?.[id] ?? String(id)), edges: [...edges.values()] };
  } finally {
    cpu.dispose();
  }
}
