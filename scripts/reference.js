// Writes docs/reference/ from the declarations that `tsc` makes of the source. With --check it only compares.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { declarationsOf } from "./declarations.js";

const FOLDER = "docs/reference";

function pageOf(entry, path) {
  const { own, rest } = declarationsOf(path, (file) => readFileSync(file, "utf8"));
  const block = (list) =>
    `\`\`\`ts\n${list
      .map(({ code }) => code + (code.includes("\n") ? "\n" : ""))
      .join("\n")
      .trim()}\n\`\`\`\n`;
  const head = `# ${entry}\n\nMade from the source by \`npm run reference\`.\n\n${block(own)}`;
  return rest.length > 0 ? `${head}\n## Types that these use\n\n${block(rest)}` : head;
}

mkdirSync(FOLDER, { recursive: true });
for (const [key, { types }] of Object.entries(JSON.parse(readFileSync("package.json", "utf8")).exports)) {
  if (!types) continue;
  const [file, page] = [`${FOLDER}/${key.slice(2) || "brooklet"}.md`, pageOf(`brooklet${key.slice(1)}`, join(types))];
  if (!process.argv.includes("--check")) writeFileSync(file, page);
  else if (!existsSync(file) || readFileSync(file, "utf8") !== page)
    throw new Error(`${file} is stale: run \`npm run reference\``);
}
