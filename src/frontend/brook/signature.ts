import type { Slot } from "../../ir/core/kernel.js";
import type { Token } from "./lexer.js";
import { fail } from "./source.js";
import type { Type, VectorType } from "./types.js";

/** A parameter as a caller sees it. */
export interface Parameter {
  readonly name: string;
  /** A vout or scatter still has slots, with the role "gather", but the kernel never reads their data. */
  readonly role: Slot["role"] | "vout" | "scatter";
  /** The type as it was written, such as `float3`. */
  readonly type: string;
  /** Its constants or streams: one, or one for each field of a struct. `path` leads from the argument to it. */
  readonly parts: readonly { readonly path: readonly string[]; readonly slot: number }[];
}

/** The streams that hold a type: one for each vector in it. */
export function streamsOf(at: Token, type: Type): { path: string[]; type: VectorType }[] {
  if (type.kind === "vector") return [{ path: [], type }];
  if (type.kind === "array") return fail(at, `'${at.text}' holds an array, which a kernel cannot take from the host`);
  return type.fields.flatMap(({ name, type: inner }) =>
    streamsOf(at, inner).map((stream) => ({ ...stream, path: [name, ...stream.path] })),
  );
}
