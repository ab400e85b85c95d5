import { getSystemErrorMap } from "node:util";

/** The cause of a failure in one line, without the call and the path that Node adds to a system error. */
export function reasonOf(error: unknown): string {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (code === "EISDIR") return "it is a folder";
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message.split("\n")[0].trim();
}

/** Runs `work`. A failure becomes "`what`: its cause". */
export async function attempt<T>(what: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${what}: ${reasonOf(cause)}`, { cause });
  }
}
