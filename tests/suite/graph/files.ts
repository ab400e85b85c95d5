import { ArgumentError, ShapeError } from "brooklet";
import {
  bfs,
  components,
  FormatError,
  fromEdges,
  fromMatrix,
  NegativeCycleError,
  pageRank,
  readEdgeList,
  shortestPaths,
  VertexRangeError,
} from "brooklet/graph";
import { readMatrixMarket, sparseMatrix } from "brooklet/linalg";
import { assert } from "chai";
import { close, failure, range, same, seeded } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { distancesFrom, labelsOf, ranksOf } from "./reference.ts";

const everywhere = group("graph, from files", ["smoke"]);
const it = group("graph, input", ["slow-on-gpu"]);

/** Each edge as `from>to`, with `:weight` unless that is 1. Names are in quotes. */
function textOf({ edges, weights, names }) {
  const ends = [...edges.readSync()].map((index) => (names ? `'${names[index]}'` : index));
  const edgeAt = (weight, i) => `${ends[2 * i]}>${ends[2 * i + 1]}${weight === 1 ? "" : `:${weight}`}`;
  return [...weights.readSync()].map(edgeAt).join(" ");
}

function reads(gpu, files) {
  for (const [file, expected, options] of files) assert.equal(textOf(readEdgeList(gpu, file, options)), expected, file);
}

everywhere("an id that no edge names is no vertex", async (gpu) => {
  const graph = readEdgeList(gpu, "1 2\n2 3\n3 1");
  const { labels, count } = await components(graph);
  same([graph.vertices, graph.order, count, ...labels.readSync()], [4, 3, 1, -1, 0, 0, 0]);
  close((await pageRank(graph)).ranks, [0, 1 / 3, 1 / 3, 1 / 3], 1e-5);
});

everywhere("names and large ids are in graph.names", (gpu) => {
  assert.deepEqual(readEdgeList(gpu, "alice bob\nbob carol").names, ["alice", "bob", "carol"]);
  reads(gpu, [["214328887 214328888\n214328888 7", "'214328887'>'214328888' '214328888'>'7'"]]);
});

everywhere("a header says which column is which, and an empty field is an error", async (gpu) => {
  reads(gpu, [
    [",source,target\n0,5,6", "5>6"],
    ["weight,source,target\n3,0,1", "0>1:3"],
  ]);
  await failure(() => readEdgeList(gpu, "0,,5"), FormatError, /line 1: .*target is empty/);
});

everywhere("semicolons, quotes, further columns and attributes are read", (gpu) => {
  for (const file of ["0;1;2.5", '"0","1","2.5"', "0 1 2.5 1700000000 x", "0 1 {'weight': 2.5}"])
    reads(gpu, [[file, "0>1:2.5"]]);
});

everywhere("weights outside float32's range are refused", async (gpu) => {
  for (const weight of [1e50, -1e-50, 1e-40]) {
    for (const weights of [[weight], Float64Array.of(weight)])
      await failure(() => fromEdges(gpu, [0, 1], { weights }), ArgumentError, /weights\[0\] is .*outside float32/);
    await failure(() => readEdgeList(gpu, `0 1 ${weight}`), FormatError, /line 1: .*within float32/);
  }
});

everywhere("a matrix becomes a graph", (gpu) => {
  const a = readMatrixMarket(gpu, "%%MatrixMarket matrix coordinate real symmetric\n4 4 2\n2 1 4\n3 2 5\n");
  assert.deepEqual([textOf(fromMatrix(a)), fromMatrix(a).order], ["0>1:4 1>0:4 1>2:5 2>1:5", 4]);
});

