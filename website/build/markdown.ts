// Renders the repository's Markdown as GitHub does, with links that lead to the site's own pages.
import Slugger from "github-slugger";
import MarkdownIt, { type Token } from "markdown-it";
import { addressOf, isExternal, rootFrom, targetOf } from "./addresses.ts";
import { highlight } from "./highlight.ts";

export interface Heading {
  level: number;
  text: string;
  id: string;
}

export interface Rendered {
  html: string;
  headings: Heading[];
  /** The first paragraph, as plain text. */
  summary: string;
}

// With `html` off, as it is by default, `float x<>` and `<img>` in a sentence are text.
const markdown = new MarkdownIt();
export const { escapeHtml } = markdown.utils;

markdown.renderer.rules.fence = (tokens, i) => {
  const { info, content } = tokens[i];
  const file = /\bfile=(\S+)/.exec(info)?.[1];
  const language = file?.endsWith(".br") ? "brook" : info.split(" ")[0];
  const isOutput = language === "output";
  const caption = isOutput ? "Output" : file;
  return `<figure class="code${isOutput ? " output" : ""}">${
    caption ? `<figcaption data-pagefind-ignore>${escapeHtml(caption)}</figcaption>` : ""
  }<pre tabindex="0"><code>${highlight(content, language)}</code></pre></figure>\n`;
};
markdown.renderer.rules.table_open = () => `<div class="table" tabindex="0"><table>\n`;
markdown.renderer.rules.table_close = () => "</table></div>\n";
markdown.renderer.rules.heading_close = (tokens, i) => {
  const { tag } = tokens[i];
  const label = escapeHtml(`Link to “${textOf(tokens[i - 1])}”`);
  const anchor = `<a class="anchor" href="#${tokens[i - 2].attrGet("id")}" aria-label="${label}"></a>`;
  return `${tag === "h1" ? "" : anchor}</${tag}>\n`;
};

export const parse = (text: string): Token[] => markdown.parse(text, {});

export const textOf = ({ children }: Token): string =>
  (children ?? []).map(({ type, content }) => (type === "softbreak" ? " " : content)).join("");

/** Each link and image that leads to a file of the repository. */
export function linksIn(tokens: Token[]): { token: Token; attribute: string; href: string }[] {
  return tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => {
      const attribute = token.type === "image" ? "src" : "href";
      const href = token.attrGet(attribute);
      return href && !isExternal(href) ? [{ token, attribute, href }] : [];
    });
}

/** Renders tokens of the file at `path`, for that file's page. */
export function render(tokens: Token[], path: string): Rendered {
  const address = addressOf(path);
  for (const { token, attribute, href } of linksIn(tokens)) {
    const target = targetOf(href, path);
    token.attrSet(
      attribute,
      (addressOf(target.path) === address ? "" : rootFrom(address) + addressOf(target.path)) + target.hash,
    );
  }
  const slugger = new Slugger();
  const headings: Heading[] = [];
  for (const [i, token] of tokens.entries()) {
    if (token.type !== "heading_open") continue;
    const text = textOf(tokens[i + 1]);
    const id = slugger.slug(text);
    token.attrSet("id", id);
    headings.push({ level: Number(token.tag[1]), text, id });
  }
  const paragraph = tokens.findIndex(({ type }) => type === "paragraph_open");
  return {
    html: markdown.renderer.render(tokens, markdown.options, {}),
    headings,
    summary: paragraph < 0 ? "" : textOf(tokens[paragraph + 1]),
  };
}

/** The tokens of each `##` section, with its heading, by title. What comes before the first has the title "". */
export function sectionsOf(tokens: Token[]): Map<string, Token[]> {
  let section: Token[] = [];
  const sections = new Map([["", section]]);
  for (const [i, token] of tokens.entries()) {
    if (token.type === "heading_open" && token.tag === "h2") {
      section = [];
      sections.set(textOf(tokens[i + 1]), section);
    }
    section.push(token);
  }
  return sections;
}
