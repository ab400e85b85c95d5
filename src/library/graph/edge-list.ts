import type { Device } from "brooklet";
import { checkOptions } from "../shared/checks.js";
import { linesOf, numbersOf } from "../shared/lines.js";
import { fromEdges, type Graph, type GraphOptions } from "./graph.js";

/** Reads the text or bytes of a file with a line `from to` or `from to weight` for each edge. */
export function readEdgeList(
  gpu: Device,
  file: string | Uint8Array,
  options: Omit<GraphOptions, "weights"> = {},
): Graph {
  const given = checkOptions("readEdgeList", options, { vertices: "number", directed: "boolean" });
  const [ends, weights]: number[][] = [[], []];
  let counts = [2, 3];
  for (const line of linesOf("readEdgeList", file)) {
    if (/^%%matrixmarket/i.test(line.words[0]))
      throw line.fault("this is a Matrix Market file, which readMatrixMarket reads");
    if (/^[#%]/.test(line.words[0])) continue;
    // A spreadsheet starts with the columns' names, and NetworkX ends a line with its attributes.
    if (ends.length === 0 && line.words.length > 1 && line.words.every((word) => /^"?\p{L}/u.test(word))) continue;
    const words = line.words.filter((word) => word !== "{}");
    const [from, to, ...weight] = numbersOf({ ...line, words }, counts);
    if (!Number.isInteger(from) || !Number.isInteger(to)) throw line.fault("vertices must be whole numbers");
    counts = [words.length];
    ends.push(from, to);
    weights.push(...weight);
  }
  return fromEdges(gpu, ends, { ...given, weights: weights.length > 0 ? weights : undefined });
}
