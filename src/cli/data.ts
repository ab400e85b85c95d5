import type { ArrayOf, ParameterInfo, Shape } from "../index.js";

/** A parameter that is not a struct. */
export type Parameter = Required<Omit<ParameterInfo, "fields">>;

/** The contents of a stream, on the host. */
export interface Data {
  readonly values: ArrayOf;
  readonly shape: Shape;
}

/** The bytes of an output file, and what they could not hold. */
export interface Encoded {
  readonly bytes: Uint8Array;
  readonly losses: readonly string[];
}

export const showShape = (shape: Shape): string => `[${shape.join(", ")}]`;

export const sizeOf = (shape: Shape): number => shape.reduce((count, size) => count * size, 1);

/** A stream's shape from that of its elements. */
export const withVectorAxis = (shape: Shape, { width }: Parameter): Shape => (width > 1 ? [...shape, width] : shape);

export const withoutVectorAxis = (shape: Shape, { width }: Parameter): Shape =>
  width > 1 ? shape.slice(0, -1) : shape;

export const isOutput = ({ role }: ParameterInfo): boolean => role === "output" || role === "vout";

/** A parameter as it is declared. */
export function declaration({ name, role, type, rank }: ParameterInfo): string {
  const brackets = role === "constant" ? "" : role === "gather" ? "[]".repeat(rank) : "<>";
  return `${role === "output" ? "out " : role === "vout" ? "vout " : ""}${type} ${name}${brackets}`;
}
