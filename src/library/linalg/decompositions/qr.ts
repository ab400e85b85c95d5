import type { Stream } from "brooklet";
import { checkArity, checkOptions, demandOneOf } from "../../shared/checks.js";
import { checkRoom, identities, normalize, type Real, transposed, unstack, withRows, withStack } from "./operand.js";
import { triangularize } from "./reduce.js";
import { applyBlocks, type Block } from "./reflectors.js";

export interface QrOptions {
  readonly mode?: "reduced" | "complete" | "r" | "raw";
}

export interface QrResult {
  readonly Q: Real;
  readonly R: Real;
}

const MODES = ["reduced", "complete", "r", "raw"] as const;

/** LAPACK's form, transposed as NumPy gives it: the reflections' vectors below R, and their factors in `tau`. */
function rawForm(blocks: readonly Block[], r: Stream, rows: number): { h: Stream; tau: Stream } {
  const gpu = r.device;
  const [batch, k, n] = r.shape;
  const vectors = blocks.map(({ v, start }) => gpu.zeros([batch, start, v.shape[2]], r.dtype).concatenate(v, 1));
  const below = gpu.concatenate([...vectors, gpu.zeros([batch, rows, n - k], r.dtype)], 2);
  const factors = blocks.map(({ t }) => t.reshape([batch, -1]).slice(null, null, [1, t.shape[1] + 1]));
  const isBelow = gpu.arange(rows).expandDims(1).gt(gpu.arange(n));
  return { h: transposed(isBelow.where(below, withRows(r, rows))), tau: gpu.concatenate(factors, 1) };
}

/** a = Q R, where the columns of Q are orthonormal and R is an upper triangle. It waits for the GPU, to check `a`. */
export function qr(a: Stream, options?: { readonly mode?: "reduced" | "complete" } | "reduced" | "complete"): QrResult;
export function qr(a: Stream, options: { readonly mode: "r" } | "r"): Real;
export function qr(a: Stream, options: { readonly mode: "raw" } | "raw"): { readonly h: Real; readonly tau: Real };
export function qr(a: Stream, options: QrOptions | QrOptions["mode"] = {}): object {
  checkArity("qr", arguments, 2);
  const given = typeof options === "string" ? { mode: options } : options;
  const { mode = "reduced" } = checkOptions("qr", given, { mode: "string" });
  demandOneOf("qr", "mode", mode, MODES);
  return withStack("qr", a, (stack) => {
    const gpu = a.device;
    const [batch, m, n] = stack.shape;
    const k = Math.min(m, n);
    const width = mode === "complete" ? m : k;
    if (mode === "complete") checkRoom("qr", stack, m, 'the mode "reduced"');
    if (stack.size === 0) {
      const R = unstack(gpu.zeros([batch, width, n], stack.dtype), a);
      if (mode !== "raw") return mode === "r" ? R : { Q: unstack(identities(stack, m, width), a), R };
      return { h: unstack(transposed(stack), a), tau: unstack(gpu.zeros([batch, k], stack.dtype), a) };
    }
    // Scaling a column leaves Q as it is, so each gets its own scale.
    const { scaled, scale } = normalize("qr", "a", stack, [1]);
    const { blocks, r: unscaled } = triangularize(scaled);
    const r = unscaled.mul(scale);
    if (mode === "r") return unstack(r, a);
    if (mode !== "raw")
      return { Q: unstack(applyBlocks(blocks, identities(stack, m, width)), a), R: unstack(withRows(r, width), a) };
    const { h, tau } = rawForm(blocks, r, m);
    return { h: unstack(h, a), tau: unstack(tau, a) };
  });
}