it("every algorithm gives, with gaps between the ids or with names, what it gives without", async (gpu) => {
  const next = seeded(14);
  for (const directed of [true, false]) {
    const pairs = range(14, () => [3 * next.int(1, 16), 3 * next.int(1, 16)]);
    const [ids, weights] = [[...new Set(pairs.flat())].sort((a, b) => a - b), pairs.map(() => next.int(1, 9))];
    const list = {
      vertices: ids.length,
      edges: pairs.map((pair) => pair.map((id) => ids.indexOf(id))),
      weights,
      directed,
    };
    const spread = (values, gap) => range(ids.at(-1) + 1, (id) => values[ids.indexOf(id)] ?? gap);
    for (const edges of [pairs, gpu.stream(pairs)]) {
      const graph = fromEdges(gpu, edges, { weights, directed });
      same(
        graph.isVertex,
        spread(
          ids.map(() => 1),
          0,
        ),
      );
      same((await components(graph)).labels, spread(labelsOf(list), -1));
      close((await pageRank(graph)).ranks, spread(ranksOf(list), 0), 2e-5);
      const rows = range(ids.length, (from) => spread(distancesFrom(list, from), Infinity));
      same((await shortestPaths(graph, ids[0])).distances, rows[0]);
      same((await shortestPaths(graph)).distances, spread(rows, spread([], Infinity)).flat());
      await failure(() => bfs(graph, 1), VertexRangeError, /source is 1, but no edge names it/);
    }
    const named = readEdgeList(gpu, pairs.map(([a, b], i) => `n${a} n${b} ${weights[i]}`).join("\n"), { directed });
    const byName = (values) => named.names.map((name) => values[ids.indexOf(Number(name.slice(1)))]);
    close((await pageRank(named)).ranks, byName(ranksOf(list)), 2e-5);
    same((await shortestPaths(named, `n${ids[0]}`)).distances, byName(distancesFrom(list, 0)));
  }
  assert.equal((await components(readEdgeList(gpu, "1 2\n2 3\n3 1", { vertices: 5 }))).count, 3);
});

it("a source is an index or a name, and never the wrong one", async (gpu) => {
  const graph = readEdgeList(gpu, "1 214328887 -1\n214328887 9 1\n9 214328887 -2");
  for (const source of ["1", 0]) same((await bfs(graph, source)).distances, [0, 1, 2]);
  for (const source of [1, 214328887]) await failure(() => bfs(graph, source), VertexRangeError, /give a name/);
  await failure(() => bfs(graph, "2"), VertexRangeError, /no vertex has that name/);
  await failure(() => shortestPaths(graph, "1"), NegativeCycleError, /vertex "(9|214328887)"/);
  same((await bfs(readEdgeList(gpu, "1 2"), "1")).distances, [-1, 0, 1]);
});

it("fromEdges takes the ids that a file may have, and rounds none", async (gpu) => {
  const large = [2 ** 24 + 1, 2 ** 24];
  const arrays = [Int32Array.from(large), Float64Array.from(large)];
  for (const edges of [large, [large], large.map(BigInt), ...arrays, ...arrays.map((array) => gpu.stream(array))])
    assert.equal(textOf(fromEdges(gpu, edges)), "'16777217'>'16777216'");
  assert.equal(textOf(fromEdges(gpu, [["alice", "bob"]])), "'alice'>'bob'");
  assert.equal(textOf(fromEdges(gpu, [5, 9], { names: true })), "'5'>'9'");
  for (const edges of [Float32Array.from(large), [Float32Array.from(large)], gpu.stream(large)])
    await failure(() => fromEdges(gpu, edges), ArgumentError, /float32, which rounds/);
  for (const id of [1 + 1e-9, -1, 2 ** 53]) await failure(() => fromEdges(gpu, [0, id]), VertexRangeError, /whole/);
  for (const edges of [large, gpu.stream(arrays[0])])
    await failure(() => fromEdges(gpu, edges, { vertices: 2 ** 24 }), VertexRangeError, /vertex 16777217/);
  await failure(() => fromEdges(gpu, [[0, 1, 2]]), ShapeError, /pairs/);
  await failure(() => fromEdges(gpu, [0, null]), ArgumentError, /edges\[1\]/);
});

