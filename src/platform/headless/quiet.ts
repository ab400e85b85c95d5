import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

/** The C library's calls of these names. */
export interface Descriptors {
  dup(from: number): number;
  dup2(from: number, to: number): number;
}

const STDERR = 2;

/** Runs `work` with standard error shut, for native code that writes there and cannot be told not to. */
export function quietly<T>({ dup, dup2 }: Descriptors, work: () => T): T {
  const sink = openSync(devNull, "w");
  const saved = dup(STDERR);
  if (saved >= 0) dup2(sink, STDERR);
  closeSync(sink);
  if (saved < 0) return work();
  try {
    return work();
  } finally {
    dup2(saved, STDERR);
    closeSync(saved);
  }
}
