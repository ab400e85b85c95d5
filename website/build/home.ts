// The home page takes its words, code and figures from README.md, whose examples the tests run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, render, sectionsOf } from "./markdown.ts";

const MARKER = /<!-- README(?:: (.*?))? -->/g;
/** A section comes from the first of these that has it. */
const SOURCES = ["README.md", "docs/getting-started.md"];

/** Fills in `<!-- README -->` with the opening paragraph, and `<!-- README: Title -->` with that section. */
export function withReadme(html: string, root: string): string {
  return html.replace(MARKER, (marker, title = "") => {
    for (const path of SOURCES) {
      const tokens = sectionsOf(parse(readFileSync(join(root, path), "utf8"))).get(title);
      if (!tokens) continue;
      const opening = tokens.findIndex(({ type }) => type === "paragraph_open");
      return render(title ? tokens : tokens.slice(opening, opening + 3), path, "index.html").html;
    }
    return marker;
  });
}

export const missingSectionsOf = (html: string): string[] =>
  [...html.matchAll(MARKER)].map(([, title]) => `index.html shows the section "## ${title}", which README.md lacks`);
