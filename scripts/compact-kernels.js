// Shrinks the Brook and GLSL text that the bundles embed.
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { LETTERS } from "./short-names.js";

/** The engine's own kernels go into every user's bundle, where no minifier can see into them. */
function compact(source) {
  const code = source.replace(/^ +| *\/\/.*/gm, "");
  // The preprocessor needs its lines. Elsewhere a space matters only between two words, or two signs.
  return code.includes("#")
    ? code
    : code.replace(/\s+/g, " ").replace(/(?<!\w) (?![+-])| (?![\w+-])|(?<![+-]) (?=[+-])/g, "");
}

/** No message shows a variable of the numerical routines, so each function's are named by a letter. Idle zeros go too. */
function shorten(source) {
  return source.replace(/(?<=\d\.)0\b|\b0(?=\.0*[1-9])/g, "").replace(/\bkernel .*?(?=kernel |$)/g, (routine) => {
    // What a routine does not declare is a function, a type, a keyword or a constant in capitals.
    const variable =
      /(?<![.\w])(?!(?:kernel|return|if|else|for|out|true|false|void|(?:float|double|u?int|bool)[234]?)\b)[a-z]\w*\b(?!\()/g;
    const names = [...new Set(routine.match(variable))];
    return routine.replace(variable, (word) => LETTERS[names.indexOf(word)] ?? word);
  });
}

/** In these files, only `quotient` and names such as `sin_float` are looked up. The other functions are helpers. */
const ROUTINE_FILES = ["corrections", "elementary", "shortcuts", "fast", "double", "double-elementary"].map((name) =>
  resolve(`src/numerics/${name}.br`),
);
const helpers = ROUTINE_FILES.flatMap((path) =>
  readFileSync(path, "utf8").match(/(?<=^kernel \w+ )(?!quotient)[^\W_]+(?=\()|(?<=^const .*)\b[A-Z]\w*(?= =)/gm),
);

/** Names each helper and constant by one or two letters, the first a capital. */
const shortenHelpers = (source) =>
  source.replace(/\w+(?=\()|\b[A-Z]\w+/g, (name) => {
    const i = helpers.indexOf(name);
    return i < 0 ? name : LETTERS[i % 26].toUpperCase() + (LETTERS[Math.floor(i / 26) - 1] ?? "");
  });

export const kernels = {
  name: "compact kernels",
  setup({ onLoad }) {
    onLoad({ filter: /\.br$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      const source = compact(ROUTINE_FILES.includes(path) ? shortenHelpers(text) : text);
      return { contents: basename(dirname(path)) === "numerics" ? shorten(source) : source, loader: "text" };
    });
    // Users read shaders in listings, so GLSL keeps its layout.
    onLoad({ filter: /\.glsl$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^\/\/.*\n/gm, ""),
      loader: "text",
    }));
  },
};
