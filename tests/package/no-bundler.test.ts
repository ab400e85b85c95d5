// dist/browser of the packed package, in Chromium: from a static server, from another origin as from a CDN, and from files.
// A whole page in the README or the manual is an ```html block that starts with a doctype. Its ```output is the text that it shows.
// @module-tag slow
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launch } from "../support/chromium.js";
import { ROOT, scratchFolders } from "../support/process.ts";
import { BROWSER_ENTRIES, manifest, pack, unpack } from "./packed.ts";

const folderWith = scratchFolders();
const BUILDS = "node_modules/brooklet/dist/browser";
const NAMES = BROWSER_ENTRIES.map((entry) => entry.replace("brooklet/", "").replace(".js", ""));
const LIBRARIES = NAMES.filter((name) => name !== "brooklet" && name !== "gpu");

const project = folderWith({
  "blank.html": "<!doctype html><body>",
  "item.js": "export default (gpu, length) => gpu.arange(length).sum().item();",
});
const built = (name) => readFileSync(join(project, BUILDS, name), "utf8");

const servers = [];
async function serve(headers) {
  const server = createServer((request, response) => {
    const path = join(project, new URL(request.url, "http://localhost").pathname);
    if (!existsSync(path)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": path.endsWith(".js") ? "text/javascript" : "text/html", ...headers });
    response.end(readFileSync(path));
  });
  servers.push(server);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

const origins = { file: pathToFileURL(project).href };
const problems = [];
let [browser, page] = [];
beforeAll(async () => {
  [browser] = await Promise.all([launch("llvmpipe"), pack(folderWith()).then((tarball) => unpack(tarball, project))]);
  page = await browser.newPage();
  page.on("pageerror", ({ message }) => problems.push(message));
  page.on("console", (message) => {
    const isNoise = /GPU stall/.test(message.text()) || /favicon/.test(message.location().url);
    if (/error|warn/.test(message.type()) && !isNoise) problems.push(message.text());
  });
  origins.plain = await serve({});
  origins.cdn = await serve({ "access-control-allow-origin": "*" });
  origins.isolated = await serve({
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-embedder-policy": "require-corp",
  });
});
afterAll(async () => {
  await browser?.close();
  for (const server of servers) server.close();
});

/** Opens a page for `work`, and fails on any error or warning in it other than the `expected`. */
async function visit(url, work, expected = []) {
  problems.length = 0;
  try {
    await page.goto(url);
    return await work();
  } finally {
    expect(problems).toEqual(expected);
  }
}

/** A page with these classic scripts, in this order. */
function pageWith(origin, scripts, names) {
  const attribute = scripts === "cdn" ? " crossorigin" : "";
  const tags = names.map(
    (name) => `<script${attribute} src="${origins[scripts]}/${BUILDS}/${name}.global.js"></script>`,
  );
  writeFileSync(join(project, "scripts.html"), `<!doctype html><body>${tags.join("")}`);
  return `${origins[origin]}/scripts.html`;
}

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith(".md"))
  .flatMap((path) => {
    const text = readFileSync(join(ROOT, path), "utf8");
    const blocks = text.matchAll(/^```html.*\n(<!doctype[\s\S]*?)^```\n(?:\s*```output\n([\s\S]*?)^```)?/gim);
    return [...blocks].map(({ index, 1: html, 2: output }) => [
      path,
      text.slice(0, index).split("\n").length,
      html,
      output,
    ]);
  });

test("the manual has whole pages", () => expect(PAGES.length).toBeGreaterThanOrEqual(4));

test.each(PAGES)("the page at %s:%i shows its output", async (_path, _line, html, output) => {
  expect(output, "an ```output block must follow").toBeDefined();
  writeFileSync(join(project, "index.html"), html);
  const origin = /\bimport\b/.test(html) ? origins.plain : origins.file;
  const shown = await visit(`${origin}/index.html`, async () => {
    // Unlike textContent, innerText leaves out the scripts.
    return (await page.waitForFunction("document.body.innerText.trim()")).jsonValue();
  });
  expect(shown).toBe(output.trim());
});

/** Runs in the page. It uses each part that is loaded late, starts workers, or could belong to a second engine. */
async function exercise({ brooklet, algorithms, linalg, io, parallel, GPU }, item) {
  const TWICE = "kernel void twice(float x<>, out float r<>) { r = 2 * x; }";
  const kernels = [];
  for (const backend of ["webgl2", "webgl1", "cpu"]) {
    const gpu = await brooklet.createDevice({ backend });
    kernels.push(await gpu.compile(TWICE).twice([21]).item());
    gpu.dispose();
  }

  const cpu = await brooklet.createDevice({ backend: "cpu", ...(crossOriginIsolated && { threads: 2 }) });
  const sorted = [...(await algorithms.sort(cpu.stream([3, 1, 2])).read())];
  const archive = await io.load(cpu, await io.savezCompressed(null, { a: cpu.stream([7]) }));
  const table = await io.readCsv(cpu, new Blob(["a,b\n1,2\n"]), { encoding: "windows-1252" });
  const sparse = await io.mmread(cpu, new Blob(["%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 5\n"]));
  const product = await linalg.matmul(sparse, cpu.stream([2])).item();
  const texture = new GPU().createKernel("function () { return 1; }", { output: [1], pipeline: true })();

  // As on a page that came over plain HTTP from another machine.
  delete Crypto.prototype.randomUUID;
  const pool = await parallel.createPool({ gpus: 1, cpuThreads: 1 });
  const pooled = [...(await pool.compile(TWICE).twice(Float32Array.of(1, 2)))];
  if (item) for await (const sum of pool.map(item, [3, 5])) pooled.push(sum);
  const workers = pool.stats().workers.map(({ backend }) => backend);
  await pool.dispose();
  const files = [await archive.a.item(), await table.column("b").item(), product];
  globalThis.cpu = cpu;
  return { kernels, sorted, files, isOneEngine: texture.stream instanceof brooklet.Stream, pooled, workers };
}

/** Runs in the page. It is enough work to be shared among threads. */
async function keepBusy() {
  const { spin } = cpu.compile(
    "kernel void spin(out int r<>) { r = 0; for (int i = 0; i < 64; i++) r += (i ^ instance().x) & 1; }",
  );
  let least = Infinity;
  for (let i = 0; i < 4; i++)
    least = Math.min(
      least,
      await spin
        .over([2 ** 19])()
        .min()
        .item(),
    );
  return least;
}

const importAll = (folder) => `{
  ${NAMES.map((name) => `${name}: await import("${folder}/${name}.js")`)},
  get GPU() { return this.gpu.GPU; },
}`;

describe.each([
  ["ES modules", "plain", "plain"],
  ["ES modules", "isolated", "cdn"],
  ["classic scripts", "isolated", "cdn"],
  ["classic scripts", "file", "file"],
])("%s, in a page from %s, loaded from %s", (kind, origin, scripts) => {
  test("every entry point has its exports, and they share one engine on every back end and in pools", async () => {
    const isClassic = kind === "classic scripts";
    const url = pageWith(origin, scripts, isClassic ? NAMES : []);
    const entries = isClassic
      ? "{ ...Brooklet, brooklet: Brooklet, gpu: GPU, GPU }"
      : importAll(`${origins[scripts]}/${BUILDS}`);
    await visit(url, async () => {
      await page.evaluate(`(async () => { globalThis.entries = ${entries}; })()`);
      for (const [i, name] of NAMES.entries()) {
        const wanted = Object.keys(await import(BROWSER_ENTRIES[i])).filter((key) => key !== "default");
        expect(await page.evaluate(`Object.keys(entries.${name})`), name).toEqual(expect.arrayContaining(wanted));
      }
      // A browser imports no module from a file.
      const item = origin !== "file" && "item.js";
      expect(await page.evaluate(`(${exercise})(entries, ${JSON.stringify(item)})`)).toEqual({
        kernels: [42, 42, 42],
        sorted: [1, 2, 3],
        files: [7, 2, 10],
        isOneEngine: true,
        pooled: item ? [2, 4, 3, 10] : [2, 4],
        workers: ["webgl2", "cpu"],
      });
      if (origin !== "isolated") return;
      await expect.poll(() => page.workers(), { timeout: 20_000 }).toHaveLength(0);
      expect(await page.evaluate(keepBusy)).toBe(32);
      await expect.poll(() => page.workers(), { timeout: 20_000 }).toHaveLength(1);
    });
  });
});

test("a page that imports the modules fetches only the back end that it runs", async () => {
  const fetched = await visit(`${origins.plain}/blank.html`, () =>
    page.evaluate(`(async () => {
      const gpu = await (await import("./${BUILDS}/brooklet.js")).createDevice();
      await gpu.stream([1]).add(1).read();
      return performance.getEntriesByType("resource").map(({ name }) => name.split("/browser/")[1]).filter(Boolean);
    })()`),
  );
  const scripts = fetched.map(built);
  expect(scripts.join("")).toContain("#version 300 es");
  expect(scripts.join("")).not.toMatch(/gl_FragColor|unsafe-eval/);
  // A bundler drops the few exports that a page does not use, so this is a little over its first load.
  expect(scripts.reduce((sum, script) => sum + gzipSync(script).length, 0)).toBeLessThan(120_000);
});

test("gpu.global.js sets the globals that gpu.js's own script sets", async () => {
  const globalsOf = (path) =>
    visit(`${origins.plain}/blank.html`, async () => {
      const before = await page.evaluate(() => Object.getOwnPropertyNames(globalThis));
      await page.addScriptTag({ path });
      const after = await page.evaluate(() => Object.getOwnPropertyNames(globalThis));
      const members = await page.evaluate(() => GPU.GPU === GPU && !!GPU.prototype.createKernel && Object.keys(GPU));
      return { added: after.filter((name) => !before.includes(name)), members };
    });
  const theirs = await globalsOf(join(ROOT, "node_modules/gpu.js/dist/gpu-browser.js"));
  expect(theirs.members).toContain("input");
  expect(await globalsOf(join(project, BUILDS, "gpu.global.js"))).toEqual({
    // A package that gpu.js bundles leaks this one. It is no part of the API.
    added: theirs.added.filter((name) => name !== "glWiretap"),
    members: expect.arrayContaining(theirs.members),
  });
});

test("a library's script works after either script that has the engine, and says so without one", async () => {
  const sum =
    "Brooklet.createDevice({ backend: 'cpu' }).then((cpu) => Brooklet.algorithms.cumsum(cpu.stream([2])).item())";
  expect(await visit(pageWith("file", "file", ["gpu", "algorithms", "brooklet"]), () => page.evaluate(sum))).toBe(2);
  await visit(pageWith("plain", "plain", ["cv"]), () => {}, [
    expect.stringContaining("cv.global.js needs brooklet.global.js"),
  ]);
});

test("the fields for CDNs name the classic script, and bundled code keeps its licence", () => {
  expect([manifest.unpkg, manifest.jsdelivr]).toEqual(Array(2).fill("./dist/browser/brooklet.global.js"));
  const banners = ["gpu", ...LIBRARIES].map((name) => built(`${name}.global.js`).split("\n")[0]).join();
  for (const name of ["acorn", "ml-matrix", "papaparse", "npyjs", "@zip.js/zip.js", "@exodus/bytes"]) {
    const folder = join(ROOT, "node_modules", name);
    const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    expect(built("LICENSES.txt")).toContain(readFileSync(join(folder, file), "utf8").trim());
    expect(banners).toContain(name);
  }
});
