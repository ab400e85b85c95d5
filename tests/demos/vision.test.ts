// @module-tag slow
import { createDevice } from "brooklet";
import { afterAll, test } from "vitest";
import * as vision from "../../demos/vision/demo.ts";
import { close, range } from "../support/check.ts";
import { photo, upload } from "../support/oracle.ts";
import { rowsOf } from "./vectors.ts";

const gpu = await createDevice({ backend: "webgl2" });
afterAll(() => gpu.dispose());

test("a known shift is recovered", async () => {
  const image = upload(gpu, await photo({ channels: 1 }));
  const [before, after] = [{}, { dx: 3.25, dy: -2.5 }].map((shift) =>
    vision.framed(image, [160, 256], { zoom: 1.5, ...shift }),
  );
  const points = vision.features(before, 12).clip(20, [235, 139]);
  const moves = rowsOf(vision.follow(before, after, points).nextPts.sub(points), 2);
  close(
    range(2, (k) => moves.map((move) => move[k]).sort((a, b) => a - b)[6]),
    [3.25, -2.5],
    0,
    0.1,
  );
});
