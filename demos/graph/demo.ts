// A generated graph, or the visitor's, with each vertex's PageRank and its distance from the one that was clicked.
import type { Device } from "brooklet";
import { bfs, erdosRenyi, fromEdges, type Graph, grid, pageRank, rmat } from "brooklet/graph";
import type { Controls, Figures, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { type EdgeList, MAX_EDGES, MAX_VERTICES, readEdges } from "./edge-list.ts";
import { kernels, layOut } from "./layout.ts";
import { type Legend, legendOf } from "./legend.ts";

export { kernels };
export const frames = 200;
export const hint = "Click a vertex to see its rank, and the distances from it. Size is PageRank. Drag to push.";

const GENERATORS: Record<string, (gpu: Device, vertices: number) => Graph> = {
  "Erdős–Rényi": (gpu, n) => erdosRenyi(gpu, n, 2.6 / n, { seed: 3 }),
  "R-MAT": (gpu, n) =>
    rmat(gpu, Math.log2(n), { seed: 1, edgeFactor: 2, directed: false, probabilities: [0.5, 0.17, 0.17] }),
  grid: (gpu, n) => grid(gpu, Math.round(Math.sqrt(n / 2)), Math.round(Math.sqrt(2 * n))),
};

const format = (count: number): string => count.toLocaleString("en-US");

export const controls = {
  kind: {
    label: "Graph",
    value: "Erdős–Rényi",
    options: Object.keys(GENERATORS),
    restarts: true,
    when: { file: ["sample"] },
  },
  file: {
    label: `Your edge list (up to ${format(MAX_VERTICES)} vertices and ${format(MAX_EDGES)} edges)`,
    value: undefined as EdgeList | undefined,
    accept: ".txt,.csv,.tsv,.edges,.edgelist,.el,.gz,text/*",
    read: ([file]) => readEdges(file),
    restarts: true,
  },
} satisfies Controls;

export async function start(
  gpu: Device,
  { kind, file }: Settings<typeof controls>,
  progress: Progress,
): Promise<Simulation> {
  const graph = file
    ? fromEdges(gpu, file.edges, { directed: false })
    : GENERATORS[kind](gpu, bySpeed(gpu, 128, 256, 2048));
  const { ranks } = await pageRank(graph, { onProgress: ({ fraction }) => progress("Ranking the vertices", fraction) });
  const scores = await ranks.read();
  const layout = layOut(graph);
  const tints = gpu.zeros([graph.vertices]);
  const edgeCount = graph.edges.shape[0];
  let chosen = 0;
  let about: Figures = {};
  let legend: Legend = [];

  /** Colours the vertices by their distance from this one. */
  async function choose(vertex: number): Promise<void> {
    const { distances, predecessors } = await bfs(graph, vertex);
    const hops = await distances.read();
    const farthest = Math.max(...hops);
    kernels(gpu).tintOf(distances, farthest, tints);
    distances.dispose();
    predecessors.dispose();
    // Vertices that are alike share a rank, though rounding makes their scores differ a little.
    const rank = 1 + scores.filter((score) => score > scores[vertex] * 1.00001).length;
    chosen = vertex;
    legend = await legendOf(gpu, farthest, hops.includes(-1));
    about = {
      "Chosen vertex": file?.names[vertex] ?? String(vertex),
      Rank: `${format(rank)} of ${format(graph.vertices)}`,
      PageRank: scores[vertex].toPrecision(3),
      Neighbours: hops.filter((distance) => distance === 1).length,
      "Within reach": hops.filter((distance) => distance > 0).length,
      "Greatest distance": farthest,
    };
  }

  await choose(scores.indexOf(Math.max(...scores)));
  return {
    state: { graph, ranks, tints, layout },
    drag: layout.push,
    click: async (x, y) => choose(await layout.vertexAt(x, y)),
    frame() {
      layout.step();
      return layout.draw(tints, ranks, chosen);
    },
    figures: () => ({ ...(file && { File: file.title }), Vertices: graph.vertices, Edges: edgeCount, ...about }),
    legend: () => legend,
    caption() {
      const sample = layout.lineCount < edgeCount ? ` Only ${format(layout.lineCount)} edges are drawn.` : "";
      return file ? `${hint} The file's edges lead both ways, and have no weights.${sample}` : hint;
    },
  };
}
