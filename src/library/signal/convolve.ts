import { formatShape, ShapeError, type Stream } from "brooklet";
import { asFloat32, checkOptions, checkStreams, demandOneOf } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { irfft, rfft } from "./fft.js";
import { type Floats, fastLength, multiply } from "./transform.js";

export interface ConvolveOptions {
  /** "full", the default, has every overlap; "same" is as long as `x`, and centred; "valid" has only whole overlaps. */
  readonly mode?: "full" | "same" | "valid";
  /** By default, whichever is the quicker at these sizes. */
  readonly method?: "auto" | "direct" | "fft";
}

/** Up to this many taps, or results, summing products is quicker than three transforms. */
const MAX_DIRECT = 128;
/** The most taps in one pass, so that the compiler can prove its loop is within the drivers' limits. */
const PASS_TAPS = 8192;

/**
 * Adds `x[i + j] × taps[j]` over one pass's taps to `sofar`, eight at a time. Terms past the end of either are skipped.
 */
const SLIDE = `kernel void slide(float x[][], float taps[], int start, int first, float sofar<>, out float r<>) {
  int count = shapeof(taps).x;
  for (int i = 0; i < 1024 && first + 8 * i < count; i++)
    for (int n = 0; n < 8; n++) {
      int j = first + 8 * i + n, at = instance().x + start + j;
      r += j < count && at >= 0 && at < shapeof(x).x ? x[instance().y][at] * taps[j] : 0;
    }
  r += sofar;
}`;

function direct(x: Stream, taps: Stream, start: number, length: number): Floats {
  const gpu = x.device;
  const reversed = taps.flip().compute();
  const sum = gpu.zeros([x.shape[0], length]);
  const { slide } = kernelsOf(gpu, SLIDE);
  for (let first = 0; first < taps.size; first += PASS_TAPS) slide(x, reversed, start + 1 - taps.size, first, sum, sum);
  return sum;
}

function convolveByFft(x: Stream, taps: Stream, start: number, length: number): Floats {
  // The FFT's convolution is circular. It may wrap onto the results before `start`, since those are discarded.
  const n = fastLength(Math.max(x.shape[1] + taps.size - 1 - start, start + length));
  const whole = irfft(multiply(rfft(x, { n }), rfft(taps.expandDims(0), { n })), { n });
  return whole.slice([0, start], [null, start + length]).compute();
}

/** The results from `start` on, of the full convolution of each signal in `x` with `taps`. */
export function convolveRange(x: Floats, taps: Floats, start: number, length: number, method = "auto"): Floats {
  const n = x.shape[x.shape.length - 1];
  const shape = x.shape.with(-1, length);
  if (x.size === 0) return x.device.zeros(shape);
  const isDirect = method === "auto" ? Math.min(taps.size, n) <= MAX_DIRECT : method === "direct";
  const rows = x.reshape([-1, n]);
  // Convolution commutes, so the loop may run over the shorter of the two.
  if (isDirect && x.size === n && n < taps.size)
    return direct(taps.expandDims(0), x.flatten(), start, length).reshape(shape);
  return (isDirect ? direct : convolveByFft)(rows, taps, start, length).reshape(shape);
}

/** Checks signals along the last axis, and one row of taps. */
export function checkFilter(name: string, x: Stream, taps: Stream): [Floats, Floats] {
  if (taps.shape.length !== 1 || taps.size === 0)
    throw new ShapeError(
      `${name}: 'taps' must have one axis, and not be empty, but its shape is ${formatShape(taps.shape)}`,
    );
  if (!x.shape.at(-1))
    throw new ShapeError(`${name}: 'x' has the shape ${formatShape(x.shape)}, so no samples on its last axis`);
  return [asFloat32(name, "x", x), asFloat32(name, "taps", taps)];
}

function filter(name: string, x: Stream, taps: Stream, options: ConvolveOptions): Floats {
  checkStreams(name, { x, taps });
  const { mode = "full", method = "auto" } = checkOptions(name, options, { mode: "string", method: "string" });
  demandOneOf(name, "mode", mode, ["full", "same", "valid"] as const);
  demandOneOf(name, "method", method, ["auto", "direct", "fft"]);
  return x.device.scope(() => {
    const [signals, weights] = checkFilter(name, x, taps);
    const [n, m] = [x.shape[x.shape.length - 1], taps.size];
    const parts = { full: [0, n + m - 1], same: [(m - 1) >> 1, n], valid: [Math.min(n, m) - 1, Math.abs(n - m) + 1] };
    const [start, length] = parts[mode];
    return convolveRange(signals, name === "correlate" ? weights.flip() : weights, start, length, method);
  });
}

/** Convolves each real signal along the last axis of `x` with `taps`, as SciPy does. */
export const convolve = (x: Stream, taps: Stream, options: ConvolveOptions = {}): Floats =>
  filter("convolve", x, taps, options);

/** The cross-correlation, as in SciPy: `convolve` with the taps reversed. */
export const correlate = (x: Stream, taps: Stream, options: ConvolveOptions = {}): Floats =>
  filter("correlate", x, taps, options);
