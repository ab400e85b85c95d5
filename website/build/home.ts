// The home page takes its words, code and figures from README.md, whose examples the tests run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, render, sectionsOf } from "./markdown.ts";

const MARKER = /<!-- README(?:: (.*?))? -->/g;

/** Fills in `<!-- README -->` with the opening paragraph, and `<!-- README: Title -->` with that section. */
export function withReadme(html: string, root: string): string {
  const sections = sectionsOf(parse(readFileSync(join(root, "README.md"), "utf8")));
  return html.replace(MARKER, (marker, title = "") => {
    const tokens = sections.get(title);
    if (!tokens) return marker;
    const opening = tokens.findIndex(({ type }) => type === "paragraph_open");
    return render(title ? tokens : tokens.slice(opening, opening + 3), "README.md").html;
  });
}

export const missingSectionsOf = (html: string): string[] =>
  [...html.matchAll(MARKER)].map(([, title]) => `index.html shows the section "## ${title}", which README.md lacks`);
