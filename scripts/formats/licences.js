// The notices for other people's code that a build holds.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { manifest, write } from "./entries.js";

const FILE = "LICENSES.txt";

/** The folders of the packages that have code in these outputs of esbuild's metafile. */
function packagesIn(outputs) {
  const paths = outputs.flatMap(({ inputs }) => Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0));
  return [...new Set(paths.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []))].sort();
}

function titleOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version} (${license})`;
}

function licenceOf(folder) {
  const name = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!name) throw new Error(`${folder} has no licence file, so its code cannot be bundled`);
  return readFileSync(join(folder, name), "utf8").trim();
}

/** A comment for the top of a file, which names the code in it. */
export function bannerOf(outputs) {
  const others = packagesIn(outputs).map(titleOf);
  const included = others.length > 0 ? `, with ${others.join(", ")}` : "";
  return `/*! Brooklet ${manifest.version} (${manifest.license})${included}. See ${FILE}. */\n`;
}

export function writeLicences(folder, outputs) {
  const sections = [".", ...packagesIn(outputs)].map((from) => `${titleOf(from)}\n\n${licenceOf(from)}\n`);
  write(join(folder, FILE), sections.join(`\n${"-".repeat(80)}\n\n`));
}
