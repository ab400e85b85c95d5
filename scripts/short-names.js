// A user's minifier cannot shorten a property's name, since it cannot know who else reads it. The build can.

/** The letters in the order in which a minifier uses them, which is the order that compresses best. */
export const LETTERS = [..."tensroiaculfhdpmgvbwkyxzjq"];
/** A traced value has a getter for each swizzle, so those are taken. */
const SHORT_NAMES = ["", ...LETTERS]
  .flatMap((last) => LETTERS.map((first) => first + last))
  .filter((name) => !/^([xyzw]+|[rgba]+)$/.test(name));

/**
 * The options that make esbuild shorten the `internal` names, the commonest in `code` most. Names that are together in
 * none of the `groups` never meet on an object, so they can share a short one, and most get a single letter.
 */
export function shortNames(code, { internal, groups }) {
  const counts = new Map(internal.map((name) => [name, 0]));
  for (const name of code.match(/(?<=[^.]\.)[\w$]+|[\w$]+(?=:)/g))
    if (counts.has(name)) counts.set(name, counts.get(name) + 1);
  const [given, taken] = [new Map(), groups.map((group) => new Set(group))];
  for (const name of internal.toSorted((a, b) => counts.get(b) - counts.get(a))) {
    const own = taken.filter((_, i) => groups[i].has(name));
    const short = SHORT_NAMES.find((short) => !own.some((names) => names.has(short)));
    for (const names of own) names.add(short);
    given.set(name, short);
  }
  return {
    mangleProps: new RegExp(`^(${internal.join("|").replaceAll("$", "\\$")})$`),
    mangleQuoted: true,
    mangleCache: Object.fromEntries(given),
  };
}
