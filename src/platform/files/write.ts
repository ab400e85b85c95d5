// Writes several files so that a failure changes none of them.

import { randomUUID } from "node:crypto";
import { accessSync, chmodSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, reasonOf } from "./failure.js";

/** The bytes of an output file, and what they could not hold. */
export interface Encoded {
  readonly bytes: Uint8Array;
  readonly losses: readonly string[];
}

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

/** Where a path leads once links are followed. The file need not exist. */
function follow(path: string): string {
  return statOf(path) ? realpathSync.native(path) : join(realpathSync.native(dirname(path)), basename(path));
}

function checkTarget(path: string, taken: ReadonlyMap<string, string>): string {
  if (!statOf(dirname(path))) throw new Error(`the folder ${dirname(path)} does not exist`);
  const existing = statOf(path);
  if (existing && !existing.isFile())
    throw new Error(`it is ${existing.isDirectory() ? "a folder" : "not a plain file"}`);
  const target = follow(path);
  if (taken.has(target)) throw new Error(`it is also ${taken.get(target)}; choose another name`);
  accessSync(dirname(target), constants.W_OK);
  if (existing) accessSync(target, constants.W_OK);
  return target;
}

/** Throws unless each output can be written, and is neither an input nor another output. */
export async function checkTargets(outputs: readonly string[], inputs: readonly string[]): Promise<void> {
  // A pipe has no path to follow.
  const taken = new Map(inputs.filter((path) => statOf(path)?.isFile()).map((path) => [follow(path), "an input"]));
  for (const path of outputs)
    taken.set(await attempt(`cannot write ${path}`, () => checkTarget(path, taken)), "another output");
}

/** Writes every file in full under a temporary name before any takes its place. */
export function writeAll(files: readonly { readonly path: string; readonly bytes: Uint8Array }[]): void {
  const staged: { path: string; temporary: string; target: string }[] = [];
  let current = "";
  // While it has a listener, a signal cannot stop the process between these synchronous steps.
  const ignore = (): void => {};
  process.on("SIGINT", ignore).on("SIGTERM", ignore);
  try {
    for (const { path, bytes } of files) {
      current = path;
      const target = follow(path);
      const temporary = join(dirname(target), `.brooklet-${randomUUID()}`);
      staged.push({ path, temporary, target });
      writeFileSync(temporary, bytes, { flag: "wx", flush: true });
      const existing = statOf(target);
      if (existing) chmodSync(temporary, existing.mode);
    }
    for (const { path, temporary, target } of staged) {
      current = path;
      renameSync(temporary, target);
    }
  } catch (cause) {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    throw new Error(`cannot write ${current}: ${reasonOf(cause)}`, { cause });
  } finally {
    process.off("SIGINT", ignore).off("SIGTERM", ignore);
  }
}
