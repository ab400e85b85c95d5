// @module-tag slow
import { join } from "node:path";
import { createDevice } from "brooklet";
import { load } from "brooklet/io";
import { expect, test } from "vitest";
import reference from "../reference/sparse.json" with { type: "json" };
import { close } from "../support/check.ts";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const scratch = scratchFolders();

test.each(["cpu", "webgl2"])(
  "on %s, the hitting times are those of SciPy's spsolve, rounded to float32",
  async (backend) => {
    const cwd = scratch();
    const { status, stdout, stderr } = await runTypeScript([join(ROOT, "demos/jobs/sparse.ts"), backend], {
      cwd,
    });
    expect(status, stderr).toBe(0);
    expect(reference.first).toBe("ATL");
    expect(stdout).toContain(`from Atlanta: ${reference.times[0].toFixed(2)}`);
    using gpu = await createDevice({ backend: "cpu" });
    close(await load(gpu, join(cwd, "hitting-times.npy")), reference.times, 2 ** -23);
  },
);
