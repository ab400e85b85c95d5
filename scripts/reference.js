// Writes docs/reference/ from the declarations that `tsc` makes of the source. With --check it only compares.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseAst } from "vite";

const FOLDER = "docs/reference";
const modules = new Map();

/** A file's declarations by name, each with its comment, and where the names that it takes from others are. */
function moduleAt(path) {
  if (modules.has(path)) return modules.get(path);
  const text = readFileSync(path, "utf8");
  const module = { declared: new Map(), borrowed: new Map(), exported: [] };
  modules.set(path, module);
  let end = 0;
  for (const node of parseAst(text, { lang: "dts" }).body) {
    const from = node.source?.value.startsWith(".") && join(dirname(path), node.source.value.replace(/js$/, "d.ts"));
    const names =
      node.type === "ExportAllDeclaration"
        ? moduleAt(from).exported.map((name) => ({ local: { name }, exported: { name } }))
        : node.specifiers;
    for (const { local, imported = local, exported } of names ?? []) {
      if (from) module.borrowed.set((exported ?? local).name, [from, imported.name]);
      if (exported) module.exported.push(exported.name);
    }
    const { id, declarations } = node.declaration ?? node;
    const { name } = id ?? declarations?.[0].id ?? {};
    const code = text
      .slice(end, node.end)
      .trim()
      .replace(/^(export )?(declare )?/gm, "")
      .replace(/import\("[^"]*"\)\./g, "")
      .replace(/^ +#private;\n/m, "");
    if (name) module.declared.set(name, [...(module.declared.get(name) ?? []), code]);
    if (name && node.declaration && !module.exported.includes(name)) module.exported.push(name);
    end = node.end;
  }
  return module;
}

function find(path, name) {
  const { declared, borrowed } = moduleAt(path);
  return declared.has(name)
    ? { path, name, code: declared.get(name).join("\n") }
    : borrowed.has(name) && find(...borrowed.get(name));
}

function pageOf(entry, path) {
  const own = moduleAt(path).exported.map((name) => find(path, name));
  const all = new Map(own.map((found) => [found.path + found.name, found]));
  // Types that the exports mention are listed too, however deep.
  for (const { path, code } of all.values())
    for (const word of code.replace(/\/\*.*?\*\//gs, "").match(/\b[A-Z]\w*/g) ?? []) {
      const found = find(path, word);
      if (found && !all.has(found.path + found.name)) all.set(found.path + found.name, found);
    }
  const block = (list) =>
    `\`\`\`ts\n${list
      .map(({ code }) => code + (code.includes("\n") ? "\n" : ""))
      .join("\n")
      .trim()}\n\`\`\`\n`;
  const rest = [...all.values()].slice(own.length);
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
