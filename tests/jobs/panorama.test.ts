// @module-tag slow
import { join } from "node:path";
import { createDevice } from "brooklet";
import { load } from "brooklet/io";
import sharp from "sharp";
import { expect, test } from "vitest";
import known from "../reference/panorama.json";
import { cornerError } from "../support/homography.ts";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

test("the panorama finds the known homography, at least as well as OpenCV, and gives back the photograph", async () => {
  const cwd = folderWith();
  const run = await runTypeScript([join(ROOT, "demos/jobs/panorama.ts"), "cpu"], { cwd });
  expect(run).toMatchObject({ status: 0, stderr: "", stdout: expect.stringContaining("brightened 1.25 times") });
  using gpu = await createDevice({ backend: "cpu" });
  const found = await (await load(gpu, join(cwd, "homography.npy"))).toArray();
  const [ours, theirs] = [found, known.opencv].map((matrix) => cornerError(matrix, known.homography, known.overlap));
  expect(ours).toBeLessThan(Math.min(1, theirs));

  // The views were cut from this photograph. Compare a part of the left one, of the overlap, and of the right one.
  for (const left of [100, 320, 420]) {
    const [part, original] = await Promise.all(
      [join(cwd, "panorama.png"), "demos/panorama/raccoon.jpg"].map((path) =>
        sharp(path).extract({ left, top: 200, width: 80, height: 80 }).raw().toBuffer(),
      ),
    );
    const errors = Array.from(part, (x, i) => Math.abs(x - original[i]));
    // Noise, JPEG and interpolation leave a few levels.
    expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(5);
  }
});