it("an edge list reads alike, whichever program saved it", (gpu) => {
  const files = [
    "sep=;\nSource;Target;Weight\n5;6;2,5\n6;7;1",
    "Roads of 2024,,\n,,\nTo,From,Length (km)\n6,5,2.5\n,,\n7,6,1,\n",
    "Roads\n\nu v km\n5 6 2.5\n6 7 1",
    ",0,1,2\n0,5,6,2.5\n1,6,7,1.0",
    "Unnamed: 0,a,b,weight\n0,5.0,6.0,2.5\n1,6.0,7.0,1",
    '"","from","to","weight"\n"1",5,6,2.5\n"2",6,7,1',
    'Source,Target,Type,Id,Label,Weight\n5,6,Directed,0,"a ""b"",\nc",2.5\n6,7,Directed,1,,1',
    "source,target,timestamp,cost\n5,6,17,2.5\nsource,target,timestamp,cost\n6,7,18,1",
    "# weight source target\n2.5e+00 5.0e+00 6.0e+00\n1.0e+00 6.0e+00 7.0e+00",
    "5 6 {'a': {'weight': 9}, 'b': 'weight', 'weight': np.float64(2.5)} # a road\n6 7 {}",
    "5,6,{'weight': 2.5, 'b': 1}\n6,7,{'b': 1}",
    '5,6,"{""weight"": 2.5}",x\n6,7,"{}",y',
    "5\t\t6\t2.5\n6\t7\t1",
    ",5,6,2.5\n,6,7,1",
    '5 | "6" | 2.5\r6 | 7 | 1',
  ];
  reads(
    gpu,
    files.map((file) => [file, "5>6:2.5 6>7"]),
  );
  const wide = Uint16Array.from("\uFEFFZoë,José\nJosé,Zoe\u0308", (letter) => letter.charCodeAt(0));
  for (const isBigEndian of [0, 1]) {
    const bytes = new Uint8Array(wide.buffer).map((_, i, all) => all[i ^ isBigEndian]);
    assert.deepEqual(readEdgeList(gpu, bytes).names, ["Zoë", "José"]);
  }
  reads(gpu, [
    ["source,target,timestamp\n0,1,17", "0>1"],
    ["0,1,2020-01-31", "0>1"],
    ['"New York" C#\nC# F#', "'New York'>'C#' 'C#'>'F#'"],
    ["source a\na target #x", "'source'>'a' 'a'>'target'"],
    ["a b\nc d", "'a'>'b' 'c'>'d'"],
    ["1234567890123456789 1234567890123456788", "'1234567890123456789'>'1234567890123456788'"],
    ["person,friend\na,b", "'a'>'b'", { header: true }],
    ["a,b\nc,d", "'a'>'b' 'c'>'d'", { header: false }],
    ["-1 007", "'-1'>'007'", { names: true }],
    ["year,a,b,x,y\n2020,1,2,3,4", "2>1:4", { source: "b", target: "a", weight: "y" }],
    ["9:1:2:3", "1>2:3", { delimiter: ":", source: 1, target: 2 }],
    ["0 1 1e-50", "0>1", { weight: false }],
    ["0 1 1e-50", "0>1:0", { flushToZero: true }],
    ["0 1 {'km': 3}", "0>1:3", { weight: "km" }],
  ]);
});

it("an edge list that is faulty, or has two readings, is an error that names the line", async (gpu) => {
  const faults = [
    ["0\t1\t2\n0\t\t5", /line 2: .*target is empty/],
    ['0,1,"x\ny"\n# z\n,2,q', /line 4: .*source is empty/],
    ["0 1\n2", /line 2: .*target is missing/],
    ["0,1,2\n1,2,", /line 2: the weight is missing/],
    ["source,target,weight\n0,1,", /line 2: the weight is missing/],
    ["source,target,weight\n0,1,2,5", /line 1: .*a name too few/],
    ["source,target,weight\n0,1,2\n0,1,2,5", /line 3: 3 fields/],
    ["0,1,,5", /line 1: the weight is missing/],
    ["0 1 2\n1 2 NA", /line 2: the weight "NA"/],
    ["0,1,5 km", /line 1: the weight "5 km"/],
    ["0;1;1,250", /line 1: .*thousands/],
    ["0 1 1e-400", /line 1: .*within float32/],
    ["0 1 {'weight': 2", /line 1: .*cut short/],
    ['0,1,"x\n1,2,y', /line 1: a quote is not closed/],
    ["0 1\n1 2x\n2 3", /line 2: .*"2x"; { names: true }/],
    ["2.14329E+11,5", /line 1: .*lost digits/],
    ["Paris Rome\nRome New York", /line 2: .*quote a name/],
    ["person,friend\na,b", /line 1: .*an edge or a header/],
    ["node1 node2\na b", /line 1: .*an edge or a header/],
    ["source,target\nsource,a", /line 1: .*an edge or a header/],
    ['"from" "to"\n"1" 5 6', /line 1: .*a name too few/],
    ["year,a,b\n2020,1,2", /line 1: .*{ source, target }/],
    ["from,to,rating,time\n0,1,2,3", /line 1: .*"rating", "time"/],
    ["a,#b\n#b,a", /"#b,a" could be a comment/],
    [Uint8Array.of(97, 32, 0xe9), /line 1: .*not UTF-8/],
    [Uint8Array.of(31, 139, 8, 0), /compressed/],
    ["%%MatrixMarket matrix", /fromMatrix/],
    ["a,b\n0,1", /no column is called "x"; there are "a", "b"/, { source: "x" }],
    ["0 1 {}", /no edge has the attribute "km"/, { weight: "km" }],
  ];
  for (const [file, message, options] of faults)
    await failure(() => readEdgeList(gpu, file, options), FormatError, message);
});

