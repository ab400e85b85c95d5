// @module-tag slow
import { join } from "node:path";
import { createDevice } from "brooklet";
import sharp from "sharp";
import { expect, test } from "vitest";
import { stop } from "../../demos/common/device.ts";
import { DEMOS } from "../../demos/gallery/catalogue.ts";
import { loadDemo } from "../../demos/gallery/load.ts";
import { begin, settingsOf } from "../../demos/gallery/start.ts";
import { execute, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();
const OTHERS = [
  ["collisions", { scene: "gravity" }],
  ["signals", { view: "radar" }],
  ["signals", { view: "MRI" }],
  ["vision", { view: "edges" }],
  ["panorama", { view: "matches" }],
];

test.each([...Object.keys(DEMOS).map((name) => [name, {}]), ...OTHERS])(
  "%s %j reads nothing back, and its memory is flat",
  async (name, changes) => {
    using gpu = await createDevice({ backend: "cpu" });
    const demo = await loadDemo(name);
    const simulation = await begin(gpu, demo, { ...settingsOf(demo), ...changes });
    const after = (frames) => {
      for (let i = 0; i < frames; i++) gpu.scope(() => void simulation.frame());
      const { liveBytes, downloadedBytes } = gpu.stats();
      return { liveBytes, downloadedBytes };
    };
    expect(after(5)).toEqual(after(5));
    stop(simulation);
    expect(gpu.stats().liveBytes).toBe(0);
  },
);

test("npm run demo writes a picture, and names a bad setting", async () => {
  const out = join(folderWith(), "fluid.png");
  const run = (...args) =>
    execute("npm", ["run", "--silent", "demo", "--", "fluid", "--out", out, "--frames", "3", ...args]);
  expect(await run("--backend", "cpu")).toEqual({ status: 0, stdout: `${out}: 3 frames on cpu\n`, stderr: "" });
  expect((await sharp(out).stats()).channels[2].max).toBeGreaterThan(200);
  expect(await run("--set", "rock=9")).toMatchObject({
    status: 1,
    stderr: "error: rock=9: it must be a number from 0 to 0.25\n",
  });
});
