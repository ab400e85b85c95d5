import { ArgumentError, LimitError, ShapeError } from "brooklet";
import {
  bfs,
  ConvergenceError,
  components,
  erdosRenyi,
  FormatError,
  fromEdges,
  grid,
  NegativeCycleError,
  pageRank,
  readEdgeList,
  rmat,
  shortestPaths,
  VertexRangeError,
} from "brooklet/graph";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { arcsOf, distancesFrom, labelsOf, ranksOf } from "./reference.ts";
import "./files.ts";

const it = group("graph", ["slow-on-gpu"]);

/** Whole weights, of which some are negative though no cycle is: each is a length plus a difference of heights. */
function randomList(vertices, count, directed) {
  const next = seeded(vertices + count);
  const heights = range(vertices, () => (directed ? next.int(0, 9) : 0));
  const edges = range(count, () => [next.int(0, vertices - 1), next.int(0, vertices - 1)]);
  return {
    vertices,
    directed,
    edges,
    weights: edges.map(([from, to]) => next.int(0, 9) + heights[from] - heights[to]),
  };
}

const LISTS = [
  [1, 0, true],
  [1, 2, false],
  [7, 9, true],
  [67, 80, false],
  [131, 400, true],
].map((args) => randomList(...args));
const graphOf = (gpu, { edges, ...options }) => fromEdges(gpu, edges, options);
const pairsOf = ({ edges }) =>
  range(edges.shape[0], ((ends) => (i) => [ends[2 * i], ends[2 * i + 1]])(edges.readSync()));

group("graph, in brief", ["slow-on-gpu"])("bfs on a grid", ["core"], async (gpu) =>
  same((await bfs(grid(gpu, 2, 3), 1)).distances, [1, 0, 1, 2, 1, 2]),
);

it("bfs and shortestPaths agree with plain loops, and their predecessors lead back", async (gpu) => {
  for (const list of LISTS) {
    const [graph, source] = [graphOf(gpu, list), list.edges[0]?.[0] ?? 0];
    const hops = distancesFrom({ ...list, weights: undefined }, source);
    same(
      (await bfs(graph, source)).distances,
      hops.map((count) => (count === Infinity ? -1 : count)),
    );
    const [{ distances, predecessors }, expected] = [await shortestPaths(graph, source), distancesFrom(list, source)];
    same(distances, expected);
    const before = predecessors.readSync();
    for (const [v, u] of before.entries()) {
      if (v === source || expected[v] === Infinity) assert.equal(u, -1);
      else
        assert.isTrue(
          arcsOf(list).some(([from, to, weight]) => from === u && to === v && expected[u] + weight === expected[v]),
        );
      assert.equal(
        range(list.vertices).reduce((at) => before[at] ?? -1, v),
        -1,
      );
    }
    same((await shortestPaths(graph)).distances, range(list.vertices, (from) => distancesFrom(list, from)).flat());
  }
});

it("components agrees with a flood fill, and takes few rounds on a shuffled path", async (gpu) => {
  const next = seeded(3);
  const order = range(3000, (i) => [next(), i])
    .sort(([a], [b]) => a - b)
    .map(([, i]) => i);
  const path = { vertices: 3001, edges: order.slice(1).map((v, i) => [order[i], v]) };
  for (const list of [...LISTS, path]) {
    let rounds = 0;
    const { labels, count } = await components(graphOf(gpu, list), { onProgress: () => rounds++ });
    same(labels, labelsOf(list));
    assert.equal(count, Math.max(...labelsOf(list)) + 1);
    assert.isAtMost(rounds, 12);
  }
  assert.equal((await components(fromEdges(gpu, []))).count, 0);
});

it("pageRank agrees with the power method, with weights and dead ends", async (gpu) => {
  for (const given of LISTS) {
    const list = { ...given, weights: given.weights.map(Math.abs) };
    close((await pageRank(graphOf(gpu, list))).ranks, ranksOf(list), 2e-5);
  }
  await failure(() => pageRank(graphOf(gpu, LISTS[4])), ArgumentError, /negative weight/);
  await failure(() => pageRank(grid(gpu, 3, 3), { maxIterations: 2 }), ConvergenceError, /round 2/);
});

it("a hub of 100,000 edges is a vertex like any other", async (gpu) => {
  const n = 100_001;
  const graph = fromEdges(
    gpu,
    new Int32Array(2 * n - 2).map((_, i) => (i % 2 ? 0 : i / 2 + 1)),
    { directed: false },
  );
  same(
    (await bfs(graph, n - 1)).distances,
    range(n, (v) => (v === 0 ? 1 : v === n - 1 ? 0 : 2)),
  );
  assert.equal((await components(graph)).count, 1);
  const hub = (0.5 + 0.5 / n) / 1.5;
  close(
    (await pageRank(graph, { damping: 0.5 })).ranks,
    range(n, (v) => (v === 0 ? hub : (1 - hub) / (n - 1))),
    1e-5,
  );
});

it("a negative cycle is an error, found long before there have been as many rounds as vertices", async (gpu) => {
  const graph = fromEdges(
    gpu,
    [
      [0, 1],
      [1, 2],
      [2, 1],
      [3, 0],
    ],
    { weights: [1, -2, 1, 0], vertices: 99 },
  );
  let rounds = 0;
  const onProgress = ({ iterations }) => (rounds = iterations);
  await failure(() => shortestPaths(graph, 0, { onProgress }), NegativeCycleError, /vertex [12] is on a cycle/);
  assert.isBelow(rounds, 9);
  await failure(() => shortestPaths(graph), NegativeCycleError, /vertex [12] back/);
  assert.equal((await shortestPaths(graph, 5)).distances.readSync()[5], 0);
});

