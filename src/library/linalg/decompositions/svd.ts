import type { Stream } from "brooklet";
import { checkArity, checkOptions } from "../../shared/checks.js";
import { matmul } from "../matmul.js";
import { diagonalize } from "./divide.js";
import {
  checkRoom,
  identities,
  normalize,
  type Real,
  symmetricOf,
  transposed,
  unstack,
  upload,
  withStack,
} from "./operand.js";
import { bidiagonalize, triangularize } from "./reduce.js";
import { applyBlocks } from "./reflectors.js";

export interface SvdOptions {
  /** Whether `U` and `Vh` are square, as they are by default. Otherwise they have a vector for each singular value. */
  readonly fullMatrices?: boolean;
  /** With `false`, the result is `S` alone. */
  readonly computeUv?: boolean;
  /** Takes the matrix to be symmetric, and reads only its lower triangle. */
  readonly hermitian?: boolean;
}

export interface SvdResult {
  readonly U: Real;
  /** In falling order. */
  readonly S: Real;
  readonly Vh: Real;
}

/** The singular values of each matrix of a stack, on the host, and the stacks U and V if they are asked for. */
export interface Triplets {
  readonly values: number[][];
  readonly vectors: Stream[];
}

export function singularTriplets(name: string, stack: Stream, wanted: "values" | "reduced" | "full"): Triplets {
  const [batch, m, n] = stack.shape;
  if (m < n) {
    const { values, vectors } = singularTriplets(name, transposed(stack), wanted);
    return { values, vectors: vectors.toReversed() };
  }
  const width = wanted === "full" ? m : n;
  if (stack.size === 0)
    return {
      values: Array.from({ length: batch }, () => []),
      vectors: [identities(stack, m, width), identities(stack, n, n)],
    };
  const { scaled, sizes } = normalize(name, "a", stack, [1, 2]);
  // A tall matrix has the singular values of its R, which is square.
  const tall = m > n ? triangularize(scaled) : undefined;
  const { values, vectors } = diagonalize(bidiagonalize(tall?.r ?? scaled, wanted !== "values"), true);
  if (tall && wanted !== "values") {
    const top = vectors[0].concatenate(stack.device.zeros([batch, n, width - n], stack.dtype), 2);
    vectors[0] = applyBlocks(tall.blocks, top.concatenate(identities(stack, m, width).slice([0, n]), 1));
  }
  return { values: values.map((row, i) => row.map((value) => value * sizes[i])), vectors };
}

/** How many of the falling singular values are above a share of the first. */
export const rankOf = (values: readonly number[], share: number): number =>
  values.filter((value) => value > share * values[0]).length;

/** The pseudo-inverse that keeps the singular values above a share of the first. */
export function invert({ values, vectors: [u, v] }: Triplets, share: number): Stream {
  const inverses = values.flatMap((row) => row.map((value) => (value > share * row[0] ? 1 / value : 0)));
  return matmul(v.mul(upload(v, inverses, [v.shape[0], 1, v.shape[2]])), u, { transposeB: true });
}

/** The singular value decomposition, a = U diag(S) Vh. It waits for the GPU. */
export function svd(a: Stream, options: SvdOptions & { readonly computeUv: false }): Real;
export function svd(a: Stream, options?: SvdOptions & { readonly computeUv?: true }): SvdResult;
export function svd(a: Stream, options?: SvdOptions): SvdResult | Real;
export function svd(a: Stream, options: SvdOptions = {}): SvdResult | Real {
  checkArity("svd", arguments, 2);
  const kinds = { fullMatrices: "boolean", computeUv: "boolean", hermitian: "boolean" } as const;
  const { fullMatrices = true, computeUv = true, hermitian } = checkOptions("svd", options, kinds);
  return withStack("svd", a, (stack) => {
    const [batch, m, n] = stack.shape;
    if (computeUv && fullMatrices) checkRoom("svd", stack, Math.max(m, n), "{ fullMatrices: false }");
    const wanted = computeUv ? (fullMatrices ? "full" : "reduced") : "values";
    const { values, vectors } = singularTriplets("svd", hermitian ? symmetricOf("svd", stack) : stack, wanted);
    const S = unstack(upload(stack, values.flat(), [batch, Math.min(m, n)]), a);
    return computeUv ? { U: unstack(vectors[0], a), S, Vh: unstack(transposed(vectors[1]), a) } : S;
  });
}
