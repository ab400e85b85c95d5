// The site as it is published: built whole, and served under a sub-path.
// @module-tag slow
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, render } from "../website/build/markdown.ts";
import { website } from "../website/build/plugin.ts";
import { withHeadings } from "../website/build/reference.ts";
import { launch } from "./support/chromium.js";
import { openSite } from "./support/gallery.js";
import { ROOT, scratchFolders } from "./support/process.ts";

const folderWith = scratchFolders();
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 360, height: 740 },
];

const textsOf = (page, selector) => page.$$eval(selector, (all) => all.map((found) => found.textContent.trim()));
const follow = (page, act) => Promise.all([page.waitForNavigation(), act()]);

/** The addresses of the results. */
async function search(page, query) {
  await page.keyboard.press("/");
  await page.keyboard.type(query);
  await page.waitForFunction(
    (query) => document.querySelector(".search [role=status]").textContent.includes(`“${query}”`),
    { polling: 50, timeout: 30_000 },
    query,
  );
  return page.$$eval(".search li a", (links) => links.map(({ href }) => href));
}

async function expectToFit(page) {
  for (const size of [PHONE, DESKTOP]) {
    await page.setViewport(size);
    const { overflow, header } = await page.evaluate(() => ({
      overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
      header: document.querySelector(".site-header").offsetHeight,
    }));
    expect(overflow, `${page.url()} at ${size.width} px`).toBe(0);
    expect(header).toBeLessThan(56);
  }
}

