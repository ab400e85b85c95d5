// Reads a protein from a PDB or mmCIF file, which may be gzipped.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Progress } from "../common/demo.ts";
import { unzippedBytes } from "../common/gzip.ts";
import { readAtoms } from "./atoms.ts";
import { type Chain, chainOf } from "./chain.ts";

const MAX_MEGABYTES = 50;

export interface Protein extends Chain {
  name: string;
}

export async function readProtein(file: File, progress: Progress = () => {}): Promise<Protein> {
  progress(`Reading ${file.name}`);
  const text = legacyHookDecode(await unzippedBytes(file, MAX_MEGABYTES));
  if (text.trim() === "") throw new Error("it is empty");
  return { name: file.name, ...chainOf(readAtoms(text)) };
}
