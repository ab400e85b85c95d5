// Runs programs as a user does: in a child process, in a scratch folder.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli/brooklet.js");

/** Resolves however the program ends. `status` is its exit code, or the signal that killed it. It has no display. */
export function execute(command, args, { cwd = ROOT, env = {} } = {}) {
  const options = { cwd, env: { ...process.env, DISPLAY: undefined, WAYLAND_DISPLAY: undefined, ...env } };
  return new Promise((done) =>
    execFile(command, args, { ...options, timeout: 300_000 }, (error, stdout, stderr) =>
      done({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

/** Runs the text of a module. In the repository, it can import "brooklet". */
export const runModule = (text, options = {}) =>
  execute(process.execPath, ["--input-type=module", "--eval", text], options);

/** The loader of tsx, by a URL that Node's `--import` finds from any folder. */
export const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

/** Runs a TypeScript file with its arguments, as `npx tsx` does. */
export const runTypeScript = (args, options = {}) => execute(process.execPath, ["--import", TSX, ...args], options);

/** Gives a function that makes a folder with these files in it. All are removed when the test file ends. */
export function scratchFolders() {
  const parent = mkdtempSync(join(tmpdir(), "brooklet-test-"));
  afterAll(() => rmSync(parent, { recursive: true, force: true }));
  return (files = {}) => {
    const folder = mkdtempSync(join(parent, "case-"));
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), contents);
    }
    return folder;
  };
}

const STRICT = ["--strict", "--exactOptionalPropertyTypes", "--noUncheckedIndexedAccess", "--verbatimModuleSyntax"];

/** What TypeScript says against a user's file, under strict settings that check the package's own types too. */
export async function typeCheck(cwd, file, options = ["--module", "nodenext"]) {
  const args = ["--ignoreConfig", "--noEmit", "--target", "es2022", ...STRICT, ...options, file];
  const { stdout, stderr } = await execute(join(ROOT, "node_modules/.bin/tsc"), args, { cwd });
  return stdout + stderr;
}
