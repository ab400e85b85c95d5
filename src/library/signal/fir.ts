import { ArgumentError, type Device, formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import {
  checkArity,
  checkDevice,
  checkOptions,
  checkStreams,
  demand,
  demandOneOf,
  demandPositive,
  demandWhole,
} from "../shared/checks.js";
import type { Data } from "../shared/operands.js";
import { checkFilter, convolveRange, withTaps } from "./convolve.js";
import type { Floats } from "./transform.js";
import { type WindowName, windowOf } from "./windows.js";

export interface FirOptions {
  /** "lowpass" for one cutoff, and "bandpass" for two, by default. */
  readonly type?: "lowpass" | "highpass" | "bandpass" | "bandstop";
  /** The unit of the cutoffs. By default it is 2, so that they are shares of the Nyquist frequency. */
  readonly sampleRate?: number;
  /** "hamming" by default. */
  readonly window?: WindowName;
  readonly beta?: number;
}

const NAME = "firwin";

/**
 * Designs the taps of a linear-phase filter by the window method. For the same `type` they are SciPy's, but two cutoffs
 * pass their band by default, where SciPy's `firwin` stops it.
 */
export function firwin(
  gpu: Device,
  count: number,
  cutoff: number | readonly number[],
  options: FirOptions = {},
): Floats {
  checkArity("firwin", arguments, 4);
  checkDevice(NAME, gpu);
  const kinds = { type: "string", sampleRate: "number", window: "string", beta: "number" } as const;
  const { sampleRate = 2, window = "hamming", beta, type: given } = checkOptions(NAME, options, kinds);
  demandWhole(NAME, "count", count);
  demandPositive(NAME, "sampleRate", sampleRate);
  const cutoffs = [cutoff].flat().map((frequency) => (2 * frequency) / sampleRate);
  const isRising = cutoffs.every((edge, i) => edge > (cutoffs[i - 1] ?? 0) && edge < 1);
  const wanted = `one or two rising frequencies between 0 and ${sampleRate / 2}`;
  demand(isRising && [1, 2].includes(cutoffs.length), NAME, "cutoff", wanted, cutoff);
  const types = cutoffs.length === 1 ? ["lowpass", "highpass"] : ["bandpass", "bandstop"];
  const type = given ?? types[0];
  demandOneOf(NAME, "type", type, types);
  const passesTop = type === types[1];
  if (passesTop && count % 2 === 0)
    throw new ArgumentError(`${NAME}: a ${type} filter needs an odd count, not ${count}`);

  // The edges of the bands that pass. Each adds or takes away an ideal low-pass filter.
  const edges = [...(["lowpass", "bandstop"].includes(type) ? [0] : []), ...cutoffs, ...(passesTop ? [1] : [])];
  const lowpass = (edge: number, t: number): number => (t === 0 ? edge : Math.sin(Math.PI * edge * t) / (Math.PI * t));
  const timeOf = (i: number): number => i - (count - 1) / 2;
  const taps = windowOf(NAME, window, count, { symmetric: true, beta }).map(
    (weight, i) => weight * edges.reduce((sum, edge, k) => sum + (k % 2 ? 1 : -1) * lowpass(edge, timeOf(i)), 0),
  );
  const centre = edges[0] === 0 ? 0 : edges[1] === 1 ? 1 : (edges[0] + edges[1]) / 2;
  const gain = taps.reduce((sum, tap, i) => sum + tap * Math.cos(Math.PI * centre * timeOf(i)), 0);
  if (!(Math.abs(gain) > 1e-12))
    throw new ArgumentError(`${NAME}: a ${window} window of ${count} passes nothing; use more taps`);
  return gpu.stream(Float32Array.from(taps, (tap) => tap / gain));
}

function filterBlock(x: Stream, taps: Stream, history?: Stream): Floats {
  const name = "firFilter";
  if (history !== undefined) checkStreams(name, { x, history });
  return x.device.scope(() => {
    const [signals, weights] = checkFilter(name, x, taps);
    const n = x.shape[x.shape.length - 1];
    if (!history) return convolveRange(signals, weights, 0, n);
    const shape = x.shape.with(-1, taps.size - 1);
    if (!sameShape(history.shape, shape))
      throw new ShapeError(
        `${name}: 'history' must have the shape ${formatShape(shape)}, but has ${formatShape(history.shape)}`,
      );
    demand(history.dtype === "float32", name, "history", "float32", history.dtype);
    const joined = (history.concatenate(signals, -1) as Floats).compute();
    const result = convolveRange(joined, weights, taps.size - 1, n);
    history.write(joined.slice(shape.map(() => 0).with(-1, n)).compute());
    return result;
  });
}

/**
 * Filters each signal along the last axis, causally, and keeps its length. To filter a long signal block by block, pass
 * one `history` to each call: zeros of the shape `[…, taps.size - 1]` at first, which the call overwrites.
 */
export function firFilter(x: Data, taps: Data, options: { readonly history?: Stream } = {}): Floats {
  checkArity("firFilter", arguments, 3);
  const { history } = checkOptions("firFilter", options, { history: "any" });
  return withTaps("firFilter", x, taps, (x, taps) => filterBlock(x, taps, history));
}
