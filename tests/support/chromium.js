// Starts Chromium on one of its two software drivers, or Firefox, with a page that is served on loopback.
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import puppeteer from "puppeteer-core";
import { launchFirefox } from "./firefox.js";
import { OPENCV, PHOTOS } from "./opencv.js";

export const DRIVERS = {
  llvmpipe: ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
  swiftshader: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
};

const QUIET = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findBrowser(variable, names) {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  if (!path)
    throw new Error(
      `${names[0]} is not on the PATH. Run \`npm test\`, which installs it on Debian, or set ${variable} to its path.`,
    );
  return path;
}

export function launch(driver, args = []) {
  const protocolTimeout = 600_000;
  if (driver === "firefox")
    return launchFirefox({ executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]), protocolTimeout });
  return puppeteer.launch({
    executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    // Chromium's sandbox refuses to start as root.
    args: [...DRIVERS[driver], ...QUIET, ...args, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    protocolTimeout,
  });
}

/** Calls `listener` with each line about the GPU in a page's browser's log, which alone says why a context was lost. */
export function onGpuLog(page, listener) {
  createInterface(page.browser().process().stderr).on("line", (line) => /gpu|context/i.test(line) && listener(line));
}

/** A browser bundle of a module, as text. */
export async function bundle(entry, options = {}) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    // The package's own target. Firefox 140, which Debian 12 ships, cannot parse `using`.
    target: "es2022",
    write: false,
    loader: { ".br": "text", ".md": "text" },
    ...options,
  });
  return outputFiles[0].text;
}

/** Opens a page that has run `script` as a module. `headers` go with every response. `chunks` holds its imports, by path. */
export async function openPage(driver, script, { headers = {}, args = [], chunks = {} } = {}) {
  const server = createServer((request, response) => {
    const file = [OPENCV, ...Object.values(PHOTOS)].find((path) => request.url === `/${path}`);
    const isScript = request.url === "/main.js" || request.url in chunks || file === OPENCV;
    const type = isScript ? "text/javascript" : file ? "image/png" : "text/html; charset=utf-8";
    response.writeHead(200, { "content-type": type, ...headers });
    if (file) return response.end(readFileSync(file));
    response.end(
      isScript ? (chunks[request.url] ?? script) : `<!doctype html><script type="module" src="/main.js"></script>`,
    );
  });
  const browser = await launch(driver, args);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /GL_INVALID|WebGL: INVALID/.test(message.text()) && problems.push(message.text()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  return {
    page,
    /** Uncaught errors and GL errors so far. */
    problems,
    async close() {
      await browser.close();
      server.close();
    },
  };
}
