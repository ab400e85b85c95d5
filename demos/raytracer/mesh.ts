import { Box3, Vector3 } from "three";
import { TeapotGeometry } from "three/addons/geometries/TeapotGeometry.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

const MAX_TRIANGLES = 500_000;

/** A geometry's triangles, two units long and standing on the ground: each has three `corners` and three `normals`. */
function trianglesOf(geometry) {
  const { position, normal } = geometry.attributes;
  const box = new Box3().setFromBufferAttribute(position);
  const size = box.getSize(new Vector3());
  const [foot, scale] = [box.getCenter(new Vector3()).setY(box.min.y), 2 / Math.max(size.x, 1.6 * size.y, size.z)];
  if (!(Number.isFinite(scale) && position.array.every(Number.isFinite)))
    throw new Error("its faces name vertices that are missing, or have no size");
  const rowsOf = (attribute, i) => [0, 1, 2].map((k) => new Vector3().fromBufferAttribute(attribute, 3 * i + k));
  return Array.from({ length: position.count / 3 }, (_, i) => ({
    corners: rowsOf(position, i).map((corner) => corner.sub(foot).multiplyScalar(scale).toArray()),
    normals: rowsOf(normal, i).map((direction) => direction.toArray()),
  }));
}

export const teapot = (segments = 6) => trianglesOf(new TeapotGeometry(1, segments).toNonIndexed());

export function readObj(text) {
  const meshes = new OBJLoader()
    .parse(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"))
    .children.filter(({ isMesh }) => isMesh);
  const parts = meshes.map(({ geometry }) => geometry.deleteAttribute("uv").deleteAttribute("color"));
  for (const part of parts)
    if (part.attributes.normal?.count !== part.attributes.position.count)
      part.deleteAttribute("normal").computeVertexNormals();
  const count = parts.reduce((sum, { attributes }) => sum + attributes.position.count / 3, 0);
  if (count === 0 || count > MAX_TRIANGLES)
    throw new Error(`it has ${count} triangles, and this needs an OBJ file with 1 to ${MAX_TRIANGLES}`);
  return trianglesOf(mergeGeometries(parts));
}

/** The tables that raytracer.br describes. Each node is halved along its longest side. */
export function tablesOf(mesh) {
  const nodes = [];
  function add(items) {
    const bound = (pick, axis) =>
      items.reduce(
        (most, i) => pick(most, ...mesh[i].corners.map((corner) => corner[axis])),
        mesh[items[0]].corners[0][axis],
      );
    const [low, high] = [Math.min, Math.max].map((pick, side) =>
      [0, 1, 2].map((axis) => bound(pick, axis) + (side ? 1e-5 : -1e-5)),
    );
    const sides = high.map((end, axis) => end - low[axis]);
    const axis = sides.indexOf(Math.max(...sides));
    nodes.push(low, [...high, items.length > 1 ? -1 : items[0]]);
    if (items.length > 1) {
      const centre = (i) => mesh[i].corners[0][axis] + mesh[i].corners[1][axis] + mesh[i].corners[2][axis];
      items.sort((a, b) => centre(a) - centre(b));
      add(items.slice(0, items.length >> 1));
      add(items.slice(items.length >> 1));
    }
    low.push(nodes.length / 2);
  }
  add([...mesh.keys()]);
  const edges = ({ corners: [first, ...rest] }) => [first, ...rest.map((corner) => corner.map((x, k) => x - first[k]))];
  const rows = (part) => mesh.flatMap(part).map((row) => [...row, 0]);
  return { nodes, triangles: rows(edges), normals: rows(({ normals }) => normals) };
}
