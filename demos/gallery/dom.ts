type Tags = HTMLElementTagNameMap;

/** Children that are strings become text, never markup. */
export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Omit<Tags[Tag], "style">> & { style?: string } = {},
  ...children: (Node | string)[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = <Kind extends HTMLElement = HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;

const shown = (value: unknown): string =>
  typeof value === "number" ? value.toLocaleString("en-US", { maximumFractionDigits: 1 }) : `${value}`;

/** The children of a `dl`. */
export const listOf = (record: Record<string, unknown>): HTMLElement[] =>
  Object.entries(record).map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, shown(value))),
  );