/** Each file is refused with a message that names the first of its options, and is read with them. */
async function needsOptions(gpu, files) {
  for (const [file, , options] of files)
    await failure(() => readEdgeList(gpu, file), FormatError, new RegExp(`{ ${Object.keys(options)[0]}`));
  reads(gpu, files);
}

it("a header gives the ends only where it is clear about both", async (gpu) => {
  reads(gpu, [
    ["gene1,gene2,source,weight\n1,2,7,3", "1>2:3"],
    ["node_a,node_b,origin\n1,2,web", "1>2"],
    ["user,item,weight\n1,2,3", "1>2:3"],
    ["v,w\n0,1\n1,2", "0>1 1>2"],
    ["#,u,v\n0,5,6", "5>6"],
    ["u,v,w\n0,1,2", "0>1:2"],
    ["a,b\n0,1\n1,2\na,b", "0>1 1>2"],
  ]);
  const [first, later] = [0, 1].map((source) => ({ source, target: source + 1, weight: false }));
  await needsOptions(gpu, [
    ...["idx,u,v", "count,v,w", "score,gene1,gene2", "No,A,B", "t,u,v"].map((names) => [
      `${names}\n0,5,6`,
      "5>6",
      later,
    ]),
    ["user,item,origin\n1,2,7", "1>2", first],
    ["person,friend,start,end\n1,2,1990,1995", "1>2", first],
  ]);
});

it("a column is the weight only if its name says so", async (gpu) => {
  reads(gpu, [
    ...["datetime", "unix_time", "created_at"].map((name) => [`src,dst,${name}\n0,1,17`, "0>1"]),
    ...["score", "Count", "capacity"].map((name) => [`src,dst,${name}\n0,1,17`, "0>1:17"]),
  ]);
  const headers = ["node1,node2,source", "person1,person2,start", "user1,user2,end", "src,dst,layer", "from,to,"];
  await needsOptions(gpu, [
    ...headers.map((names) => [`${names}\n1,2,7\n2,3,7`, "1>2 2>3", { weight: false }]),
    ["src,dst,time\n0,1,17", "0>1:17", { weight: "time" }],
  ]);
});

it("a # or % in a name drops no edge, and merges no vertices", async (gpu) => {
  reads(gpu, [
    ["source,target\nbob,Store # 12\nbob,Store # 13", "'bob'>'Store # 12' 'bob'>'Store # 13'"],
    ["Apt # 4,b\nb,c", "'Apt # 4'>'b' 'b'>'c'"],
    ["source\ttarget\nalice\tbob\n5%\tbob\n5\t7 #1", "'alice'>'bob' '5%'>'bob' '5'>'7 #1'"],
    ["# friends, 2024\nsource,target\n# a note\na,b", "'a'>'b'"],
    ["0,1 # a, b\n#1,2\n2,3 % c", "0>1 2>3"],
    ["source,target\na,b\n# c, d", "'a'>'b'", { comments: true }],
  ]);
  await needsOptions(gpu, [
    ["source,target\na,b\n#python,b", "'a'>'b' '#python'>'b'", { comments: false }],
    ["source,target\n% Pure,b\na,b", "'% Pure'>'b' 'a'>'b'", { comments: false }],
    ["source,target\n#python,b", "'#python'>'b'", { comments: false }],
    ["#python a\na b", "'#python'>'a' 'a'>'b'", { comments: false }],
    ["colour,source,target\nred,0,1\n#f00,1,2", "0>1 1>2", { comments: false }],
  ]);
});

