// Places the camera so that the whole mesh is in the picture.
import type { Mesh } from "./mesh.ts";

/** In heights of the picture. */
const FOCAL_LENGTH = 1.9;
/** The share of the picture's width or height that the mesh may take, at a zoom of 1. */
const FILL = 0.9;

/** Angles about the y axis, and up from the ground. */
export interface Orbit {
  turn: number;
  tilt: number;
}

/** The nearest that the camera may come at this tilt. It holds for every turn, so turning does not move it in and out. */
function distanceOf({ positions, centre }: Mesh, tilt: number, aspect: number): number {
  const sin = Math.sin(tilt);
  const cos = Math.cos(tilt);
  // How far in front of the camera a point must be, for each unit that it is above the line of sight, or beside it.
  const perUp = (2 * FOCAL_LENGTH) / FILL;
  const perSide = Math.hypot(perUp / aspect, cos);
  let distance = 0;
  for (let i = 0; i < positions.length; i += 3) {
    // As the camera turns, a corner goes round a circle. Its nearest point, furthest point and sides must all show.
    const radius = Math.sqrt(positions[i] ** 2 + positions[i + 2] ** 2);
    const height = positions[i + 1] - centre[1];
    const nearest = perUp * Math.abs(height * cos - radius * sin) + radius * cos;
    const furthest = perUp * Math.abs(height * cos + radius * sin) - radius * cos;
    distance = Math.max(distance, height * sin + Math.max(nearest, furthest, perSide * radius));
  }
  return distance;
}

/** The `Camera` of raytracer.br, for a picture whose width is `aspect` times its height. */
export function cameraOf(mesh: Mesh, { turn, tilt }: Orbit, aspect: number, zoom: number) {
  const distance = distanceOf(mesh, tilt, aspect);
  const direction = [Math.sin(turn) * Math.cos(tilt), Math.sin(tilt), Math.cos(turn) * Math.cos(tilt)];
  const eye = mesh.centre.map((x, axis) => x + distance * direction[axis]);
  return { eye, target: mesh.centre, focalLength: zoom * FOCAL_LENGTH };
}
