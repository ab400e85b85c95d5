// What makes the site's build fail.
import { addressOf, CONTENTS, isExternal, targetOf } from "./addresses.ts";
import type { Files, Manual } from "./manual.ts";

const valuesOf = (html: string, attribute: string): string[] =>
  [...html.matchAll(new RegExp(`<\\w[^<>]*?\\s(?:${attribute})="([^"]*)"`, "g"))].map(([, value]) => value);

/** Links to a file or an anchor that the site lacks, and anything that a page would load from another site. */
export function deadLinksIn(files: Files): string[] {
  const pages = [...files].filter(([address]) => address.endsWith(".html"));
  const anchors = new Map(pages.map(([address, html]) => [address, new Set(valuesOf(String(html), "id"))]));
  return pages.flatMap(([address, html]) => [
    ...valuesOf(String(html), "src")
      .filter((src) => isExternal(src) && !src.startsWith("data:"))
      .map((src) => `${address} loads ${src} from another site`),
    ...[...new Set(valuesOf(String(html), "href|src"))].flatMap((href) => {
      if (isExternal(href)) return [];
      const { path, hash } = targetOf(href.replace(/\?[^#]*/, ""), address);
      if (!files.has(path)) return `${address} links to ${path}, which does not exist`;
      const anchor = decodeURIComponent(hash.slice(1));
      return anchor && !anchors.get(path)?.has(anchor)
        ? `${address} links to ${path}#${anchor}, which is no heading`
        : [];
    }),
  ]);
}

export function unlistedPagesOf({ pages, groups }: Manual): string[] {
  const listed = new Set([
    addressOf(CONTENTS),
    ...groups.flatMap((group) => group.pages.map(({ address }) => address)),
  ]);
  return pages
    .filter(({ address }) => address.startsWith("manual/") && !listed.has(address))
    .map(({ address }) => `${address} is not in the sidebar: list it in ${CONTENTS}`);
}
