// The Vite plugin that makes the gallery a whole site: it fills in the header and the home page, and adds the manual.
import { readFileSync } from "node:fs";
import { extname, join, relative } from "node:path";
import type { Plugin } from "vite";
import { deadLinksIn, unlistedPagesOf } from "./check.ts";
import { headerOf, ICON } from "./header.ts";
import { missingSectionsOf, withReadme } from "./home.ts";
import { buildManual, type Files } from "./manual.ts";
import { searchFilesOf } from "./search.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

/** The manual and its search index. Its pages use the same styles and script as the `home` page, whose tags they copy. */
async function manualFor(root: string, home: string): Promise<{ files: Files; problems: string[] }> {
  const tags = home.match(/<script [^>]*><\/script>|<link rel="(stylesheet|modulepreload)"[^>]*>/g)?.join("\n") ?? "";
  const manual = await buildManual(root, (toRoot) => tags.replace(/(href|src)="(\.\/)?(?!\/)/g, `$1="${toRoot}`));
  return {
    files: new Map([...manual.files, ...(await searchFilesOf(manual))]),
    problems: [...unlistedPagesOf(manual), ...missingSectionsOf(home)],
  };
}

function pages(root: string): Plugin {
  return {
    name: "header and home page",
    transformIndexHtml: {
      order: "pre",
      handler(html) {
        const script = html.includes(`src="index.ts"`) ? "" : `<script type="module" src="index.ts"></script>`;
        return withReadme(html, root)
          .replace(`<link rel="icon" href="data:,">`, ICON)
          .replace("<!-- header -->", headerOf("./") + script);
      },
    },
  };
}

function builtManual(root: string): Plugin {
  return {
    name: "manual",
    // `--mode demos` leaves the manual out, for a quick build of the demos alone.
    apply: (_, { command, mode }) => command === "build" && mode !== "demos",
    enforce: "post",
    async generateBundle(_, bundle) {
      const built: Files = new Map(
        Object.values(bundle).map((file) => [file.fileName, file.type === "asset" ? file.source : file.code]),
      );
      const { files, problems } = await manualFor(root, String(built.get("index.html")));
      problems.push(...deadLinksIn(new Map([...built, ...files])));
      if (problems.length > 0) this.error(`The site has faults:\n${problems.join("\n")}`);
      for (const [fileName, source] of files) this.emitFile({ type: "asset", fileName, source });
    },
  };
}

function servedManual(root: string): Plugin {
  return {
    name: "manual in development",
    configureServer(server) {
      // It is made when a page first asks for it, and again after a change.
      let made: ReturnType<typeof manualFor> | undefined;
      const make = async () => {
        const home = readFileSync(join(server.config.root, "index.html"), "utf8");
        const manual = await manualFor(root, await server.transformIndexHtml("/index.html", home));
        for (const problem of manual.problems) server.config.logger.warn(problem);
        return manual;
      };
      server.watcher.add(["docs", "README.md", "CHANGELOG.md"].map((path) => join(root, path)));
      server.watcher.on("all", (_, path) => {
        if (!made || !relative(root, path).endsWith(".md")) return;
        made = undefined;
        server.ws.send({ type: "full-reload" });
      });
      server.middlewares.use(async (request, response, next) => {
        const path = (request.url ?? "").slice(server.config.base.length).replace(/\?.*/, "");
        if (!/^(manual|source|search)\//.test(path)) return next();
        try {
          made ??= make();
          const address = decodeURI(path).replace(/\/$/, "/index.html");
          const file = (await made).files.get(address);
          response.writeHead(file ? 200 : 404, {
            "Content-Type": TYPES[extname(address)] ?? "application/octet-stream",
          });
          response.end(file ?? "There is no such page.");
        } catch (error) {
          next(error);
        }
      });
    },
  };
}

/** `root` is the folder that holds README.md, CHANGELOG.md and docs/. */
export const website = (root: string): Plugin[] => [pages(root), builtManual(root), servedManual(root)];
