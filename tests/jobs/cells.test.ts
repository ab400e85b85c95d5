// @module-tag slow
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import reference from "../reference/cells.json";
import { ROOT, runTypeScript, scratchFolders } from "../support/process.ts";

const folder = scratchFolders();

test("the cells are those that OpenCV finds, to the pixel", async () => {
  const cwd = folder();
  const { status, stdout, stderr } = await runTypeScript([join(ROOT, "demos/jobs/cells.ts")], { cwd });
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(`${reference.rows.length} cells in ${reference.patches} stained patches`);
  const [header, ...lines] = readFileSync(join(cwd, "cells.csv"), "utf8").trim().split(/\r?\n/);
  expect(header).toBe("x,y,width,height,area");
  expect(lines.map((line) => line.split(",").map(Number))).toEqual(reference.rows);
  const picture = await sharp(join(cwd, "cells.png")).raw().toBuffer();
  expect(createHash("sha256").update(picture).digest("hex")).toBe(reference.picture);
});
