// A mesh of triangles, scaled and moved to stand in the middle of the scene.
import { Box3, Vector3 } from "three";
import { TeapotGeometry } from "three/addons/geometries/TeapotGeometry.js";

/** A face that lay in the ground itself would be hidden by it in patches. */
const CLEARANCE = 1e-3;

export interface Mesh {
  name: string;
  /** Nine numbers for each triangle: x, y and z at each corner. */
  positions: Float32Array;
  normals: Float32Array;
  /** The middle of its bounding box, which is on the y axis. */
  centre: number[];
}

/** Makes the triangles up to two units wide, and stands them on the ground. */
export function meshOf(name: string, corners: ArrayLike<number>, normals: ArrayLike<number>): Mesh {
  const box = new Box3().setFromArray(corners);
  const size = box.getSize(new Vector3());
  const middle = box.getCenter(new Vector3());
  const scale = 2 / Math.max(size.x, 1.6 * size.y, size.z);
  const centre = new Vector3(0, (scale * size.y) / 2 + CLEARANCE, 0);
  const positions = new Float32Array(corners.length);
  const corner = new Vector3();
  for (let i = 0; i < corners.length; i += 3)
    corner.fromArray(corners, i).sub(middle).multiplyScalar(scale).add(centre).toArray(positions, i);
  return { name, positions, normals: new Float32Array(normals), centre: centre.toArray() };
}

export function teapot(segments = 6): Mesh {
  const { position, normal } = new TeapotGeometry(1, segments).toNonIndexed().attributes;
  return meshOf("The Utah teapot", position.array, normal.array);
}
