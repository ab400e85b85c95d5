// Sorts a mesh's triangles into a tree of boxes (a bounding volume hierarchy), as the tables that raytracer.br describes.
import type { Device } from "brooklet";
import type { Progress } from "../common/demo.ts";
import type { Mesh } from "./mesh.ts";

/** Boxes are a little too large, so that rounding never makes a ray miss one. */
const PADDING = 1e-5;

/** Rows of four numbers. */
export type Tables = Record<"nodes" | "triangles" | "normals", Float32Array>;

/** Reorders some triangles into those on each side of the middle of their longest axis, and counts the first side. */
function partition(order: Uint32Array, centres: Float32Array): number {
  let best = { axis: 0, extent: 0, middle: 0 };
  for (let axis = 0; axis < 3; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let i = 0; i < order.length; i++) {
      low = Math.min(low, centres[3 * order[i] + axis]);
      high = Math.max(high, centres[3 * order[i] + axis]);
    }
    if (high - low > best.extent) best = { axis, extent: high - low, middle: (low + high) / 2 };
  }
  // Triangles with one centre can be parted anywhere.
  if (best.extent === 0) return order.length >> 1;
  let count = 0;
  for (let i = 0; i < order.length; i++) {
    const triangle = order[i];
    if (centres[3 * triangle + best.axis] >= best.middle) continue;
    order[i] = order[count];
    order[count++] = triangle;
  }
  return count;
}

function nodesOf(positions: Float32Array, progress: Progress): Float32Array {
  const count = positions.length / 9;
  const low = new Float32Array(3 * count);
  const high = new Float32Array(3 * count);
  for (let i = 0; i < 3 * count; i++) {
    const first = 9 * Math.floor(i / 3) + (i % 3);
    low[i] = Math.min(positions[first], positions[first + 3], positions[first + 6]) - PADDING;
    high[i] = Math.max(positions[first], positions[first + 3], positions[first + 6]) + PADDING;
  }
  const centres = low.map((x, i) => (x + high[i]) / 2);
  const nodes = new Float32Array(8 * (2 * count - 1));
  let nodeCount = 0;

  /** Adds the subtree of some triangles, and gives the place of its root in `nodes`. */
  function add(order: Uint32Array): number {
    if (nodeCount % 50_000 === 0) progress(`Sorting ${count.toLocaleString("en-US")} triangles`, nodeCount / count / 2);
    const node = 8 * nodeCount++;
    if (order.length === 1) {
      for (let axis = 0; axis < 3; axis++) {
        nodes[node + axis] = low[3 * order[0] + axis];
        nodes[node + 4 + axis] = high[3 * order[0] + axis];
      }
    } else {
      const split = partition(order, centres);
      const left = add(order.subarray(0, split));
      const right = add(order.subarray(split));
      for (let axis = 0; axis < 3; axis++) {
        nodes[node + axis] = Math.min(nodes[left + axis], nodes[right + axis]);
        nodes[node + 4 + axis] = Math.max(nodes[left + 4 + axis], nodes[right + 4 + axis]);
      }
    }
    nodes[node + 3] = nodeCount;
    nodes[node + 7] = order.length === 1 ? order[0] : -1;
    return node;
  }

  add(new Uint32Array(count).map((_, i) => i));
  return nodes;
}

export function tablesOf(mesh: Mesh, progress: Progress = () => {}): Tables {
  const { positions } = mesh;
  const rows = positions.length / 3;
  const triangles = new Float32Array(4 * rows);
  const normals = new Float32Array(4 * rows);
  for (let row = 0; row < rows; row++) {
    const corner = row % 3;
    for (let axis = 0; axis < 3; axis++) {
      // A triangle's second and third rows are its edges from the first corner.
      const origin = corner === 0 ? 0 : positions[3 * (row - corner) + axis];
      triangles[4 * row + axis] = positions[3 * row + axis] - origin;
      normals[4 * row + axis] = mesh.normals[3 * row + axis];
    }
  }
  return { nodes: nodesOf(positions, progress), triangles, normals };
}

export function upload(gpu: Device, { nodes, triangles, normals }: Tables) {
  const rowsOf = (table: Float32Array) => gpu.stream(table, [table.length / 4, 4]);
  return { nodes: rowsOf(nodes), triangles: rowsOf(triangles), normals: rowsOf(normals) };
}
