// Reads a protein from a PDB or mmCIF file, which may be gzipped.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Progress } from "../common/demo.ts";
import { readAtoms } from "./atoms.ts";
import { type Chain, chainOf } from "./chain.ts";

const MAX_MEGABYTES = 50;

export interface Protein extends Chain {
  name: string;
}

function checkSize(bytes: number): void {
  if (bytes > MAX_MEGABYTES * 1e6) throw new Error(`it is too large: the limit is ${MAX_MEGABYTES} MB, unzipped`);
}

async function gunzip(file: File): Promise<Blob> {
  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0; ; ) {
    const { done, value } = await reader.read().catch((cause) => {
      throw new Error("its gzip data is damaged or cut short", { cause });
    });
    if (done) return new Blob(chunks);
    size += value.length;
    checkSize(size);
    chunks.push(value);
  }
}

export async function readProtein(file: File, progress: Progress = () => {}): Promise<Protein> {
  checkSize(file.size);
  progress(`Reading ${file.name}`);
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzip = first === 0x1f && second === 0x8b;
  const text = legacyHookDecode(await (isGzip ? await gunzip(file) : file).arrayBuffer());
  if (text.trim() === "") throw new Error("it is empty");
  return { name: file.name, ...chainOf(readAtoms(text)) };
}
