// Reads the faces of a Wavefront OBJ file as triangles. Loose lines and points have no surface, and are left out.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ShapeUtils, Triangle, Vector2, Vector3 } from "three";
import type { Progress } from "../common/demo.ts";
import { type Mesh, meshOf } from "./mesh.ts";

const MAX_MEGABYTES = 100;
const MAX_TRIANGLES = 500_000;
const MAX_CORNERS = 10_000;
/** A normal that leans further from its face's was averaged over a sharp edge, such as a cube's. */
const MIN_COSINE = Math.cos(Math.PI / 4);

interface Face {
  line: number;
  /** For each corner, a place in the file's vertices and in its normals. */
  vertices: number[];
  normals: number[];
}

const tooMany = (what: string, limit: number) =>
  new Error(`it is too large: the limit is ${limit.toLocaleString("en-US")} ${what}`);

/** The words of each statement, without comments. A backslash continues a statement on the next line. */
function* statementsOf(text: string, progress: Progress): Generator<[line: number, words: string[]]> {
  const lines = `${text}\n`.split(/\r\n?|\n/);
  let continued = "";
  for (const [index, line] of lines.entries()) {
    if (index % 20_000 === 0) progress("Reading the file", index / lines.length);
    const code = line.replace(/#.*/, "").trimEnd();
    if (code.endsWith("\\")) {
      continued += `${code.slice(0, -1)} `;
      continue;
    }
    yield [index + 1, (continued + code).trim().split(/\s+/)];
    continued = "";
  }
}

/** An index counts from 1, or if it is negative, back from the end of the list so far. */
const placeOf = (index: number, list: unknown[]) => (index < 0 ? list.length + index : index - 1);

function parse(text: string, progress: Progress) {
  const vertices: Vector3[] = [];
  const normals: Vector3[] = [];
  const faces: Face[] = [];
  let triangleCount = 0;
  for (const [line, [keyword, ...words]] of statementsOf(text, progress)) {
    if (keyword === "v" || keyword === "vn") {
      const vector = new Vector3().fromArray(words.map(Number));
      if (keyword === "vn") normals.push(vector.normalize());
      else if (Number.isFinite(vector.lengthSq())) vertices.push(vector);
      else throw new Error(`the vertex on line ${line} is not three numbers`);
    } else if (keyword === "f" && words.length >= 3) {
      triangleCount += words.length - 2;
      if (triangleCount > MAX_TRIANGLES) throw tooMany("triangles", MAX_TRIANGLES);
      if (words.length > MAX_CORNERS) throw tooMany("corners to a face", MAX_CORNERS);
      const corners = words.map((word) => word.split("/"));
      faces.push({
        line,
        vertices: corners.map(([vertex]) => placeOf(Number(vertex), vertices)),
        normals: corners.map(([, , normal]) => placeOf(Number(normal), normals)),
      });
    }
  }
  return { vertices, normals, faces };
}

/** Cuts a polygon, which may be concave, into triangles. Each is three of the polygon's corners, by number. */
function triangulate(corners: Vector3[]): number[][] {
  if (corners.length === 3) return [[0, 1, 2]];
  const offsets = corners.map((corner) => corner.clone().sub(corners[0]));
  const area = new Vector3();
  for (let i = 2; i < offsets.length; i++) area.add(offsets[i - 1].clone().cross(offsets[i]));
  // Look along the axis from which the polygon is largest.
  const areas = area.toArray().map(Math.abs);
  const axis = areas.indexOf(Math.max(...areas));
  const outline = offsets.map((p) => new Vector2(p.getComponent((axis + 1) % 3), p.getComponent((axis + 2) % 3)));
  return ShapeUtils.triangulateShape(outline, []);
}

export async function readObj(file: File, progress: Progress = () => {}): Promise<Mesh> {
  if (file.size > MAX_MEGABYTES * 1e6) throw tooMany("MB", MAX_MEGABYTES);
  const text = legacyHookDecode(await file.arrayBuffer());
  if (text.trim() === "") throw new Error("it is empty");
  const { vertices, normals, faces } = parse(text, progress);
  if (vertices.length === 0) throw new Error("it lists no vertices in the OBJ format");
  if (faces.length === 0) throw new Error("it has no faces, and lines and points have no surface to draw");

  const cornerPositions: number[] = [];
  const cornerNormals: number[] = [];
  const flat = new Vector3();
  for (const [index, face] of faces.entries()) {
    if (index % 20_000 === 0) progress("Cutting faces into triangles", index / faces.length);
    const corners = face.vertices.map((place) => vertices[place]);
    if (!corners.every(Boolean)) throw new Error(`the face on line ${face.line} names a vertex that the file lacks`);
    for (const triangle of triangulate(corners)) {
      const [a, b, c] = triangle.map((k) => corners[k]);
      if (Triangle.getNormal(a, b, c, flat).lengthSq() === 0) continue;
      const given = triangle.map((k) => normals[face.normals[k]]);
      const isSmooth = given.every((normal) => normal && Math.abs(normal.dot(flat)) > MIN_COSINE);
      for (const { x, y, z } of [a, b, c]) cornerPositions.push(x, y, z);
      for (const { x, y, z } of isSmooth ? given : [flat, flat, flat]) cornerNormals.push(x, y, z);
    }
  }
  if (cornerPositions.length === 0) throw new Error("its faces have no area");
  return meshOf(file.name, cornerPositions, cornerNormals);
}
