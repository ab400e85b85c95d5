import { readFileSync } from "node:fs";
import type { TlsOptions } from "brooklet/cluster";

/** The paths of PEM files. */
export interface TlsFlags {
  readonly tlsCa?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

/** The path is not quoted, in case a key itself was given in its place. */
function read(option: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new Error(`cannot read the file of ${option} (${(error as NodeJS.ErrnoException).code})`);
  }
}

export function tlsOf({ tlsCa, tlsCert, tlsKey }: TlsFlags): TlsOptions | undefined {
  if ((tlsCa ?? tlsCert ?? tlsKey) === undefined) return undefined;
  return { ca: read("--tls-ca", tlsCa), cert: read("--tls-cert", tlsCert), key: read("--tls-key", tlsKey) };
}
