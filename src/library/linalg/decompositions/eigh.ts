import type { Stream } from "brooklet";
import { checkArity, checkOptions, demandOneOf } from "../../shared/checks.js";
import { diagonalize } from "./divide.js";
import { normalize, type Real, symmetricOf, transposed, unstack, upload, withStack } from "./operand.js";
import { tridiagonalize } from "./reduce.js";

export interface EighOptions {
  /** The triangle that is read: "L", the default, for the lower, or "U" for the upper. */
  readonly UPLO?: "L" | "U";
}

export interface EighResult {
  /** In rising order. */
  readonly eigenvalues: Real;
  /** A column for each value. */
  readonly eigenvectors: Real;
}

function solve(name: string, a: Stream, options: EighOptions | "L" | "U", hasVectors: boolean): Real[] {
  const { UPLO = "L" } = checkOptions(name, typeof options === "string" ? { UPLO: options } : options, {
    UPLO: "string",
  });
  demandOneOf(name, "UPLO", UPLO, ["L", "U"]);
  const run = (stack: Stream): Real[] => {
    const shape = stack.shape.slice(0, 2);
    if (stack.size === 0) return [upload(stack, [], shape), ...(hasVectors ? [stack] : [])].map((x) => unstack(x, a));
    const symmetric = symmetricOf(name, UPLO === "L" ? stack : transposed(stack));
    const { scaled, sizes } = normalize(name, "a", symmetric, [1, 2]);
    const { values, vectors } = diagonalize(tridiagonalize(scaled, hasVectors), false);
    const unscaled = values.flatMap((row, i) => row.map((value) => value * sizes[i]));
    return [upload(stack, unscaled, shape), ...vectors].map((x) => unstack(x, a));
  };
  return withStack(name, a, run, true);
}

/** The eigenvalues and orthonormal eigenvectors of a symmetric matrix. It waits for the GPU. */
export function eigh(a: Stream, options: EighOptions | "L" | "U" = {}): EighResult {
  checkArity("eigh", arguments, 2);
  const [eigenvalues, eigenvectors] = solve("eigh", a, options, true);
  return { eigenvalues, eigenvectors };
}

/** The eigenvalues of a symmetric matrix, in rising order. It waits for the GPU. */
export function eigvalsh(a: Stream, options: EighOptions | "L" | "U" = {}): Real {
  checkArity("eigvalsh", arguments, 2);
  return solve("eigvalsh", a, options, false)[0];
}
