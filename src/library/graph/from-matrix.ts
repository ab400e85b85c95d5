import { ArgumentError, formatShape, ShapeError, Stream } from "brooklet";
import { flatnonzero } from "brooklet/algorithms";
import { isSparse, type SparseMatrix } from "../linalg/sparse.js";
import { asFloat32, checkArity, checkOptions, demand } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { graphOfIds } from "./from-edges.js";
import { type Graph, requireVertices } from "./graph.js";

const NAME = "fromMatrix";

/** `cells` are places in row-major order, as `row × size + column`. */
interface Entries {
  readonly cells: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

function sparseEntries(a: SparseMatrix): Entries {
  const [size] = a.shape;
  const [starts, cells] = [a.starts.readSync(), new Float64Array(a.columns.readSync())];
  for (let row = 0; row < size; row++) for (let i = starts[row]; i < starts[row + 1]; i++) cells[i] += row * size;
  return { cells, values: a.values.readSync() };
}

function denseEntries(a: Stream): Entries {
  return a.device.scope(() => {
    const all = asFloat32(NAME, "matrix", a).flatten();
    const cells = flatnonzero(all.ne(0));
    return { cells: cells.readSync(), values: cells.size > 0 ? all.take(cells, CLIP).readSync() : [] };
  });
}

/** One edge for each cell, or if undirected for each cell and its mirror image. Entries in one cell add up. */
function edgesOf({ cells, values }: Entries, size: number, directed: boolean): { ends: number[]; weights: number[] } {
  const keys = Float64Array.from(cells, (cell) =>
    directed ? cell : Math.min(cell, (cell % size) * size + Math.floor(cell / size)),
  );
  const order = new Int32Array(keys.length).map((_, i) => i).sort((i, j) => keys[i] - keys[j] || i - j);
  const [ends, weights]: number[][] = [[], []];
  for (let next = 0; next < order.length; ) {
    const key = keys[order[next]];
    let [own, mirrored]: (number | undefined)[] = [];
    for (; keys[order[next]] === key; next++) {
      const i = order[next];
      if (cells[i] === key) own = (own ?? 0) + values[i];
      else mirrored = (mirrored ?? 0) + values[i];
    }
    const [from, to, weight = 0] = [Math.floor(key / size), key % size, own ?? mirrored];
    if (!Number.isFinite(Math.fround(weight)))
      throw new ArgumentError(
        `${NAME}: the entry that joins ${from} and ${to} is ${Math.fround(weight)}; use 0 for no edge`,
      );
    if (mirrored !== undefined && Math.fround(mirrored) !== Math.fround(weight))
      throw new ArgumentError(
        `${NAME}: an undirected edge has one weight, but [${from}, ${to}] is ${own} and [${to}, ${from}] is ${mirrored}`,
      );
    ends.push(from, to);
    weights.push(weight);
  }
  return { ends, weights };
}

/**
 * The graph of an adjacency matrix, whose `[from, to]` is an edge's weight. Each stored entry of a sparse matrix is an
 * edge, and each entry of a stream but 0. It waits for the GPU.
 */
export function fromMatrix(matrix: SparseMatrix | Stream, options: { readonly directed?: boolean } = {}): Graph {
  checkArity(NAME, arguments, 2);
  demand(matrix instanceof Stream || isSparse(matrix), NAME, "matrix", "a sparse matrix or a stream", matrix);
  const { directed = true } = checkOptions(NAME, options, { directed: "boolean" });
  const [vertices, width] = matrix.shape;
  if (matrix.shape.length !== 2 || width !== vertices)
    throw new ShapeError(`${NAME}: 'matrix' must be square, but its shape is ${formatShape(matrix.shape)}`);
  requireVertices(NAME, vertices);
  const [gpu, entries] = isSparse(matrix)
    ? [matrix.values.device, sparseEntries(matrix)]
    : [matrix.device, denseEntries(matrix)];
  const { ends, weights } = edgesOf(entries, vertices, directed);
  return graphOfIds(gpu, NAME, ends, { vertices, directed, weights: new Float32Array(weights) });
}
