// Where each file of the repository is on the site. All paths are from the root, with forward slashes.
import { statSync } from "node:fs";
import { join, posix } from "node:path";

export const CONTENTS = "docs/README.md";

const ELSEWHERE: Record<string, string> = {
  "README.md": "index.html",
  "CHANGELOG.md": "manual/changelog.html",
  [CONTENTS]: "manual/index.html",
  docs: "manual/index.html",
  "docs/reference": "manual/index.html#reference",
};

export const isExternal = (href: string): boolean => /^([a-z][a-z\d+.-]*:|\/\/)/i.test(href);
export const isText = (path: string): boolean =>
  /(\.(br|glsl|[cm]?[jt]s|json|html|css|md|sh|py)|(^|\/)\.?[^./]+)$/.test(path);
export const isFolder = (root: string, path: string): boolean =>
  statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() ?? false;

export function addressOf(path: string): string {
  if (path in ELSEWHERE) return ELSEWHERE[path];
  if (/^docs\/.*\.md$/.test(path)) return path.replace(/^docs(.*)md$/, "manual$1html");
  // Some servers read a type or an encoding from every extension in a name, and take .br for Brotli.
  return isText(path) ? `source/${path.replaceAll(".", "-")}.html` : `source/${path}`;
}

/** The file that a relative link in the file `from` names, and its anchor, if any, with the `#`. */
export function targetOf(href: string, from: string): { path: string; hash: string } {
  const [, file, hash] = /^([^#]*)(.*)$/.exec(href) ?? [];
  return { path: file ? posix.join(posix.dirname(from), decodeURI(file)).replace(/\/$/, "") : from, hash };
}

/** The way from a page up to the site's root. Every link starts with it, so that the site works under any sub-path. */
export const rootFrom = (address: string): string => "../".repeat(address.split("/").length - 1) || "./";
