import { FormatError } from "../shared/errors.js";
import { concatenate } from "./binary.js";
import { checkBytes, type Extent } from "./limits.js";

/** A browser unpacks all that it is handed at once, and a piece can grow a thousandfold. */
const PIECE = 2 ** 14;
/** A file's header lies within this many bytes. */
const START = 2 ** 17;
/** Room for what some programs add after the length that a header gives, such as a recording's tags. */
const APPENDIX = 2 ** 24;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function piecesOf(bytes: Uint8Array): ReadableStream<BufferSource> {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at >= bytes.length) return controller.close();
      controller.enqueue(new Uint8Array(bytes.subarray(at, at + PIECE)));
      at += PIECE;
    },
  });
}

/**
 * Gzip's own note of the length comes last, and wraps around at 4 GB. So the header of the file inside is what refuses
 * a large one at once. The bytes are counted too, since that header may be false.
 */
export async function gunzip(name: string, bytes: Uint8Array, extent: Extent, maxBytes: number): Promise<Uint8Array> {
  const reader = piecesOf(bytes).pipeThrough(new DecompressionStream("gzip")).getReader();
  const damaged = (cause: Error): never => {
    const reason = (cause.cause as Error | undefined)?.message ?? cause.message;
    throw new FormatError(`${name}: its gzip data is cut short or damaged (${reason})`, { cause });
  };
  const parts: Uint8Array[] = [];
  let length = 0;
  let declared: number | undefined;
  try {
    for (;;) {
      const { value } = await reader.read().catch(damaged);
      if (!value) return concatenate(parts);
      parts.push(value);
      if (length < START && length + value.length >= START) declared = extent.declared?.(name, concatenate(parts));
      length += value.length;
      checkBytes(name, Math.max(length, declared ?? 0), maxBytes, extent.most);
      if (declared !== undefined && length > declared + APPENDIX)
        throw new FormatError(`${name}: it unpacks to far more than the ${declared} bytes that its header gives`);
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}

export async function gzip(bytes: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await new Response(piecesOf(bytes).pipeThrough(new CompressionStream("gzip"))).arrayBuffer());
}
