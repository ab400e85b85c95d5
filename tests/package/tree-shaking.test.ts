import { build } from "esbuild";
import { expect, test } from "vitest";
import { bundleSizes, MAX_FIRST_LOAD } from "../../bench/size.js";
import { ROOT } from "../support/process.ts";

async function bundleOf(name, library = "algorithms") {
  const stdin = { contents: `export { ${name} } from "brooklet/${library}";`, resolveDir: ROOT };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false, tsconfigRaw: {} });
  return outputFiles[0].text;
}

test("a bundle holds the kernels of only the algorithms that it imports", async () => {
  const [cumsum, sort] = await Promise.all(["cumsum", "sort"].map((name) => bundleOf(name)));
  const kernelsIn = (text) =>
    ["void cumsum(", "void merge(int run, int kept", "void search("].map((k) => text.includes(k));
  expect([cumsum, sort].map(kernelsIn)).toEqual([
    [true, false, false],
    [false, true, false],
  ]);
});

test("a function of arrays brings only the code that it calls", async () => {
  const bundles = await Promise.all(["sigmoid", "erf", "median", "cov", "tile"].map((name) => bundleOf(name)));
  const partsIn = (text) =>
    ["DOUBLE_FIT", "void merge(int run, int kept", "rowsByVector", "void formula("]
      .map((part) => Number(text.includes(part)))
      .join("");
  expect(bundles.map(partsIn)).toEqual(["0001", "1001", "0100", "0010", "0000"]);
  expect(await bundleOf("matmul", "linalg")).not.toContain("einsum");
});

test("a bundle holds the kernels of only the filters that it imports", async () => {
  const bundles = await Promise.all(
    ["fft", "butter", "sosfilt", "resamplePoly"].map((name) => bundleOf(name, "signal")),
  );
  const kernelsIn = (text) =>
    ["pass", "fromRest", "polyphase", "slideOutliers", "divide"]
      .filter((name) => text.includes(`void ${name}(`))
      .join();
  expect(bundles.map(kernelsIn)).toEqual(["pass", "", "fromRest", "polyphase"]);
});

test("a bundle holds the kernels for batches and for float64 only if it solves or factors", async () => {
  const bundles = await Promise.all(["solve", "cholesky", "matmul", "cg"].map((name) => bundleOf(name, "linalg")));
  const partsIn = (text) =>
    ["void solveColumn(", "void rootColumn("].map((part) => Number(text.includes(part))).join("");
  expect(bundles.map(partsIn)).toEqual(["11", "01", "00", "00"]);
});

test("a bundle holds only the parts of the decompositions that it needs", async () => {
  const bundles = await Promise.all(["matmul", "qr", "eigh", "lstsq"].map((name) => bundleOf(name, "linalg")));
  const partsIn = (text) => ["void dots(", "solveSecular", "void productParts("].filter((k) => text.includes(k)).length;
  expect(bundles.map(partsIn)).toEqual([0, 1, 2, 3]);
});

test("only a bundle that asks for them holds gmres, the incomplete factors and the sparse products", async () => {
  const bundles = await Promise.all(["matmul", "cg", "ichol", "gmres"].map((name) => bundleOf(name, "linalg")));
  const partsIn = (text) =>
    ["void matrixProduct(", "function choosePivots(", "void addRows("]
      .map((part) => Number(text.includes(part)))
      .join("");
  expect(bundles.map(partsIn)).toEqual(["000", "000", "110", "111"]);
});

test("only a bundle that reads files holds the libraries for text", async () => {
  const imports = {
    pageRank: "graph",
    fromMatrix: "graph",
    cg: "linalg",
    readMatrixMarket: "linalg",
    readEdgeList: "graph",
  };
  const bundles = await Promise.all(Object.entries(imports).map(([name, library]) => bundleOf(name, library)));
  const librariesIn = (text) => ["@exodus/bytes", "papaparse"].filter((name) => text.includes(name)).join();
  expect(bundles.map(librariesIn)).toEqual(["", "", "", "@exodus/bytes", "@exodus/bytes,papaparse"]);
});

test("a WebGL2 page's first load is within its limit", async () => {
  const { firstLoad, onDemand } = await bundleSizes();
  expect(firstLoad).toBeLessThanOrEqual(MAX_FIRST_LOAD);
  expect(firstLoad).toBeGreaterThan(onDemand);
});

test("a bundle holds the libraries of only the file formats that it imports, and nothing of Node", async () => {
  const bundles = await Promise.all(
    ["save", "load", "readCsv", "readWav", "mmwrite"].map((name) => bundleOf(name, "io")),
  );
  const marks = ["node_modules/npyjs", "node_modules/@zip.js", "node_modules/papaparse", "node:fs"];
  expect(bundles.map((text) => marks.filter((mark) => text.includes(mark)))).toEqual([
    [marks[0]],
    [marks[0], marks[1]],
    [marks[2]],
    [],
    [],
  ]);
});

test("ORB, the matcher and homographies each bring only their own kernels and packages", async () => {
  const names = ["ORB", "BFMatcher", "findHomography", "getPerspectiveTransform", "warpPerspective"];
  const bundles = await Promise.all(names.map((name) => bundleOf(name, "cv")));
  const partsIn = (text) =>
    ["void peaks(", "void distances(", "ml-matrix"].map((part) => Number(text.includes(part))).join("");
  expect(bundles.map(partsIn)).toEqual(["100", "010", "001", "000", "000"]);
});

test("each operator on shapes and motion brings only its own kernels", async () => {
  const names = ["findContours", "distanceTransform", "createCLAHE", "calcOpticalFlowFarneback", "GaussianBlur"];
  const bundles = await Promise.all(names.map((name) => bundleOf(name, "cv")));
  const kernelsIn = (text) => ["gapsOf", "tables", "fitRows"].filter((name) => text.includes(`void ${name}(`)).join();
  expect(bundles.map(kernelsIn)).toEqual(["", "gapsOf", "tables", "fitRows", ""]);
});
