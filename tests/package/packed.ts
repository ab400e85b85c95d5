// The package as npm would publish it, made from the build that the repository already has.
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { execute, ROOT } from "../support/process.ts";

export const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** What users import, such as "brooklet/cv". */
export const ENTRIES = Object.keys(manifest.exports)
  .filter((path) => path !== "./package.json")
  .map((path) => `brooklet${path.slice(1)}`);

export const BROWSER_ENTRIES = ENTRIES.filter((entry) => !/cluster|vite/.test(entry));

export async function succeed(cwd, command, args, env = {}) {
  const { status, stdout, stderr } = await execute(command, args, { cwd, env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** Packs in an empty folder, and returns the tarball's path. npm would run `prepare` and build again, so that is left out. */
export async function pack(folder) {
  for (const path of ["dist", "alias", "CHANGELOG.md", "LICENSE", "README.md"])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  const scripts = { ...manifest.scripts, prepare: undefined };
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, scripts }));
  return join(folder, (await succeed(folder, "npm", ["pack", "--silent"])).trim());
}

/** Installs a tarball in a project faster than npm does, with links to the repository's copies of its dependencies. */
export async function unpack(tarball, project) {
  const modules = join(project, "node_modules");
  mkdirSync(modules);
  await succeed(modules, "tar", ["-xzf", tarball]);
  renameSync(join(modules, "package"), join(modules, "brooklet"));
  for (const name of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
    if (!existsSync(dirname(join(modules, name)))) mkdirSync(dirname(join(modules, name)));
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  }
}
