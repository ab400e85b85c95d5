import type { ArrayOf, DType, ParameterInfo, Shape } from "brooklet";
import type { SampleDepth } from "../../platform/files/pixels.js";

/** A parameter that is not a struct. */
export type PlainParameter = Required<Omit<ParameterInfo, "fields">>;

/** What a WAV output takes over from a WAV input. */
export interface Sound {
  readonly rate: number;
  readonly dtype?: DType;
}

/** The contents of a stream, on the host. */
export interface Data {
  readonly values: ArrayOf;
  readonly shape: Shape;
  /** The depth of the file that it came from, or of the image that it is to become. */
  readonly depth?: SampleDepth;
  readonly sound?: Sound;
}

/** Appends the last axis that a vector type needs: a float3 over `[4, 5]` has the shape `[4, 5, 3]`. */
export const withVectorAxis = (shape: Shape, { width }: PlainParameter): Shape =>
  width > 1 ? [...shape, width] : shape;

export const withoutVectorAxis = (shape: Shape, { width }: PlainParameter): Shape =>
  width > 1 ? shape.slice(0, -1) : shape;

export const isOutput = ({ role }: ParameterInfo): boolean => role === "output" || role === "vout";

/** A parameter's declaration in Brook syntax, for messages. */
export function declaration({ name, role, type, rank }: ParameterInfo): string {
  const brackets = role === "constant" ? "" : role === "gather" ? "[]".repeat(rank) : "<>";
  return `${role === "output" ? "out " : role === "vout" ? "vout " : ""}${type} ${name}${brackets}`;
}
