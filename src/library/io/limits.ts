// How large a file may be once it is unpacked.

import { LimitError } from "brooklet";

/** Node reads no longer file at once, and some browsers make no longer buffer. */
export const MAX_FILE = 2 ** 31 - 1;

/** What a format knows of a file's length before all of it is unpacked. */
export interface Extent {
  /** The most bytes that any file of the format may have. */
  readonly most: number;
  /** The length that the header at the `start` of a file gives, if it gives one. */
  declared?(name: string, start: Uint8Array): number | undefined;
}

/** V8 makes no longer string. */
export const TEXT_EXTENT: Extent = { most: 536_870_888 };

export function checkBytes(name: string, bytes: number, maxBytes: number, most = MAX_FILE): void {
  if (bytes > most)
    throw new LimitError(`${name}: its contents take more than ${most} bytes, the most that can be read; split it`);
  if (bytes > maxBytes)
    throw new LimitError(`${name}: its contents take more than ${maxBytes} bytes; if you trust it, raise { maxBytes }`);
}
