import { createRequire } from "node:module";
import { type Command, Option } from "commander";

export const VERSION: string = createRequire(import.meta.url)("brooklet/package.json").version;

export const INCLUDE_OPTION = new Option("-I, --include <folder>", "also look here for included files").argParser(
  (folder, earlier: string[] = []) => [...earlier, folder],
);

/** Runs a command line. A failure is one message and exit status 1. */
export async function main(program: Command): Promise<void> {
  const fail = (error: Error): void => {
    // A compile error already starts with its place, which editors look for.
    console.error(error.name === "CompileError" ? error.message : `error: ${error.message}`);
    process.exitCode = 1;
  };
  // A reader that stops early, as `head` does, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
  await program.parseAsync().catch(fail);
}
