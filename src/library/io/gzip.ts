import { LimitError } from "brooklet";
import { FormatError } from "../shared/errors.js";
import { concatenate } from "./binary.js";

/** A browser unpacks all that it is handed at once, and a piece can grow a thousandfold. */
const PIECE = 2 ** 14;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

export const tooLarge = (name: string, maxBytes: number): LimitError =>
  new LimitError(`${name}: it would unpack to more than ${maxBytes} bytes; if you trust it, raise { maxBytes }`);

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

/** The bytes are counted as they come, since the size that a file declares may be false. */
export async function gunzip(name: string, bytes: Uint8Array, maxBytes: number): Promise<Uint8Array> {
  const reader = piecesOf(bytes).pipeThrough(new DecompressionStream("gzip")).getReader();
  const parts: Uint8Array[] = [];
  for (let length = 0; length <= maxBytes; ) {
    const { value } = await reader.read().catch((cause: Error) => {
      const reason = (cause.cause as Error | undefined)?.message ?? cause.message;
      throw new FormatError(`${name}: its gzip data is cut short or damaged (${reason})`, { cause });
    });
    if (!value) return concatenate(parts);
    parts.push(value);
    length += value.length;
  }
  await reader.cancel().catch(() => {});
  throw tooLarge(name, maxBytes);
}

export async function gzip(bytes: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array(await new Response(piecesOf(bytes).pipeThrough(new CompressionStream("gzip"))).arrayBuffer());
}
