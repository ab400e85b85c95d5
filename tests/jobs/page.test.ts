// @module-tag slow
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import sharp from "sharp";
import { expect, test } from "vitest";
import reference from "../reference/page.json";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folder = scratchFolders();

test("the page is scanned as in OpenCV", async () => {
  const cwd = folder();
  const { status, stdout, stderr } = await runTypeScript([join(ROOT, "demos/jobs/page.ts")], { cwd });
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(JSON.stringify(reference.corners));
  const saved = await sharp(join(cwd, "page.png")).extractChannel(0).raw().toBuffer();
  const expected = inflateSync(Buffer.from(reference.page, "base64"));
  expect(saved.length).toBe(expected.length);
  // A warp is within one level of OpenCV's, which can take a pixel across the threshold.
  expect(saved.filter((level, i) => level !== expected[i]).length).toBeLessThan(1e-4 * expected.length);
});
