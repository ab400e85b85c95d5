// Builds a Vite site, serves it on loopback under a sub-path, and opens its pages in Chromium.
import { build, preview } from "vite";
import { launch } from "./chromium.js";

/** The mode "demos" leaves out the manual, which takes longer to build than the rest. */
export async function openSite(outDir, root = "demos/gallery", mode = "demos") {
  const common = { root, mode, logLevel: "error", build: { outDir } };
  await build({ ...common, base: "./" });
  const server = await preview({ ...common, base: "/some/where/", preview: { host: "127.0.0.1", port: 0 } });
  const [[base], browser] = [server.resolvedUrls.local, await launch("llvmpipe", ["--deny-permission-prompts"])];
  return {
    base,
    /** `problems` gets errors, warnings and requests to anywhere else. `prepare` runs in the page first. */
    async open(path, prepare = () => {}) {
      const [page, problems] = [await browser.newPage(), []];
      page.setDefaultTimeout(100_000);
      page.on("pageerror", ({ message }) => problems.push(message));
      page.on(
        "console",
        (message) => (message.type() === "error" || /INVALID/.test(message.text())) && problems.push(message.text()),
      );
      page.on(
        "request",
        (request) =>
          request.url().startsWith(base) || /^(data|blob):/.test(request.url()) || problems.push(request.url()),
      );
      await page.evaluateOnNewDocument(prepare);
      await page.setViewport({ width: 1280, height: 860 });
      await page.goto(base + path);
      const shows = (selector, text) =>
        page.waitForFunction(
          (selector, text) => document.querySelector(selector).textContent.includes(text),
          { polling: 100 },
          selector,
          text,
        );
      return { page, problems, shows };
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}
