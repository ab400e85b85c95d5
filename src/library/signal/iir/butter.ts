// Designs Butterworth filters on the host, in float64.

import { ArgumentError } from "brooklet";
import { checkArity, checkOptions, demand, demandOneOf, demandPositive } from "../../shared/checks.js";
import { type Complex, pairRoots, times } from "./roots.js";

const BTYPES = ["lowpass", "highpass", "bandpass", "bandstop", "low", "high", "band", "stop"] as const;
const MAX_ORDER = 64;

export interface ButterOptions {
  /** "lowpass" by default. A "bandpass" or "bandstop" filter takes two frequencies. */
  readonly btype?: (typeof BTYPES)[number];
  /** The sampling rate, in the unit of the frequencies. By default it is 2, so that 1 is the Nyquist frequency. */
  readonly fs?: number;
  /** "sos" gives the sections that `sosfilt` takes. "ba", the default, gives one numerator and denominator. */
  readonly output?: "ba" | "sos";
}

/** The two roots of s² − 2 m s + product. The smaller comes from the larger, since a difference would cancel. */
function quadraticRoots(m: Complex, product: number): Complex[] {
  const [re, im] = times(m, m);
  const [size, angle] = [Math.sqrt(Math.hypot(re - product, im)), Math.atan2(im, re - product) / 2];
  const root = [size * Math.cos(angle), size * Math.sin(angle)];
  const sign = root[0] * m[0] + root[1] * m[1] < 0 ? -1 : 1;
  const [x, y] = [m[0] + sign * root[0], m[1] + sign * root[1]];
  const scale = product / (x * x + y * y);
  return [
    [x, y],
    [scale * x, -scale * y],
  ];
}

/** The analogue filter's poles. A prototype's lie evenly on the left half of the unit circle. */
function analoguePoles(order: number, [low, high]: number[]): Complex[] {
  return Array.from({ length: order }, (_, k) => (Math.PI * (2 * k + 1 - order)) / (2 * order)).flatMap((angle) => {
    const radius = high === undefined ? low : (high - low) / 2;
    const pole: Complex = [-radius * Math.cos(angle), radius * Math.sin(angle)];
    return high === undefined ? [pole] : quadraticRoots(pole, low * high);
  });
}

/** The bilinear transform, (1 + s) / (1 − s), which takes an analogue root to a digital one. */
function bilinear([x, y]: Complex): Complex {
  const size = (1 - x) ** 2 + y * y;
  return [(1 - x * x - y * y) / size, (2 * y) / size];
}

function design(order: number, edges: number[], type: string): number[][] {
  const poles = analoguePoles(order, edges);
  const [low, high] = edges;
  const repeated = (...zeros: Complex[]): Complex[] => Array<Complex[]>(order).fill(zeros).flat();
  const notch = (): Complex[] => [1, -1].map((sign) => bilinear([0, sign * Math.sqrt(low * high)]));
  // Each gain is the analogue numerator at s = 1, for one pole of the prototype.
  const [zeros, gain] =
    type === "lowpass"
      ? [repeated([-1, 0]), low]
      : type === "highpass"
        ? [repeated([1, 0]), 1]
        : type === "bandpass"
          ? [repeated([1, 0], [-1, 0]), high - low]
          : [repeated(...notch()), 1 + low * high];
  const share = gain ** (order / poles.length);
  const total = poles.reduce((product, [x, y]) => (product * share) / Math.hypot(1 - x, y), 1);
  const sections = pairRoots(zeros, poles.map(bilinear));
  if (!(total > 1e-300) || sections.some(([, , , , a1, a2]) => !(a2 < 1 && Math.abs(a1) < 1 + a2)))
    throw new ArgumentError("butter: float64 cannot hold this filter; lower the order, or widen the band");
  return sections.with(
    0,
    sections[0].map((number, i) => (i < 3 ? number * total : number)),
  );
}

/** The product of the sections' polynomials that start in column `first`. */
function expand(sections: number[][], first: number, degree: number): number[] {
  let product: number[] = Array(degree + 1).fill(0);
  product[0] = 1;
  for (const row of sections)
    product = product.map((_, i, p) => [0, 1, 2].reduce((sum, k) => sum + row[first + k] * (p[i - k] ?? 0), 0));
  return product;
}

/**
 * Designs a digital Butterworth filter, whose gain falls to 1 / √2 at each `cutoff`. With `output: "sos"` it gives
 * SciPy's second-order sections, as rows of `[b0, b1, b2, 1, a1, a2]`.
 */
export function butter(
  order: number,
  cutoff: number | ArrayLike<number>,
  options: ButterOptions & { readonly output: "sos" },
): number[][];
export function butter(
  order: number,
  cutoff: number | ArrayLike<number>,
  options?: ButterOptions & { readonly output?: "ba" },
): { b: number[]; a: number[] };
export function butter(
  order: number,
  cutoff: number | ArrayLike<number>,
  options: ButterOptions = {},
): number[][] | { b: number[]; a: number[] } {
  checkArity("butter", arguments, 3);
  demand(typeof options !== "string", "butter", "options", "an object, such as { btype }", options);
  const kinds = { btype: "string", fs: "number", output: "string" } as const;
  const { btype = "lowpass", fs = 2, output = "ba" } = checkOptions("butter", options, kinds);
  const isOrder = Number.isInteger(order) && order >= 1 && order <= MAX_ORDER;
  demand(isOrder, "butter", "order", `a whole number from 1 to ${MAX_ORDER}`, order);
  demandOneOf("butter", "btype", btype, BTYPES);
  demandOneOf("butter", "output", output, ["ba", "sos"]);
  demandPositive("butter", "fs", fs);
  const type = BTYPES[BTYPES.indexOf(btype) % 4];
  const count = type.startsWith("band") ? 2 : 1;
  const given = typeof cutoff === "number" ? [cutoff] : cutoff?.length === count ? Array.from(cutoff) : [];
  const isRising = given.every((edge, i) => typeof edge === "number" && edge > (given[i - 1] ?? 0) && edge < fs / 2);
  const wanted = `${count === 1 ? "one frequency" : "two rising frequencies"} between 0 and ${fs / 2}, which is half of 'fs', for the btype "${type}"`;
  demand(isRising && given.length === count, "butter", "cutoff", wanted, cutoff);
  const warped = given.map((edge) => Math.tan((Math.PI * edge) / fs));
  const sections = design(order, warped, type);
  if (output === "sos") return sections;
  return { b: expand(sections, 0, count * order), a: expand(sections, 3, count * order) };
}
