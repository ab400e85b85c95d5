// @module-tag slow
import { join } from "node:path";
import { createDevice } from "brooklet";
import { load } from "brooklet/io";
import { expect, test } from "vitest";
import numpy from "../reference/table.json";
import { close } from "../support/check.ts";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

// The example in docs/decompositions.md takes the same table on WebGL2, and its output is checked too.
test("the diamonds' components and prices are NumPy's", async () => {
  const cwd = folderWith();
  const { status, stdout, stderr } = await runTypeScript([join(ROOT, "demos/jobs/table.ts"), "cpu"], {
    cwd,
  });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/z +41\.63\n.*\nR² = 0\.8592/);
  using gpu = await createDevice({ backend: "cpu" });
  const { variances, components, scores, coefficients } = await load(gpu, join(cwd, "table.npz"));
  close(variances, numpy.variances, 0, 1e-5);
  close(components, numpy.components, 0, 1e-4);
  expect(scores.shape).toEqual([53_940, 2]);
  close(scores.slice(null, null, 1000), numpy.everyThousandthScore, 0, 2e-5);
  // What error is left comes of rounding the table to float32.
  close(coefficients, numpy.coefficients, 2e-5);
});
