// Homographies in plain float64, as rows of three.

export function project(m, [x, y]) {
  const [u, v, w] = m.map((row) => row[0] * x + row[1] * y + row[2]);
  return [u / w, v / w];
}

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The furthest apart that two homographies put any of the points. */
export const cornerError = (a, b, points) => Math.max(...points.map((p) => distance(project(a, p), project(b, p))));