it("the generators make the graphs that they name", (gpu) => {
  assert.sameDeepMembers(pairsOf(grid(gpu, 2, 3)), [
    [0, 1],
    [1, 2],
    [3, 4],
    [4, 5],
    [0, 3],
    [1, 4],
    [2, 5],
  ]);
  assert.deepEqual([pairsOf(grid(gpu, 1, 1)), pairsOf(grid(gpu, 2, 1))], [[], [[0, 1]]]);
  for (const [n, p, directed] of [
    [1, 1, false],
    [9, 1, true],
    [101, 0.3, false],
    [2001, 0.002, false],
    [2001, 0, true],
  ]) {
    const pairs = pairsOf(erdosRenyi(gpu, n, p, { seed: 1, directed }));
    const all = (n * (n - 1)) / (directed ? 1 : 2);
    close([pairs.length], [all * p], 0, 4 * Math.sqrt(all * p * (1 - p)));
    assert.equal(new Set(pairs.map(String)).size, pairs.length);
    assert.isTrue(pairs.every(([a, b]) => (directed ? a !== b : a < b) && b < n));
  }
  const pairs = pairsOf(rmat(gpu, 9, { seed: 2, probabilities: [0.5, 0.3, 0.15] }));
  for (const bit of [0, 8]) {
    const share = (quarter) =>
      pairs.filter(([a, b]) => 2 * ((a >> bit) & 1) + ((b >> bit) & 1) === quarter).length / 8192;
    close(range(4, share), [0.5, 0.3, 0.15, 0.05], 0, 0.02);
  }
});

it("an edge list reads alike however it was saved, and bad input is named", async (gpu) => {
  for (const file of [
    "0 2 1.5\n2 1 3\n",
    "Source,Target,Weight\n0,2,1.5\n2 1 3 {}",
    "\uFEFF# réseau\r\n\r\n0,2,1.5\r\n% x\r\n2\t1\t3",
  ]) {
    const { vertices, edges, weights } = readEdgeList(gpu, new TextEncoder().encode(file));
    same([vertices, ...edges.readSync(), ...weights.readSync()], [3, 0, 2, 2, 1, 1.5, 3]);
  }
  const wide = Uint16Array.from("\uFEFF0 2 # a road\r\n2 1#", (letter) => letter.charCodeAt(0));
  same(readEdgeList(gpu, new Uint8Array(wide.buffer)).edges, [0, 2, 2, 1]);
  await failure(() => readEdgeList(gpu, "0 1\n1 2 3"), FormatError, /line 2: 2 numbers are due/);
  for (const vertex of [-1, 3, 0.5, NaN])
    await failure(
      () => fromEdges(gpu, [0, 1, 2, vertex], { vertices: 3 }),
      VertexRangeError,
      new RegExp(`edge 1 names the vertex ${vertex}`),
    );
  await failure(() => bfs(grid(gpu, 2, 2), 4), VertexRangeError, /0 to 3/);
  await failure(() => fromEdges(gpu, [0, 1, 2]), ShapeError, /pairs/);
  await failure(() => fromEdges(gpu, [0, 1], { weights: [NaN] }), ArgumentError, /NaN/);
  await failure(() => rmat(gpu, 40), LimitError, /at most/);
});

it("a search that is aborted, and a graph that is disposed, leave nothing", async (_, open) => {
  using gpu = await open();
  const graph = grid(gpu, 1, 50);
  for (const run of [
    (options) => bfs(graph, 0, options),
    (options) => shortestPaths(graph, options),
    (options) => components(graph, options),
    (options) => pageRank(graph, options),
  ]) {
    const controller = new AbortController();
    await failure(
      () => run({ signal: controller.signal, onProgress: () => controller.abort(new RangeError("stop")) }),
      RangeError,
      /stop/,
    );
  }
  graph.dispose();
  assert.equal(gpu.stats().liveBytes, 0);
});

it("pageRank settles where the walk has a period", async (gpu) => {
  for (const [leaves, damping] of [
    [1000, 0.85],
    [1000, 0.95],
    [5, 0.99],
  ]) {
    const star = fromEdges(
      gpu,
      range(leaves, (i) => [0, i + 1]),
      { directed: false },
    );
    const { ranks } = await pageRank(star, { damping });
    close([ranks.readSync()[0]], [(damping + (1 - damping) / (leaves + 1)) / (1 + damping)], 2e-6);
  }
});

it("rounding makes no negative cycle of one of length 0, and an overflow is an error", async (gpu) => {
  const ring = (weights) => fromEdges(gpu, [0, 1, 1, 2, 2, 3, 3, 0], { weights });
  for (const [u, w] of [
    [0.1, 0.7],
    [70.3, 0.3],
    [70.3, -0.3],
  ]) {
    const graph = ring([u, w, -u, -w]);
    close((await shortestPaths(graph, 0)).distances, [0, u, u + w, w], 0, 2e-5);
    close((await shortestPaths(graph)).distances.take(0, 0), [0, u, u + w, w], 0, 2e-5);
  }
  for (const run of [shortestPaths, pageRank])
    await failure(() => run(ring([3e38, 3e38, 1, 1])), ArgumentError, /add up to more/);
});

it("options count with no source or no edges, and chances may add up to 1", async (gpu) => {
  const [graph, fractions] = [fromEdges(gpu, [], { vertices: 2 }), []];
  const onProgress = ({ fraction }) => fractions.push(fraction);
  await components(graph, { onProgress });
  await shortestPaths(graph, undefined, { onProgress });
  same(fractions, [1, 1]);
  assert.equal(rmat(gpu, 1, { probabilities: [0.56, 0.34, 0.1] }).vertices, 2);
});
