import { gzipSync } from "node:zlib";
import { createDevice } from "brooklet";
import { afterAll, expect, test } from "vitest";
import { start } from "../../demos/graph/demo.ts";
import { readEdges } from "../../demos/graph/edge-list.ts";
import { range } from "../support/check.ts";
import { minus, rowsOf, total } from "./vectors.ts";

const gpu = await createDevice({ backend: "cpu" });
afterAll(() => gpu.dispose());

const read = (content, name = "edges.txt") => readEdges(new File([content], name));
const begin = (settings) => start(gpu, settings, () => {});
const [HEIGHT, WIDTH] = [160, 256];

function settled(simulation, frames = 60) {
  for (let i = 1; i < frames; i++) gpu.scope(() => void simulation.frame());
  return gpu.scope(() => rowsOf(simulation.frame(), 4));
}

/** Where each vertex is in a picture that just holds them, with a margin of a twelfth of its height. */
function spotsOf(simulation) {
  const places = rowsOf(simulation.state.layout.places, 2);
  const [low, high] = [Math.min, Math.max].map((end) => range(2, (k) => end(...places.map((place) => place[k]))));
  const size = [WIDTH, HEIGHT];
  const zoom = Math.min(...range(2, (k) => (size[k] - HEIGHT / 6) / Math.max(high[k] - low[k], 4)));
  return places.map((place) => range(2, (k) => 0.5 + (zoom * (place[k] - (low[k] + high[k]) / 2)) / size[k]));
}

test("a click gives the vertex's rank, and colours the others as the key says", async () => {
  const file = await read("a b\na c\na d\nd e\ne f\nx y\n");
  const simulation = await begin({ file });
  expect(simulation.figures()).toMatchObject({ Vertices: 8, Edges: 6, "Chosen vertex": "a", Rank: "1 of 8" });

  const neighbours = range(8, (v) => file.edges.flatMap(([a, b]) => (a === v ? [b] : b === v ? [a] : [])));
  let ranks = range(8, () => 1 / 8);
  for (let i = 0; i < 200; i++)
    ranks = neighbours.map((all) => 0.15 / 8 + 0.85 * total(all.map((v) => ranks[v] / neighbours[v].length)));
  settled(simulation);
  for (const [v, name] of file.names.entries()) {
    await simulation.click(...spotsOf(simulation)[v]);
    expect(simulation.figures()).toMatchObject({
      "Chosen vertex": name,
      Rank: `${1 + ranks.filter((rank) => rank > ranks[v]).length} of 8`,
      PageRank: ranks[v].toPrecision(3),
      Neighbours: neighbours[v].length,
    });
  }

  await simulation.click(...spotsOf(simulation)[file.names.indexOf("f")]);
  const [pixels, legend] = [settled(simulation, 1), simulation.legend()];
  expect(legend.map(([, text]) => text)).toEqual(["chosen", "1 edge away", "2", "3", "4", "no path"]);
  // Balls are shaded, so only the proportions of red, green and blue are compared.
  const hueOf = (colour) => colour.slice(0, 3).map((part) => part / total(colour.slice(0, 3)));
  const hues = legend.map(([colour]) => hueOf(colour.match(/\d+/g).map(Number)));
  const entries = spotsOf(simulation).map(([x, y]) => {
    const hue = hueOf(pixels[Math.floor(y * HEIGHT) * WIDTH + Math.floor(x * WIDTH)]);
    const gaps = hues.map((other) => Math.hypot(...minus(other, hue)));
    return gaps.indexOf(Math.min(...gaps));
  });
  expect(entries).toEqual([3, 4, 4, 2, 1, 0, 5, 5]);
});

test.each([
  ["Erdős–Rényi", undefined],
  ["R-MAT", undefined],
  ["grid", undefined],
  ["a path", range(60, (i) => `${i} ${i + 1}`).join("\n")],
  ["one loop", "7 7"],
])("%s stays in view, even when pushed", async (kind, text) => {
  const simulation = await begin({ kind, file: text && (await read(text)) });
  for (let round = 0; round < 4; round++) {
    simulation.drag(0.3, 0.4);
    const lit = settled(simulation, 1 + 10 * round).flatMap(([, , blue], i) => (blue === 22 ? [] : [i]));
    expect(lit.length).toBeGreaterThan(100);
    const isOnBorder = (i) => i < WIDTH || i >= WIDTH * (HEIGHT - 1) || [0, WIDTH - 1].includes(i % WIDTH);
    expect(lit.filter(isOnBorder)).toEqual([]);
  }
});

test("an edge list reads alike however it was saved", async () => {
  const clean = "10 20\n20 3000\n3000 10\n";
  const edges = [
    [0, 1],
    [1, 2],
    [0, 2],
  ];
  for (const [content, name = "edges.txt"] of [
    [clean],
    [gzipSync(clean), "EDGES.TXT.GZ"],
    [gzipSync(clean), "renamed.txt"],
    [clean, "unzipped-by-the-browser.txt.gz"],
    [Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["# Directed graph\n# FromNodeId\tToNodeId\n10\t20\n20\t10\n20\t3000\n3000\t10\n"],
    ["\uFEFFMy network\r\nSource,Target,Weight\r\n10,20,-1\r\n\r\n20,3000,2\r\n3000,10,3\r\n"],
    ["time;from;to\n1;10;20\n2;20;3000\n3;3000;10"],
  ])
    expect(await read(content, name)).toEqual({ title: name, names: ["10", "20", "3000"], edges });
  expect((await read('source,target\n"Lee, Ann",Zoë\nZoë,<b>')).names).toEqual(["Lee, Ann", "Zoë", "<b>"]);
});

test("a bad or oversized edge list is refused with its cause", async () => {
  const refused = (content, name) => expect(read(content, name)).rejects;
  await refused("# nothing\n").toThrow("no edges");
  await refused("1 2\n2 3\n3\n").toThrow("line 3");
  await refused(gzipSync("1 2\n").subarray(0, 12), "cut.gz").toThrow("cut short");
  await refused(gzipSync("1 2\n".repeat(3e6)), "large.gz").toThrow("the limit is 8 MB");
  await refused(range(10_000, (i) => `${i} ${i + 1}`).join("\n")).toThrow(
    "10,001 vertices, and this demo takes up to 10,000",
  );
  await refused(range(100_001, (i) => `${i % 500} ${500 + Math.floor(i / 500)}`).join("\n")).toThrow("100,001 edges");
});
