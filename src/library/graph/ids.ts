// Between the ids that users give their vertices, and indices.

import { demand } from "../shared/checks.js";
import { VertexRangeError } from "../shared/errors.js";
import { quote } from "../shared/lines.js";
import { type Graph, MAX_VERTICES, requireVertices, type Vertices } from "./graph.js";

export type Id = number | string;

/** The index that an id spells, or else NaN. */
const indexIn = (id: Id): number => (typeof id === "number" || /^(0|[1-9]\d*)$/.test(id) ? Number(id) : Number.NaN);

export const vertexError = (name: string, at: number, id: unknown, cause: string): VertexRangeError =>
  new VertexRangeError(
    `${name}: edge ${at >> 1} names the vertex ${typeof id === "string" ? quote(id) : id}, ${cause}`,
  );

/** Numbers the ids in the order in which they first appear. */
function byName(name: string, ids: ArrayLike<Id>): Vertices & { ends: Int32Array } {
  const [indices, ends] = [new Map<string, number>(), new Int32Array(ids.length)];
  for (let i = 0; i < ids.length; i++) {
    // An accented letter has two spellings in Unicode.
    const key = String(ids[i]).normalize();
    ends[i] = indices.get(key) ?? indices.size;
    if (ends[i] < indices.size) continue;
    requireVertices(name, indices.size + 1);
    indices.set(key, ends[i]);
  }
  return { ends, vertices: indices.size, names: [...indices.keys()] };
}

/** The vertices of a flat list of edges, and its `ends` as their indices. Ids stay indices where all of them can. */
export function numberVertices(
  name: string,
  ids: ArrayLike<Id>,
  { vertices, names }: { readonly vertices?: number; readonly names?: boolean },
): Vertices & { ends: Int32Array } {
  demand(!names || vertices === undefined, name, "vertices", "left out where ids are names", vertices);
  if (names) return byName(name, ids);
  const [ends, end] = [new Int32Array(ids.length), vertices ?? MAX_VERTICES];
  let [highest, areIndices] = [-1, true];
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i];
    const index = indexIn(id);
    if (Number.isInteger(index) && index >= 0 && index < end) {
      ends[i] = index;
      highest = Math.max(highest, index);
    } else if (vertices !== undefined) throw vertexError(name, i, id, `but they run from 0 to ${end - 1}`);
    else if (typeof id === "string" || (Number.isSafeInteger(id) && id >= 0)) areIndices = false;
    else throw vertexError(name, i, id, "but an id is a string, or a whole number from 0 up to 2^53");
  }
  if (!areIndices) return byName(name, ids);
  if (vertices !== undefined) return { ends, vertices };
  const isVertex = new Uint8Array(highest + 1);
  for (let i = 0; i < ends.length; i++) isVertex[ends[i]] = 1;
  return { ends, vertices: highest + 1, isVertex };
}

/** A vertex as its user knows it, for messages. */
export const labelOf = ({ names }: Graph, index: number): string => (names ? quote(names[index]) : String(index));

/** The index of a search's source. A number is an index, and a string an id as a file has it. */
export async function indexOfSource(name: string, graph: Graph, source: Id): Promise<number> {
  demand(typeof source === "number" || typeof source === "string", name, "source", "a vertex's index or name", source);
  const { vertices, names, order, isVertex } = graph;
  const fault = (cause: string): VertexRangeError =>
    new VertexRangeError(`${name}: the source is ${typeof source === "string" ? quote(source) : source}, ${cause}`);
  const named = names?.indexOf(String(source).normalize()) ?? -1;
  if (names && typeof source === "string") {
    if (named < 0) throw fault("but no vertex has that name");
    return named;
  }
  if (named >= 0 && named !== source)
    throw fault(`which as an index is not the vertex of that name; give a name, as "${source}" or graph.names[index]`);
  const index = indexIn(source);
  if (!(Number.isInteger(index) && index >= 0 && index < vertices))
    throw fault(`but the graph has the vertices 0 to ${vertices - 1}`);
  if (order < vertices && !(await isVertex.device.scope(() => isVertex.slice(index, index + 1).item())))
    throw fault("but no edge names it; to make every index a vertex, give the graph { vertices }");
  return index;
}
