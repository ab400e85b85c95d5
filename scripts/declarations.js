// Follows an entry point's exports through the declaration files that `tsc` makes.
import { dirname, join } from "node:path";
import { parseAst } from "vite";

/** The declarations that the file at `path` exports, and the `rest` that those mention. `read` gives a file's text. */
export function declarationsOf(path, read) {
  const modules = new Map();

  /** A file's declarations by name, each with its comment, and where the names that it takes from others are. */
  function moduleAt(path) {
    if (modules.has(path)) return modules.get(path);
    const text = read(path);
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

  const own = moduleAt(path).exported.map((name) => find(path, name));
  const all = new Map(own.map((found) => [found.path + found.name, found]));
  // Types that the exports mention are listed too, however deep.
  for (const { path, code } of all.values())
    for (const word of code.replace(/\/\*.*?\*\//gs, "").match(/\b[A-Z]\w*/g) ?? []) {
      const found = find(path, word);
      if (found && !all.has(found.path + found.name)) all.set(found.path + found.name, found);
    }
  return { own, rest: [...all.values()].slice(own.length) };
}
