import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, execute, scratchFolders } from "../support/process.ts";

const folderWith = scratchFolders();

const FILES = {
  "k.br": "reduce void total(float x<>, reduce float r<>) { r += x; }",
  "register.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
  "hooks.mjs": `import { appendFileSync } from "node:fs";
    export const resolve = (name, context, next) => (appendFileSync("imports", name + "\\n"), next(name, context));`,
};

test.each([
  ["--help", ["commander"]],
  ["bench --help", ["commander"]],
  ["run k.br x=1,2 --backend cpu", ["brooklet", "commander"]],
])("brooklet %s imports only what it uses", async (line, packages) => {
  const cwd = folderWith(FILES);
  const { status } = await execute(process.execPath, ["--import", "./register.mjs", CLI, ...line.split(" ")], { cwd });
  const imports = readFileSync(join(cwd, "imports"), "utf8").match(/^(?!node:|file:)\w.*/gm);
  expect({ status, imports: [...new Set(imports)].sort() }).toEqual({ status: 0, imports: packages });
});