it("numbers may have mixed separators, or a header without the weight's name", async (gpu) => {
  reads(gpu, [
    ...["0,1 5\n1,2 6", "0,1\t5\n1, 2\t6", "0 1,5\n1\t2 6", "0\t\t1\t5\n1 , 2,6"].map((file) => [file, "0>1:5 1>2:6"]),
    ["source,target\n0,1,5\n0,2,6", "0>1:5 0>2:6"],
    ["to from\n0 1 2.5", "1>0:2.5"],
  ]);
  await needsOptions(gpu, [
    ["source,target\n0,1,5\n1,2,6", "0>1:5 1>2:6", { source: 0, target: 1, weight: 2 }],
    ["from to\n0 1 5", "0>1:5", { source: 0, target: 1 }],
    ["from to\n1 5 6\n2 6 7", "5>6 6>7", { source: 1, target: 2 }],
  ]);
});

it("a delimiter, a header or a column of ends is not guessed where another would do", async (gpu) => {
  reads(gpu, [
    ["0,1,a;b\n1,2,c;d", "0>1 1>2"],
    ["0 1 0,5\n1 2 1", "0>1:0.5 1>2"],
    ["a;b;0,5\nb;c;0,25", "'a'>'b':0.5 'b'>'c':0.25"],
    ["gene1;gene2;score\na;b;0,5", "'a'>'b':0.5"],
    ["a b knows\nb c likes", "'a'>'b' 'b'>'c'"],
  ]);
  const around = { source: 0, target: 2 };
  await needsOptions(gpu, [
    ["a b 0,5\nb c 0,25", "'a'>'b':0.5 'b'>'c':0.25", { delimiter: " " }],
    ["a,b,x;y\nb,c,z;w", "'a'>'b' 'b'>'c'", { delimiter: "," }],
    ["start end 10\na b 2", "'start'>'end':10 'a'>'b':2", { header: false }],
    ["a,b\nstart,end\nc,d", "'a'>'b' 'start'>'end' 'c'>'d'", { header: false }],
    ["1 -> 2\n2 -> 3", "1>2 2>3", around],
    ["1\tpp\t2\n2\tpp\t3", "1>2 2>3", around],
    ["a pp b\nb pp c", "'a'>'b' 'b'>'c'", around],
    ["e 1 2\ne 2 3", "1>2 2>3", { source: 1, target: 2 }],
  ]);
});

it("fromMatrix adds up the entries of a cell, and takes an undirected edge once", async (gpu) => {
  const a = sparseMatrix(gpu, {
    shape: [3, 3],
    rows: [1, 0, 0, 2, 2],
    columns: [0, 1, 1, 1, 2],
    values: [3, 1, 2, 0, 7],
  });
  assert.equal(textOf(fromMatrix(a)), "0>1:3 1>0:3 2>1:0 2>2:7");
  assert.equal(textOf(fromMatrix(a, { directed: false })), "0>1:3 1>2:0 2>2:7");
  const dense = gpu.stream([0, 2, 3, 0], [2, 2]);
  assert.equal(textOf(fromMatrix(dense)), "0>1:2 1>0:3");
  assert.equal((await components(fromMatrix(gpu.zeros([2, 2])))).count, 2);
  await failure(() => fromMatrix(dense, { directed: false }), ArgumentError, /\[0, 1\] is 2 and \[1, 0\] is 3/);
  await failure(() => fromMatrix(dense.div(0)), ArgumentError, /0 for no edge/);
  await failure(() => fromMatrix(gpu.zeros([2, 3])), ShapeError, /square/);
});
