// OBJ files for the ray tracer's tests.
import { range } from "../../support/check.ts";

/** A box as Blender writes it, with a loose edge and a point that lie far away. */
export const box = ([x, y, z] = [1, 1, 1]) => `o Cube # the default
${range(8, (i) => `v ${i & 1 ? x : 0} ${i & 2 ? y : 0} ${i & 4 ? z : 0}`).join("\n")}
v 90 90 90
s 1
f 1 3 4 2 # back
f 5 6 8 7
f 1 2 6 5
f 3 7 8 4
f 1 5 7 3
f 2 4 8 6
l 1 9
p 9
`;

/** The outline of a letter U, with an area of 7. */
export const U = [0, 0, 3, 0, 3, 3, 2, 3, 2, 1, 1, 1, 1, 3, 0, 3];

/** One face, from pairs of numbers that `place` puts in space. */
export const polygon = (outline, place = (x, y) => [x, y, 0]) =>
  `${range(outline.length / 2, (i) => `v ${place(outline[2 * i], outline[2 * i + 1]).join(" ")}`).join("\n")}
f ${range(outline.length / 2, (i) => i + 1).join(" ")}\n`;

/** A rippled ring of `2 * around * across` triangles. */
export function torus(around, across) {
  const vertices = range(around * across, (i) => {
    const u = (2 * Math.PI * Math.floor(i / across)) / around;
    const v = (2 * Math.PI * (i % across)) / across;
    const tube = 1 + 0.1 * Math.sin(16 * u + 3 * v);
    const ring = 2.5 + tube * Math.cos(v);
    return `v ${[ring * Math.cos(u), tube * Math.sin(v), ring * Math.sin(u)].map((x) => x.toFixed(5)).join(" ")}`;
  });
  const at = (row, column) => (row % around) * across + (column % across) + 1;
  const faces = range(around * across, (i) => {
    const [row, column] = [Math.floor(i / across), i % across];
    return `f ${at(row, column)} ${at(row + 1, column)} ${at(row + 1, column + 1)} ${at(row, column + 1)}`;
  });
  return [...vertices, ...faces].join("\n");
}
