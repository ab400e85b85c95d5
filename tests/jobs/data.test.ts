// @module-tag slow
import { createHash } from "node:crypto";
import { join } from "node:path";
import { createDevice } from "brooklet";
import { load } from "brooklet/io";
import { expect, test } from "vitest";
import { diamonds } from "../reference/formats.json";
import { close } from "../support/check.ts";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

test("the table of diamonds is printed, and saved with the numbers that NumPy reads from it", async () => {
  const cwd = folderWith();
  const { status, stdout, stderr } = await runTypeScript([join(ROOT, "demos/jobs/data.ts"), "webgl2"], {
    cwd,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/0\.23.*61\.5.*55.*326/);
  expect(stdout).toContain(`costs $${diamonds.mean.toFixed(0)} `);

  using gpu = await createDevice({ backend: "cpu" });
  const { data, perCarat } = await load(gpu, join(cwd, "diamonds.npz"));
  expect([data.shape, createHash("sha256").update(data.readSync()).digest("hex")]).toEqual([
    diamonds.shape,
    diamonds.sha256,
  ]);
  close(
    perCarat.readSync().filter((_, i) => i % 5000 === 0),
    diamonds.perCarat,
    2 ** -23,
  );
});
