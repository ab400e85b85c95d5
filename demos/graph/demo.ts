import { random } from "brooklet/algorithms";
import { bfs, erdosRenyi, grid, pageRank, rmat } from "brooklet/graph";
import { bySpeed, pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";

export const kernels = await kernelsAt(new URL("layout.br", import.meta.url));
export const frames = 200;
export const hint = "Size is PageRank, and colour the distance from the top-ranked vertex. Drag to push.";

const GENERATORS = {
  "Erdős–Rényi": (gpu, n) => erdosRenyi(gpu, n, 2.6 / n, { seed: 3 }),
  "R-MAT": (gpu, n) =>
    rmat(gpu, Math.log2(n), { seed: 1, edgeFactor: 2, directed: false, probabilities: [0.5, 0.17, 0.17] }),
  grid: (gpu, n) => grid(gpu, Math.round(Math.sqrt(n / 2)), Math.round(Math.sqrt(2 * n))),
};

export const controls = {
  kind: { label: "Graph", value: "Erdős–Rényi", options: Object.keys(GENERATORS), restarts: true },
};

export async function start(gpu, { kind }) {
  const graph = GENERATORS[kind](gpu, bySpeed(gpu, 128, 256, 2048));
  const { ranks } = await pageRank(graph);
  const { distances, predecessors } = await bfs(graph, await gpu.scope(() => ranks.argmax().item()));
  const tints = gpu.scope(() =>
    distances
      .lt(0)
      .where(0, distances.div(distances.max().maximum(1)).rsub(1))
      .compute(),
  );
  for (const used of [distances, predecessors]) used.dispose();
  const radius = Math.sqrt(graph.vertices);
  const places = random(gpu, [graph.vertices, 2], { seed: 1, low: -radius, high: radius }).compute();
  const [{ settle, lines, dots }, shape] = [kernels(gpu), pictureShape(gpu)];
  const frame = [shape[0] / (2.3 * radius), shape[1] / 2, shape[0] / 2];
  let [time, hand] = [0, undefined];
  return {
    state: { graph, ranks, tints, places },
    drag(x, y) {
      hand = [((x - 0.5) * shape[1]) / frame[0], ((y - 0.5) * shape[0]) / frame[0], 8 * radius];
    },
    frame() {
      const heat = 0.15 + radius / (10 + time++);
      for (let i = 0; i < 2; i++)
        settle(places, places, graph.incoming.starts, graph.incoming.sources, heat, hand ?? [0, 0, 0], places);
      hand = undefined;
      const [edges, vertices] = [lines(graph.edges, places, tints, frame), dots(places, tints, ranks, frame)];
      return drawShapes(shape, edges[0].concatenate(vertices[0]), edges[1].concatenate(vertices[1]));
    },
    figures: () => ({ Vertices: graph.vertices, Edges: graph.edges.shape[0] }),
  };
}