describe("in a browser", () => {
  let site;
  beforeAll(async () => {
    site = await openSite(folderWith(), "demos/gallery", "production");
  });
  afterAll(() => site?.close());

  test("the home page has the README's example and figures, and leads through the manual", async () => {
    const { page, problems } = await site.open("");
    const [example] = await textsOf(page, ".example pre");
    expect(example).toContain("createDevice");
    expect(read("README.md")).toContain(example);
    const figures = (text) => text.match(/\d[\d.]*×/g);
    const speed = await page.$eval("#speed", (heading) => heading.parentNode.textContent);
    expect(figures(speed)).toEqual(figures(/^## Speed$.*?^## /ms.exec(read("README.md"))[0]));
    expect(speed).toContain("software rasteriser");
    expect(await textsOf(page, ".site-header nav a")).toEqual(["Manual", "Demos", "Playground"]);
    await expectToFit(page);

    await follow(page, () => page.click(".actions .primary"));
    expect(await page.title()).toBe("Getting started · Brooklet");
    expect(await textsOf(page, ".pages [aria-current]")).toEqual(["Getting started"]);
    const headings = parse(read("docs/getting-started.md")).filter(({ type }) => type === "heading_open");
    expect(await textsOf(page, ".outline a")).toHaveLength(headings.filter(({ tag }) => /h[23]/.test(tag)).length);
    const next = await page.$eval(".pages li:has([aria-current]) + li a", ({ href }) => href);
    await follow(page, () => page.click("[rel=next]"));
    expect(page.url()).toBe(next);

    await page.setViewport(PHONE);
    expect(await page.$eval(".pages", (menu) => menu.checkVisibility())).toBe(false);
    await page.click("[popovertarget=pages]");
    await follow(page, () => page.click(".pages [href$='benchmarks.html']"));
    await expectToFit(page);
    for (const path of ["manual/reference/brooklet.html", "source/demos/fluid.html"]) {
      await page.goto(site.base + path);
      await expectToFit(page);
    }
    expect(problems).toEqual([]);
    await page.close();
  });

  test("search finds a function, a method and a concept, and keeps a query as text", async () => {
    const { page, problems } = await site.open("manual/reference/io.html");
    for (const [query, wanted] of [
      ["gpu.compile(", "manual/reference/brooklet.html#devicecompile"],
      ["context loss", "manual/compatibility.html#"],
    ]) {
      expect((await search(page, query)).slice(0, 3)).toContainEqual(expect.stringContaining(site.base + wanted));
      await page.keyboard.press("Escape");
    }
    await search(page, "<img>");
    expect(await page.$$(".search img")).toEqual([]);
    await page.keyboard.press("Escape");

    await search(page, "gaussianblur");
    await page.keyboard.press("ArrowDown");
    await follow(page, () => page.keyboard.press("Enter"));
    expect(page.url()).toBe(`${site.base}manual/reference/cv.html#gaussianblur`);
    expect((await textsOf(page, ":target + .code"))[0]).toContain("GaussianBlur");
    expect(problems).toEqual([]);
    await page.close();
  });

  test("a demo's page has the header, and skipping it leaves the address alone", async () => {
    const { page } = await site.open("demo.html?name=playground&backend=cpu");
    expect(await textsOf(page, ".site-header [aria-current]")).toEqual(["Playground"]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await page.evaluate(() => document.activeElement.localName)).toBe("main");
    expect(page.url()).not.toMatch(/#(main)?$/);
    await page.close();
  });

  test("Firefox fits the pages, opens the menu and searches", async () => {
    const browser = await launch("firefox");
    try {
      const page = await browser.newPage();
      for (const path of ["", "manual/cv.html"]) {
        await page.goto(site.base + path);
        await expectToFit(page);
      }
      await page.setViewport(PHONE);
      await page.click("[popovertarget=pages]");
      expect(await page.$eval(".pages", (menu) => menu.checkVisibility())).toBe(true);
      const [first, ...rest] = await search(page, "fft");
      expect(first).toBe(`${site.base}manual/reference/signal.html#fft`);
      expect(rest).toContainEqual(expect.stringContaining(`${site.base}manual/signal.html`));
    } finally {
      await browser.close();
    }
  });
});

describe("from a small manual", () => {
  const SOUND = {
    "index.html": `<p id="demos"></p><!-- README: Speed -->`,
    "demo.html": "",
    "README.md": "# A\n\n## Speed\n\nSee [the page](docs/a.md#ab-and-c).",
    "CHANGELOG.md": "# Changelog",
    LICENSE: "MIT",
    "demos/CREDITS.md": "# Credits",
    "demos/k.br": "kernel void k(out float r<>) { r = 1; }",
    "docs/README.md": "# Manual\n\n## All\n\n- [A](a.md): one\n- [Changes](../CHANGELOG.md)",
    "docs/a.md":
      "# A\n\n{{ x }} {% y %} <img> [k](../demos/k.br)\n\n## `a.b()`, and C\n\n```c file=k.br\nfloat x<>\n```",
  };
  const configOf = (root) => ({ root, configFile: false, logLevel: "silent", plugins: [website(root)] });

  test("the build fails, and names each dead link, page that the sidebar lacks and missing section", async () => {
    const root = folderWith({
      ...SOUND,
      "README.md": "# A",
      "docs/b.md": "# B\n\n[1](gone.md) [2](a.md#gone) [3](#gone) [4](../demos/gone.ts) [5](a.md#ab-and-c)",
    });
    const rollupOptions = { input: [join(root, "index.html"), join(root, "demo.html")] };
    const { message } = await build({ ...configOf(root), base: "./", build: { rollupOptions } }).catch(
      (error) => error,
    );
    expect(message.match(/^\S+\.html .*/gm)).toEqual([
      "manual/b.html is not in the sidebar: list it in docs/README.md",
      `index.html shows the section "## Speed", which README.md lacks`,
      "manual/b.html links to manual/gone.html, which does not exist",
      "manual/b.html links to manual/a.html#gone, which is no heading",
      "manual/b.html links to manual/b.html#gone, which is no heading",
      "manual/b.html links to source/demos/gone-ts.html, which does not exist",
    ]);
  });

  test("the development server has the manual, its linked sources and its index, and text stays text", async () => {
    const server = await createServer({ ...configOf(folderWith(SOUND)), server: { host: "127.0.0.1", port: 0 } });
    try {
      await server.listen();
      const get = async (path) => (await fetch(server.resolvedUrls.local[0] + path)).text();
      expect(await get("")).toContain(`href="./manual/a.html#ab-and-c"`);
      const page = await get("manual/a.html");
      expect(page).toContain(`<p>{{ x }} {% y %} &lt;img&gt; <a href="../source/demos/k-br.html">`);
      expect(page).toContain(`<h2 id="ab-and-c">`);
      expect(page).toContain(">k.br</figcaption>");
      expect(await get("source/demos/k-br.html")).toContain(`<span class="hljs-keyword">kernel</span>`);
      expect(JSON.parse(await get("search/pagefind-entry.json")).languages.en.page_count).toBe(2);
    } finally {
      await server.close();
    }
  });
});

test.each(readdirSync(join(ROOT, "docs/reference")))("the site's %s loses no word of the reference", (name) => {
  const wordsOf = (text) => new Set(text.match(/[a-z]\w*/gi));
  const page = read(`docs/reference/${name}`);
  const { html } = render(parse(withHeadings(page)), name);
  const shown = wordsOf(html.replace(/<\/?span[^>]*>/g, ""));
  const code = page.slice(page.indexOf("```")).replace(/```ts|@deprecated/g, "");
  expect([...wordsOf(code)].filter((word) => !shown.has(word))).toEqual([]);
});
