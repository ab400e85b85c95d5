// The files outside docs/ that the manual links to are published with it, so that no link leaves the site.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { addressOf, isFolder, isText, targetOf } from "./addresses.ts";
import { linksIn, parse } from "./markdown.ts";

/** What the Markdown files at `paths` link to, and what those link to in turn, that has no page in the manual. */
export function sourcesLinkedFrom(root: string, paths: string[]): string[] {
  const found = new Set(paths);
  for (const from of found) {
    if (!from.endsWith(".md")) continue;
    for (const { href } of linksIn(parse(readFileSync(join(root, from), "utf8")))) {
      const { path } = targetOf(href, from);
      // A link to a missing file is left dead, for the check of links to report.
      if (!path.startsWith("../") && existsSync(join(root, path))) found.add(path);
    }
  }
  return [...found].filter((path) => addressOf(path).startsWith("source/"));
}

function listing(root: string, path: string): string {
  const text = readFileSync(join(root, path), "utf8").trimEnd();
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${posix.extname(path).slice(1)}\n${text}\n${fence}`;
}

/** The Markdown of the page for a file, or for a folder, which shows each of its source files. */
export function sourcePage(root: string, path: string): string {
  if (path.endsWith(".md")) return readFileSync(join(root, path), "utf8");
  if (!isFolder(root, path)) return `# \`${path}\`\n\n${listing(root, path)}`;
  const names = readdirSync(join(root, path)).sort();
  const shown = names.filter((name) => isText(name) && !isFolder(root, `${path}/${name}`));
  const others = names.filter((name) => !shown.includes(name)).map((name) => `\`${name}\``);
  return [
    `# \`${path}/\``,
    others.length > 0 ? `In the repository, this folder also holds ${others.join(", ")}.` : "",
    ...shown.flatMap((name) => [`## \`${name}\``, listing(root, `${path}/${name}`)]),
  ].join("\n\n");
}
