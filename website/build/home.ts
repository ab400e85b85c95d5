// The home page takes its words, code and figures from README.md, whose examples the tests run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Token } from "markdown-it";
import { parse, render, sectionsOf } from "./markdown.ts";

const MARKER = /<!-- README(?:: (.*?))? -->/g;

/** The paragraphs under the title, up to the pictures, which are in HTML. */
function openingOf(tokens: Token[]): Token[] {
  const start = tokens.findIndex(({ type }) => type === "paragraph_open");
  const pictures = tokens.findIndex(({ content }) => content.startsWith("<"));
  return tokens.slice(start, pictures < 0 ? undefined : pictures - 1);
}

/** Fills in `<!-- README -->` with the opening, and `<!-- README: Title -->` with that section. */
export function withReadme(html: string, root: string): string {
  const sections = sectionsOf(parse(readFileSync(join(root, "README.md"), "utf8")));
  return html.replace(MARKER, (marker, title = "") => {
    const tokens = sections.get(title);
    return tokens ? render(title ? tokens : openingOf(tokens), "README.md").html : marker;
  });
}

export const missingSectionsOf = (html: string): string[] =>
  [...html.matchAll(MARKER)].map(([, title]) => `index.html shows the section "## ${title}", which README.md lacks`);
