// The sidebar, from the grouped lists of docs/README.md.
import { addressOf, CONTENTS, targetOf } from "./addresses.ts";
import { parse, sectionsOf } from "./markdown.ts";

export interface Link {
  title: string;
  address: string;
}

export interface Group {
  title: string;
  pages: Link[];
}

/** Each `##` heading is a group, and each item under it that starts with a link is a page. */
export function groupsOf(text: string): Group[] {
  return [...sectionsOf(parse(text))].slice(1).map(([title, tokens]) => ({
    title,
    pages: tokens.flatMap(({ children }, i) => {
      const href = tokens[i - 2]?.type === "list_item_open" && children?.[0]?.attrGet("href");
      if (!href || !children) return [];
      const words = children.slice(
        0,
        children.findIndex(({ type }) => type === "link_close"),
      );
      return { title: words.map(({ content }) => content).join(""), address: addressOf(targetOf(href, CONTENTS).path) };
    }),
  }));
}
