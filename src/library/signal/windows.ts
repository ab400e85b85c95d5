import type { Device, Stream } from "brooklet";
import { checkArity, checkDevice, checkOptions, demand, demandOneOf, demandWhole } from "../shared/checks.js";
import { type Data, withStreams } from "../shared/operands.js";
import type { Floats } from "./transform.js";

function besselI0(x: number): number {
  let sum = 1;
  for (let k = 1, term = 1; term > 1e-17 * sum; k++) {
    term *= (x / (2 * k)) ** 2;
    sum += term;
  }
  return sum;
}

const cosines =
  (...weights: number[]) =>
  (u: number): number =>
    weights.reduce((sum, weight, k) => sum + weight * Math.cos(Math.PI * k * u), 0);

/** Each window as a function of the position across it, from −1 to 1. */
const SHAPES = {
  boxcar: (): number => 1,
  bartlett: (u: number): number => 1 - Math.abs(u),
  hann: cosines(0.5, 0.5),
  hamming: cosines(0.54, 0.46),
  blackman: cosines(0.42, 0.5, 0.08),
  blackmanharris: cosines(0.35875, 0.48829, 0.14128, 0.01168),
  kaiser: (u: number, beta: number): number => besselI0(beta * Math.sqrt(1 - u * u)) / besselI0(beta),
};

export type WindowName = keyof typeof SHAPES;

export interface WindowOptions {
  /**
   * False by default, which gives the periodic window for spectra: a symmetric one of n + 1 points, without its last.
   */
  readonly symmetric?: boolean;
  /** For "kaiser": 8.6 by default. More gives lower side lobes and a wider main one. */
  readonly beta?: number;
}

export function windowOf(
  name: string,
  window: unknown,
  n: number,
  { symmetric, beta = 8.6 }: WindowOptions,
): Float64Array {
  demandOneOf(name, "window", window, Object.keys(SHAPES) as WindowName[]);
  demand(beta >= 0 && beta <= 700, name, "beta", "from 0 to 700", beta);
  return new Float64Array(n).map((_, i) => (n === 1 ? 1 : SHAPES[window]((2 * i) / (symmetric ? n - 1 : n) - 1, beta)));
}

/** A window's name, or "kaiser" with its beta. */
export type WindowSpec = WindowName | readonly ["kaiser", number];

export const isNamed = (window: unknown): window is WindowSpec =>
  typeof window === "string" || (Array.isArray(window) && typeof window[0] === "string");

export function namedWindow(name: string, window: WindowSpec, n: number, symmetric: boolean): Float64Array {
  if (typeof window === "string") return windowOf(name, window, n, { symmetric });
  const isKaiser = window.length === 2 && window[0] === "kaiser" && typeof window[1] === "number";
  demand(isKaiser, name, "window", 'a name, ["kaiser", beta] or a list of numbers', window);
  return windowOf(name, "kaiser", n, { symmetric, beta: window[1] });
}

/** The numbers of a window that was given beside `x`, on the host. A stream is read back. */
export function weightsOf(name: string, x: Stream, window: Data): Float64Array {
  const isList = (Array.isArray(window) && typeof window[0] === "number") || ArrayBuffer.isView(window);
  function read({ window }: { window: Stream }): ArrayLike<number> {
    demand(window.shape.length === 1, name, "window", "of one axis", window.shape);
    return window.readSync();
  }
  const weights = Float64Array.from(isList ? (window as ArrayLike<number>) : withStreams(name, { x, window }, read));
  demand(weights.length > 0 && weights.every(Number.isFinite), name, "window", "one or more finite numbers", window);
  return weights;
}

/** A window of `n` points, as SciPy's `get_window` gives it. */
export function getWindow(gpu: Device, window: WindowName, n: number, options: WindowOptions = {}): Floats {
  checkArity("getWindow", arguments, 4);
  checkDevice("getWindow", gpu);
  demandWhole("getWindow", "n", n);
  const given = checkOptions("getWindow", options, { symmetric: "boolean", beta: "number" });
  return gpu.stream(Float32Array.from(windowOf("getWindow", window, n, given)));
}
