/** Children that are strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const shown = (value) =>
  typeof value === "number" ? value.toLocaleString("en-US", { maximumFractionDigits: 1 }) : `${value}`;

/** The children of a `dl`. */
export const listOf = (record) =>
  Object.entries(record).map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, shown(value))),
  );
