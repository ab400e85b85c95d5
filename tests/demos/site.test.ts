// @module-tag slow
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DEMOS } from "../../demos/gallery/catalogue.ts";
import { openSite } from "../support/gallery.js";
import { ROOT, scratchFolders } from "../support/process.ts";
import { seeChange } from "./visitor.ts";

const folderWith = scratchFolders();
let site;
beforeAll(async () => {
  site = await openSite(folderWith());
});
afterAll(() => site.close());

// Each file of pages/ has the tests of one demo, or of the player. They share this one build and browser.
for (const [path, tests] of Object.entries(import.meta.glob("./pages/*.ts", { eager: true, import: "default" })))
  describe(basename(path, ".ts"), () => tests({ open: (...args) => site.open(...args) }));

test("the gallery has a thumbnail and a link for each demo", async () => {
  const { page, problems } = await site.open("");
  expect(
    await page.$$eval(".cards img", (all) =>
      Promise.all(all.map((image) => image.decode().then(() => image.parentNode.search))),
    ),
  ).toEqual(Object.keys(DEMOS).map((name) => `?name=${name}`));
  expect(problems).toEqual([]);
  await page.close();
});

// The other demos either take long to compile for a GPU, on which other tests run their kernels, or use one in pages/.
test.each(["fluid", "protein", "raytracer", "signals"])("%s runs on WebGL2, and answers its controls", async (name) => {
  const { page, problems, shows } = await site.open(`demo.html?name=${name}&backend=webgl2`);
  await shows("#figures", "webgl2");
  await shows("#source", "kernel void");
  await seeChange(page, async () => {
    await page.focus("#picture");
    await page.keyboard.press("ArrowLeft");
    for (const slider of await page.$$("#controls > :not([hidden]) [type=range]")) await slider.press("ArrowLeft");
  });
  expect([...problems, ...(await page.$$(".note"))]).toEqual([]);
  await page.close();
});

test("the development server gives a kernel as text", async () => {
  const server = await (
    await createServer({
      root: "demos/gallery",
      logLevel: "silent",
      server: { host: "127.0.0.1", port: 0 },
      optimizeDeps: { noDiscovery: true },
    })
  ).listen();
  const text = await fetch(`${server.resolvedUrls.local[0]}@fs${ROOT}/demos/protein/protein.br`)
    .then((reply) => reply.text())
    .finally(() => server.close());
  expect(text).toContain("kernel void advance");
});

test("a pool runs in a page that Vite has built", async () => {
  const script = `import { createPool } from "brooklet/parallel";
    const pool = await createPool({ gpus: 1, cpuThreads: 1 });
    const r = await pool.compile("kernel void k(out int r<>) { r = 2 * instance().x; }").k.over([500000])();
    document.body.textContent = [r.every((x, i) => x === 2 * i), ...pool.stats().workers.map(({ backend }) => backend)];`;
  const root = folderWith({
    "index.html": `<link rel="icon" href="data:,"><script type="module">${script}</script>`,
    "node_modules/.keep": "",
  });
  symlinkSync(ROOT, join(root, "node_modules/brooklet"));
  const own = await openSite("dist", root);
  try {
    await (await own.open("")).shows("body", "true,webgl2,cpu");
  } finally {
    await own.close();
  }
});
