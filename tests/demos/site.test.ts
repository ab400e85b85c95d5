// @module-tag slow
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DEMOS } from "../../demos/gallery/catalogue.ts";
import { openSite } from "../support/gallery.js";
import { ROOT, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();
let site;
beforeAll(async () => {
  site = await openSite(folderWith());
});
afterAll(() => site.close());

// Each file of pages/ has one demo's tests. They share this one build and browser.
for (const [path, tests] of Object.entries(import.meta.glob("./pages/*.ts", { eager: true, import: "default" })))
  describe(basename(path, ".ts"), () => tests({ open: (...args) => site.open(...args) }));

async function seeChange(page, cause = () => {}) {
  const before = await page.$eval("#picture", (canvas) => canvas.toDataURL());
  await cause();
  await page.waitForFunction(
    (before) => document.getElementById("picture").toDataURL() !== before,
    { polling: 200 },
    before,
  );
}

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

test.each(Object.keys(DEMOS))("%s runs, and answers its controls", async (name) => {
  // These take long to compile for a GPU, on which other tests run their kernels.
  const backend = ["vision", "panorama", "graph", "collisions"].includes(name) ? "cpu" : "webgl2";
  const { page, problems, shows } = await site.open(`demo.html?name=${name}&backend=${backend}`);
  await shows("#figures", backend);
  await shows("#source", "kernel void");
  await seeChange(page, async () => {
    await page.focus("#picture");
    await page.keyboard.press("ArrowLeft");
    for (const input of await page.$$("#controls input:not([type=file])")) await input.press("ArrowLeft");
  });
  // The CPU has no shaders to compile for each choice.
  await page.click("[name=backend][value=cpu]");
  await shows("#figures", "cpu");
  for (const select of await page.$$("#controls select")) await seeChange(page, () => select.press("ArrowDown"));
  expect([...problems, await page.$eval("#message", (message) => message.textContent)]).toEqual([""]);
  await page.close();
});

test("a demo starts again after its context is lost, and switches to RGBA8", async () => {
  const { page, problems, shows } = await site.open("demo.html?name=playground", () => {
    const { drawArrays } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.drawArrays = function (...args) {
      globalThis.drawing = this;
      return drawArrays.apply(this, args);
    };
  });
  await shows("#figures", "webgl2");
  await page.evaluate(() => drawing.getExtension("WEBGL_lose_context").loseContext());
  await page.waitForFunction(() => !drawing.isContextLost());
  await seeChange(page);
  await page.click("[name=backend][value=rgba8]");
  await shows("#figures", "webgl1, RGBA8");
  expect(problems).toEqual([]);
  await page.close();
});

test("a bad file and a refused camera get a message, and a good file is used", async () => {
  const folder = folderWith({ "bad.png": "<b>no</b>", "Flat.OBJ": "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n" });
  for (const name of ["vision", "signals", "protein", "raytracer"]) {
    const { page, problems, shows } = await site.open(`demo.html?name=${name}&backend=cpu`);
    await shows("#figures", "cpu");
    const choose = async (file) => (await page.$("[type=file]")).uploadFile(join(folder, file));
    await choose("bad.png");
    await shows("#message", "Cannot read bad.png");
    if (name === "vision") await page.click("#live").then(() => shows("#message", "Cannot use the camera"));
    if (name === "raytracer")
      await choose("Flat.OBJ").then(() =>
        page.waitForFunction(() => /Triangles1$/.test(document.getElementById("figures").textContent)),
      );
    expect(problems).toEqual([]);
    await page.close();
  }
});

test("the panorama joins the visitor's two photographs, and says when they do not overlap", async () => {
  const { page, problems, shows } = await site.open("demo.html?name=panorama&backend=cpu");
  const choose = async (...files) => (await page.$("[type=file]")).uploadFile(...files.map((file) => join(ROOT, file)));
  const [left, right] = ["left", "right"].map((side) => `demos/jobs/data/raccoon-${side}.jpg`);
  await shows("#figures", "Error");
  await choose(left);
  await shows("#message", "choose two photographs at once");
  await choose(left, "tests/reference/photos/camera.jpg");
  await shows("#message", "do not seem to overlap");
  await seeChange(page, () => choose(left, right));
  expect([...problems, await page.$eval("#message", (message) => message.textContent)]).toEqual([""]);
  await page.close();
});

test("the playground shows errors and GLSL as one types, and a link runs nothing but its kernel", async () => {
  const kernel = `kernel void picture(float2 p<>, float time, float2 pointer, out float3 colour<>) { colour.g = 1; } // </pre><img src=x onerror="globalThis.ran=1">`;
  const { page, problems, shows } = await site.open(
    `demo.html?name=playground&backend=cpu#${new URLSearchParams({ kernel })}`,
  );
  await shows("#panel", "#version 300 es");
  await page.waitForFunction(
    () => `${document.getElementById("picture").getContext("2d").getImageData(9, 9, 1, 1).data}` === "0,255,0,255",
  );
  await page.focus(".cm-content");
  await page.keyboard.type("kernel void f() { ran(1); } ");
  await shows(".errors", "kernel:1:");
  await page.waitForSelector(".cm-lintRange-error");
  await page.click("#share");
  expect(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("kernel")).toContain(kernel);
  expect([await page.evaluate(() => globalThis.ran), ...problems]).toEqual([undefined]);
  await page.close();
});

test("your-gpu passes and charts its speed, and fails on a context that gives wrong answers", async () => {
  const honest = await site.open("demo.html?name=your-gpu&backend=cpu", () => {
    navigator.clipboard.writeText = async (text) => Object.assign(globalThis, { copied: text });
  });
  await honest.shows("#figures", "passes");
  await honest.page.click("#measure");
  await honest.shows(".chart", "signal search");
  await honest.page.click("#copy");
  expect(JSON.parse(await honest.page.evaluate(() => globalThis.copied))).toMatchObject({
    Conformance: "passes",
    timings: { length: 5 },
  });
  await honest.page.close();
  const { page, shows } = await site.open("demo.html?name=your-gpu", () => {
    const { shaderSource } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.shaderSource = function (shader, text) {
      return shaderSource.call(this, shader, text.replaceAll("floor(", "trunc("));
    };
  });
  await shows("#figures", "fails: floor");
  await page.click("#compare");
  await shows("#costs", "matmul");
  expect(await page.$eval("#costs", (chart) => chart.textContent)).toMatch(
    /^a \* x \+ y[\d.]+×precision: "fast"[\d.]+×/,
  );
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
