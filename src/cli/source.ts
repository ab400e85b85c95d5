import { createReadStream, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { LIMITS } from "../frontend/brook/limits.js";
import type { Include } from "../frontend/brook/preprocess.js";
import { attempt, reasonOf } from "../platform/files/failure.js";

/** A file with more bytes than this is over the compiler's limit on characters, in any encoding. */
const MAX_BYTES = 4 * LIMITS.sourceCharacters;

/** Brook's syntax is ASCII, so it does no harm that the other letters of an older encoding become U+FFFD. */
function decode(bytes: Buffer): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) throw new Error("it is not Brook source text");
  return text;
}

/** The text of a .br file, in UTF-8, UTF-16 with a byte-order mark, or any encoding that extends ASCII. */
export function readSource(path: string): Promise<string> {
  return attempt(`cannot read ${path}`, async () => decode(await buffer(createReadStream(path, { end: MAX_BYTES }))));
}

/** Looks for an included file beside the one that names it, then in `folders`. `found` is called with each path. */
export function includeFrom(folders: readonly string[] = [], found?: (file: string) => void): Include {
  return (written, from) => {
    const name = written.replace(/\\+/g, "/");
    try {
      for (const file of isAbsolute(name) ? [name] : [dirname(from), ...folders].map((folder) => join(folder, name))) {
        const stats = statSync(file, { throwIfNoEntry: false });
        if (!stats) continue;
        if (!stats.isFile()) throw new Error("it is not a plain file");
        found?.(file);
        if (stats.size > MAX_BYTES)
          throw new Error(`it is longer than the limit of ${LIMITS.sourceCharacters} characters`);
        return { file, text: decode(readFileSync(file)) };
      }
      return undefined;
    } catch (cause) {
      throw new Error(reasonOf(cause), { cause });
    }
  };
}
