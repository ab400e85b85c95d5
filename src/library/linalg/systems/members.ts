// The matrices of a batch are its members. Inside the library, a batch has one axis, and a lone matrix has none.

import { ArgumentError, type DType, formatShape, type Shape, ShapeError, type Stream, sizeOf } from "brooklet";

export type Real = "float32" | "float64";

/** The dtype in which matrices of these dtypes are factored. */
export type RealOf<D extends DType> = D extends "float64" ? "float64" : "float32";

export const realOf = (...streams: Stream[]): Real =>
  streams.some(({ dtype }) => dtype === "float64") ? "float64" : "float32";

/** Checks that `a` is a square matrix or a batch of them, and gives the side. */
export function sideOf(name: string, { shape }: Stream): number {
  const [rows, columns] = shape.slice(-2);
  if (shape.length >= 2 && rows === columns) return rows;
  throw new ShapeError(
    `${name}: 'a' must be a square matrix or a batch of them, but its shape is ${formatShape(shape)}`,
  );
}

/** Joins the axes before the last two into one, which is left out if there is one member. */
export function flatBatch(x: Stream): Stream {
  const count = sizeOf(x.shape.slice(0, -2));
  return x.reshape([...(count === 1 ? [] : [count]), ...x.shape.slice(-2)]);
}

/** The row-major `index` in `shape`, as one index for each axis. */
const unravel = (index: number, shape: Shape): number[] =>
  shape.map((size, axis) => Math.floor(index / sizeOf(shape.slice(axis + 1))) % size);

/** Says where a member is in the caller's `a`, for a message. It is empty for a lone matrix. */
export type Locator = (member: number) => string;

/** `own` is the batch of the caller's `a`, and `batch` is what that was broadcast to. */
export const locatorOf =
  (own: Shape, batch = own): Locator =>
  (member) => {
    if (own.length === 0) return "";
    const place = unravel(member, batch).slice(-own.length);
    return ` at ${formatShape(place.map((index, axis) => index % own[axis]))} of the batch`;
  };

/** The first member in which `mask` is set anywhere, or -1. It waits for the GPU. */
export const firstMember = (mask: Stream): number => mask.any([-2, -1]).readSync().indexOf(1);

/** Throws if a member holds NaN or an infinity. It waits for the GPU. */
export function requireFiniteMembers(name: string, a: Stream, locate: Locator): void {
  const member = firstMember(a.isfinite().not());
  if (member >= 0) throw new ArgumentError(`${name}: 'a' holds NaN or an infinity${locate(member)}`);
}

/** The members whose numbers, of which there is one for each, pass a test. */
export function membersWhere(numbers: ArrayLike<number>, test: (value: number) => boolean): number[] {
  const members: number[] = [];
  for (let i = 0; i < numbers.length; i++) if (test(numbers[i])) members.push(i);
  return members;
}

/** A smaller batch of these members. A lone matrix stays as it is. */
export const takeMembers = (a: Stream, members: number[]): Stream =>
  a.shape.length > 2 ? a.take(Int32Array.from(members), 0).compute() : a;
