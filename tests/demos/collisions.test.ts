// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, test } from "vitest";
import * as collisions from "../../demos/collisions/demo.ts";
import { close, range, same, seeded } from "../support/check.ts";
import { rowsOf, total } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());

test("the contacts are brute force's, and momentum is conserved", () => {
  const next = seeded(1);
  const bodies = gpu.stream(
    range(700, () => [15 + 30 * next(), 15 + 20 * next(), 0.1 * next() - 0.03, 0.1 * next() - 0.05]),
  );
  const momentum = () => [2, 3].map((k) => total(rowsOf(bodies, 4).map((body) => body[k])));
  const before = momentum();
  const { sorted, contacts } = collisions.collide(bodies, [60, 50]);
  const places = rowsOf(sorted, 4);
  same(
    contacts,
    places.map((a) => places.filter((b) => Math.hypot(a[0] - b[0], a[1] - b[1]) < 1).length - 1),
  );
  for (let step = 0; step < 20; step++) gpu.scope(() => bodies.write(collisions.collide(bodies, [60, 50]).next));
  close(momentum(), before, 0, 1e-4);
  const stars = range(101, () => range(4, next));
  const pulls = rowsOf(collisions.kernels(gpu).gravity(stars, stars), 4);
  close(
    range(3, (k) => total(pulls.map((pull, i) => pull[k] * stars[i][3]))),
    [0, 0, 0],
    0,
    1e-3,
  );
});
