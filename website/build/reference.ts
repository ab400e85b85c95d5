// A page of docs/reference/ lists declarations in one block of code. On the site, each gets a heading, and its comment is prose.

interface Declaration {
  name: string;
  /** Overloads, or an interface and the class that it merges with, are several parts under one name. */
  parts: { comment: string; code: string }[];
}

const KINDS: [title: string, pattern: RegExp][] = [
  ["Functions", /^(default )?function |^const \w+: [(<]/m],
  ["Classes", /^(default |abstract )?class /m],
  ["Constants", /^const /m],
  ["Types", /^/],
];
const MODIFIERS = /^((default|abstract|function|class|interface|type|const|namespace|static|readonly|get|set) )*/;

/** Splits code as `tsc` prints it, where a line that is not indented starts a declaration, unless it closes a bracket. */
function declarationsIn(text: string): Declaration[] {
  const found = new Map<string, Declaration>();
  for (const [, comment = "", code] of text.matchAll(
    /^(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n)?([^\s/].*(?:\n[ })\]>].*)*)/gm,
  )) {
    const name = /^(\[[^\]]*\]|[\w$]*)/.exec(code.replace(MODIFIERS, ""))?.[0] || "call";
    const declaration = found.get(name) ?? { name, parts: [] };
    declaration.parts.push({
      comment: comment.replace(/^ *\*? ?/gm, "").replace("@deprecated", "**Deprecated.**"),
      code,
    });
    found.set(name, declaration);
  }
  return [...found.values()];
}

const block = (code: string): string => `\`\`\`\`ts\n${code}\n\`\`\`\``;

/** A class or an interface that has methods is opened up, so that each member has a heading too. */
function partOf(owner: string, { comment, code }: Declaration["parts"][number]): string[] {
  const [, head, body] = /^((?:abstract )?(?:class|interface) .*) \{\n([\s\S]*)\n\}$/.exec(code) ?? [];
  if (!body || /^ {4}(?!constructor)\w+[<(]/m.test(body) === false || /^\}/m.test(body)) return [block(code), comment];
  const members = declarationsIn(body.replace(/^ {4}/gm, "")).flatMap(({ name, parts }) => [
    `#### \`${owner}${name.startsWith("[") ? "" : "."}${name}\``,
    ...parts.flatMap((part) => [block(part.code), part.comment]),
  ]);
  return [block(head), comment, ...members];
}

function sectionOf(title: string, declarations: Declaration[]): string[] {
  if (declarations.length === 0) return [];
  // Plain numbers such as OpenCV's flags come by the hundred, and read best as one list.
  const isFlag = ({ parts: [{ comment, code }] }: Declaration) => !comment && /^const \w+ = /.test(code);
  const flags = declarations.filter(isFlag).map(({ parts }) => parts[0].code);
  const entries = declarations
    .filter((declaration) => !isFlag(declaration))
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
    .flatMap(({ name, parts }) => [`### \`${name}\``, ...parts.flatMap((part) => partOf(name, part))]);
  return [`## ${title}`, flags.length > 0 ? block(flags.join("\n")) : "", ...entries];
}

/** The page as Markdown with a section for each kind of export, in alphabetical order. */
export function withHeadings(page: string): string {
  const [title] = page.split("\n");
  const [own = [], rest = []] = [...page.matchAll(/^```ts\n([\s\S]*?)^```$/gm)].map(([, code]) => declarationsIn(code));
  const kindOf = ({ parts }: Declaration) => KINDS.find(([, pattern]) => parts.some(({ code }) => pattern.test(code)));
  return [
    title,
    `Every export of \`${title.slice(2)}\`, with its signature, made from the source.`,
    ...KINDS.flatMap((kind) =>
      sectionOf(
        kind[0],
        own.filter((declaration) => kindOf(declaration) === kind),
      ),
    ),
    ...sectionOf("Types that these use", rest),
  ].join("\n\n");
}
