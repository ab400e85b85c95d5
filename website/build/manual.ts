// Makes the manual's pages with Eleventy, from docs/, CHANGELOG.md and the files that they link to.
/// <reference path="./eleventy.d.ts" />
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { addressOf, CONTENTS, isFolder, isText, rootFrom } from "./addresses.ts";
import { type Group, groupsOf } from "./contents.ts";
import { headerOf, ICON } from "./header.ts";
import { parse, type Rendered, render } from "./markdown.ts";
import { withHeadings } from "./reference.ts";
import { sourcePage, sourcesLinkedFrom } from "./sources.ts";

/** Contents by address. */
export type Files = Map<string, string | Uint8Array>;

export interface Page extends Rendered {
  address: string;
  title: string;
  isReference: boolean;
}

export interface Manual {
  files: Files;
  pages: Page[];
  groups: Group[];
}

const LAYOUTS = join(import.meta.dirname, "../layouts");
const LINKED_FROM_HOME = ["README.md", "LICENSE", "demos/CREDITS.md"];

/** `assets` gives the tags of the site's styles and script, for a page that reaches the root by `toRoot`. */
export async function buildManual(root: string, assets: (toRoot: string) => string): Promise<Manual> {
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  const documents = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll(sep, "/")}`)
    .concat("CHANGELOG.md");
  const sources = sourcesLinkedFrom(root, [...documents, ...LINKED_FROM_HOME]);
  const hasPage = (path: string) => isText(path) || isFolder(root, path);

  const pages = [...documents, ...sources.filter(hasPage)].map((path): Page => {
    const isReference = path.startsWith("docs/reference/");
    const text = sources.includes(path) ? sourcePage(root, path) : read(path);
    const rendered = render(parse(isReference ? withHeadings(text) : text), path);
    return { ...rendered, address: addressOf(path), title: rendered.headings[0]?.text ?? path, isReference };
  });

  const groups = groupsOf(read(CONTENTS));
  const order = [{ title: "Contents", address: addressOf(CONTENTS) }, ...groups.flatMap((group) => group.pages)];
  // Eleventy is slow to load, and a build of the demos alone does not need it.
  const { default: Eleventy } = await import("@11ty/eleventy");
  const eleventy = new Eleventy(relative(".", LAYOUTS), "site", {
    configPath: false,
    config(config) {
      config.addGlobalData("groups", groups);
      config.addGlobalData("icon", ICON);
      config.addGlobalData(
        "entries",
        pages.map((page) => {
          const place = order.findIndex(({ address }) => address === page.address);
          const toRoot = rootFrom(page.address);
          return {
            ...page,
            root: toRoot,
            assets: assets(toRoot),
            header: headerOf(toRoot, true),
            group: groups.find((group) => group.pages.includes(order[place]))?.title,
            outline: page.headings.filter(({ level }) => level === 2 || level === 3),
            previous: order[place - 1],
            next: place < 0 ? undefined : order[place + 1],
          };
        }),
      );
    },
  });
  eleventy.disableLogger();
  const files: Files = new Map();
  for (const { url, content } of await eleventy.toJSON())
    files.set(url.slice(1).replace(/\/$/, "/index.html"), content);
  for (const path of sources) if (!hasPage(path)) files.set(addressOf(path), readFileSync(join(root, path)));
  return { files, pages, groups };
}
