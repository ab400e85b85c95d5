// NumPy's .npz format: a zip archive of .npy files.

import { ArgumentError } from "brooklet";
import { FormatError } from "../../shared/errors.js";
import { latin1 } from "../binary.js";
import type { Opened } from "../files.js";
import { checkBytes, type Extent, MAX_FILE } from "../limits.js";
import { npyLength } from "./npy.js";

/** A page fetches the zip library only when it meets an archive. */
const zipLibrary = () => import("@zip.js/zip.js/lib/zip-core-custom.js");

export const isZip = (bytes: Uint8Array): boolean => latin1(bytes, 0, 2) === "PK";

/** For either of NumPy's formats. An archive gives its sizes only at its end. */
export const NUMPY_EXTENT: Extent = {
  most: MAX_FILE,
  declared: (name, start) => (isZip(start) ? undefined : npyLength(name, start)),
};

/** The .npy file of each array that `choose` picks from the archive's names. */
export async function unzipArrays(
  { name, bytes, maxBytes }: Opened,
  choose: (names: string[]) => readonly string[],
): Promise<[name: string, npy: Uint8Array][]> {
  const { ZipReader, Uint8ArrayReader, Uint8ArrayWriter } = await zipLibrary();
  const damaged = (cause: Error): never => {
    throw new FormatError(`${name}: the archive is cut short or damaged (${cause.message})`, { cause });
  };
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false, checkCrc32: true });
  const files = (await reader.getEntries().catch(damaged)).filter((entry) => !entry.directory);
  // macOS adds a folder of notes to an archive that it packs.
  const arrays = files.filter(({ filename }) => /^(?!__MACOSX\/).*\.npy$/is.test(filename));
  if (arrays.length === 0 && files.length > 0) throw new FormatError(`${name}: the archive holds no .npy file`);
  const entries = new Map(arrays.map((entry) => [entry.filename.slice(0, -4), entry]));
  const chosen = [...new Set(choose([...entries.keys()]))].map((key) => {
    const entry = entries.get(key);
    if (entry) return [key, entry] as const;
    throw new ArgumentError(`${name}: it has no array '${key}'; it has ${[...entries.keys()].slice(0, 20).join(", ")}`);
  });
  // The library stops an entry that grows past the size that it declares, so these sizes can be trusted.
  const sizes = chosen.map(([, entry]) => entry.uncompressedSize);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  for (const size of sizes) checkBytes(name, size, maxBytes);
  checkBytes(name, total, maxBytes, Infinity);
  const found: [string, Uint8Array][] = [];
  for (const [key, entry] of chosen) found.push([key, await entry.getData(new Uint8ArrayWriter()).catch(damaged)]);
  return found;
}

export async function zipArrays(
  arrays: readonly (readonly [name: string, npy: Uint8Array])[],
  isCompressed: boolean,
): Promise<Uint8Array<ArrayBuffer>> {
  const { ZipWriter, Uint8ArrayReader, Uint8ArrayWriter } = await zipLibrary();
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    useWebWorkers: false,
    level: isCompressed ? undefined : 0,
    // With NumPy's fixed date, the same arrays give the same bytes.
    lastModDate: new Date(1980, 0, 1),
    extendedTimestamp: false,
  });
  for (const [key, npy] of arrays) await writer.add(`${key}.npy`, new Uint8ArrayReader(npy));
  return writer.close();
}
