import { createRequire } from "node:module";
import { type Command, Option } from "commander";

export const VERSION: string = createRequire(import.meta.url)("brooklet/package.json").version;

export const INCLUDE_OPTION = new Option("-I, --include <folder>", "also look here for included files").argParser(
  (folder, earlier: string[] = []) => [...earlier, folder],
);

/** Runs a command line. A failure is one message and exit status 1. */
export async function main(program: Command): Promise<void> {
  const fail = (error: Error): void => {
    // A compile error gets no prefix, since editors look for the `file:line:column` that it starts with.
    console.error(error.name === "CompileError" ? error.message : `error: ${error.message}`);
    process.exitCode = 1;
  };
  // EPIPE is not a failure: it means that the reader stopped early, as `head` does.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
  await program.parseAsync().catch(fail);
}
