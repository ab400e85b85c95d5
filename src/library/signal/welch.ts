import { formatShape, type HostArray, ShapeError, type Stream } from "brooklet";
import { sort } from "brooklet/algorithms";
import {
  asFloat32,
  checkArity,
  checkOptions,
  checkStreams,
  demand,
  demandOneOf,
  demandPositive,
  demandWhole,
} from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { complex } from "./complex.js";
import { fft, rfft } from "./fft.js";
import { frequenciesOf } from "./frequencies.js";
import { rowsAlong } from "./rows.js";
import type { Floats } from "./transform.js";
import { isNamed, namedWindow, type WindowSpec, weightsOf } from "./windows.js";

export interface WelchOptions {
  /** The sampling rate, which is 1 by default. */
  readonly fs?: number;
  /** A window's name, "hann" by default, or its weights. */
  readonly window?: WindowSpec | Stream | HostArray;
  /** The samples in a segment: 256 by default, or as many as the window's weights. A shorter signal is one segment. */
  readonly nperseg?: number;
  /** The samples that neighbouring segments share: half of `nperseg` by default. */
  readonly noverlap?: number;
  /** The length that a segment is padded to with zeros. */
  readonly nfft?: number;
  /** What to take from each segment: its mean ("constant", the default), its line of best fit, or nothing. */
  readonly detrend?: "constant" | "linear" | false;
  /** True by default, which adds the power of each negative frequency to that of its positive twin. */
  readonly returnOnesided?: boolean;
  /** "density", the default, gives power for each unit of frequency. "spectrum" gives a tone's mean square at its peak. */
  readonly scaling?: "density" | "spectrum";
  /** The last by default. */
  readonly axis?: number;
  /** How the segments' spectra are combined: "mean" by default. */
  readonly average?: "mean" | "median";
}

const NAME = "welch";
const SEGMENTS = `kernel void cut(float x[][], int hop, out float r<>) {
  r = x[instance().z][hop * instance().y + instance().x];
}`;

function withoutTrend(segments: Stream, detrend: string | false): Stream {
  if (!detrend) return segments;
  const centre = (x: Stream): Stream => x.sub(x.mean(2, { keepdims: true }));
  // The mean of a large offset is rounded, and the second round removes what that leaves.
  const centred = centre(centre(segments));
  const n = segments.shape[2];
  if (detrend === "constant" || n === 1) return centred;
  const ramp = segments.device
    .arange(n)
    .astype("float32")
    .sub((n - 1) / 2);
  return centred.sub(ramp.mul(centred.mul(ramp.mul(12 / (n * (n * n - 1)))).sum(2, { keepdims: true })));
}

/** The median over the segments, scaled so that for noise it estimates the mean. */
function medianOf(powers: Stream): Stream {
  const count = powers.shape[1];
  let bias = 1;
  for (let k = 2; k < count; k += 2) bias += 1 / (k + 1) - 1 / k;
  const sorted = sort(powers, { axis: 1 });
  const middle = sorted.take((count - 1) >> 1, 1).add(sorted.take(count >> 1, 1));
  return powers
    .isnan()
    .any(1)
    .where(Number.NaN, middle.mul(0.5 / bias));
}

/** The channels of `[frames, channels]`, or a complex number's parts, would otherwise pass for very short signals. */
function checkDefaultAxis({ shape }: Stream, nperseg: number): void {
  const n = shape[shape.length - 1];
  if (n < nperseg && shape.some((size) => size > n))
    throw new ShapeError(
      `${NAME}: the last axis of ${formatShape(shape)} is shorter than a segment of ${nperseg}; give the signals' 'axis', which is 0 for [frames, channels]`,
    );
}

/** Welch's estimate of the power `Pxx` of real signals at the frequencies `f`: the average spectrum of their segments. */
export function welch(x: Stream, options: WelchOptions = {}): { f: Floats; Pxx: Floats } {
  checkArity(NAME, arguments, 2);
  checkStreams(NAME, { x });
  const numbers = { fs: "number", nperseg: "number", noverlap: "number", nfft: "number", axis: "number" } as const;
  const others = {
    window: "any",
    detrend: "any",
    returnOnesided: "boolean",
    scaling: "string",
    average: "string",
  } as const;
  demand(typeof options !== "number", NAME, "options", "an object, such as { fs }", options);
  const given = checkOptions(NAME, options, { ...numbers, ...others });
  const {
    fs = 1,
    window = "hann",
    detrend = "constant",
    returnOnesided = true,
    scaling = "density",
    average = "mean",
  } = given;
  demandPositive(NAME, "fs", fs);
  demandOneOf(NAME, "detrend", detrend, ["constant", "linear", false] as const);
  demandOneOf(NAME, "scaling", scaling, ["density", "spectrum"]);
  demandOneOf(NAME, "average", average, ["mean", "median"]);
  if (given.nperseg !== undefined) demandWhole(NAME, "nperseg", given.nperseg);
  const gpu = x.device;
  return gpu.scope(() => {
    const { rows, restore } = rowsAlong(NAME, asFloat32(NAME, "x", x), given.axis ?? -1);
    const [signals, n] = rows.shape;
    const { nperseg = 256 } = given;
    if (given.axis === undefined && isNamed(window)) checkDefaultAxis(x, nperseg);
    const weights = isNamed(window)
      ? namedWindow(NAME, window, Math.min(nperseg, n), false)
      : weightsOf(NAME, x, window);
    const size = weights.length;
    const isRight = isNamed(window) || (size <= n && size === (given.nperseg ?? size));
    demand(isRight, NAME, "window", "as long as 'nperseg', and no longer than the signal", [size]);
    const { noverlap = size >> 1, nfft = size } = given;
    demand(Number.isInteger(noverlap) && noverlap < size, NAME, "noverlap", `a whole number below ${size}`, noverlap);
    demandWhole(NAME, "nfft", nfft, size);
    const f = frequenciesOf(NAME, gpu, nfft, 1 / fs, returnOnesided);
    if (signals === 0) return { f, Pxx: restore(gpu.zeros([0, f.size])) as Floats };

    // The window carries the scale, so that a square overflows only if the result does.
    const total = weights.reduce((sum, weight) => sum + (scaling === "density" ? weight * weight : weight), 0);
    demand(total !== 0, NAME, "window", "weights whose sum is not 0", window);
    const scale = scaling === "density" ? Math.sqrt(fs * total) : total;
    const hop = Math.min(size - noverlap, n);
    const segments = kernelsOf(gpu, SEGMENTS).cut.over([signals, Math.floor((n - size) / hop) + 1, size])(rows, hop);
    const tapered = withoutTrend(segments, detrend).mul(Float32Array.from(weights, (weight) => weight / scale));
    const spectra = returnOnesided ? rfft(tapered, { n: nfft }) : fft(complex(tapered), { n: nfft });
    const powers = spectra.take(0, 3).square().add(spectra.take(1, 3).square());
    const hasTwin = (k: number): boolean => returnOnesided && k > 0 && 2 * k < nfft;
    const twins = Float32Array.from({ length: f.size }, (_, k) => (hasTwin(k) ? 2 : 1));
    return { f, Pxx: restore((average === "mean" ? powers.mean(1) : medianOf(powers.compute())).mul(twins)) as Floats };
  });
}
