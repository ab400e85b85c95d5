import { formatShape, ShapeError, type Stream } from "brooklet";
import { asFloat32, checkArity, checkOptions, demandOneOf } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import { convolveImages, type Span } from "./convolve-2d.js";
import { irfft, rfft } from "./fft.js";
import { outliersOf } from "./outliers.js";
import { type Floats, fastLength, multiply } from "./transform.js";

export interface ConvolveOptions {
  /** "full", the default, has every overlap; "same" is as long as `x`, and centred; "valid" has only whole overlaps. */
  readonly mode?: "full" | "same" | "valid";
  /** By default, whichever is the quicker at these sizes. */
  readonly method?: "auto" | "direct" | "fft";
}

/** Up to this many taps, or results, summing products is quicker than three transforms. */
const MAX_DIRECT = 128;
/** So is summing this many products in all, since transforms take a dozen passes or more. */
const MAX_DIRECT_PRODUCTS = 2 ** 20;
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

/** A long signal is cut into frames of about this many times its taps, which are quicker to transform. */
const FRAME_TAPS = 8;

/** Cuts frames, with 0 for a number that is not finite or is above its frame's limit. */
const CUT = `kernel void cut(float x[][], int first, int hop, float limits[][], out float r<>) {
  int at = first + hop * instance().y + instance().x;
  float own = x[instance().z][at];
  r = at >= 0 && at < shapeof(x).x && isfinite(own) && abs(own) <= limits[instance().z][instance().y] ? own : 0;
}`;

/** Overlap-save. A transform's convolution is circular, so each frame's first `lead` results are discarded. */
function convolveByFft(x: Stream, taps: Stream, start: number, length: number): Floats {
  const [rows, n] = x.shape;
  const [whole, frame] = [Math.max(n + taps.size - 1 - start, start + length), FRAME_TAPS * taps.size].map(fastLength);
  const [size, lead] = whole > 2 * frame ? [frame, taps.size - 1] : [whole, start];
  const hop = size - lead >= length ? length : (size - lead) & ~3;
  const { cut } = kernelsOf(x.device, CUT);
  const [signals, weights] = [x.compute(), taps.expandDims(0).compute()];
  const [first, count] = [start - lead, Math.ceil(length / hop)];
  const { limits, restore } = outliersOf(signals, weights, { first, hop, size, count });
  const frames = cut.over([rows, count, size])(signals, first, hop, limits);
  const response = rfft(cut.over([1, 1, size])(weights, 0, 0, x.device.full([1, 1], Infinity)));
  const results = irfft(multiply(rfft(frames), response), { n: size }).slice([0, 0, lead], [null, null, lead + hop]);
  return restore(results.reshape([rows, -1]).slice(null, [rows, length]), start);
}

/** The results from `start` on, of the full convolution of each signal in `x` with `taps`. */
export function convolveRange(x: Floats, taps: Floats, start: number, length: number, method = "auto"): Floats {
  const n = x.shape[x.shape.length - 1];
  const shape = x.shape.with(-1, length);
  if (x.size === 0) return x.device.zeros(shape);
  const products = (x.size / n) * Math.max(length, taps.size) * taps.size;
  const isShort = Math.min(taps.size, n) <= MAX_DIRECT || products <= MAX_DIRECT_PRODUCTS;
  const isDirect = method === "auto" ? isShort : method === "direct";
  // Convolution commutes, so the shorter of the two may be the taps.
  const [signals, weights] =
    x.size === n && n < taps.size ? [taps.expandDims(0), x.flatten()] : [x.reshape([-1, n]), taps];
  return (isDirect ? direct : convolveByFft)(signals, weights, start, length).reshape(shape);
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

type Mode = NonNullable<ConvolveOptions["mode"]>;

function spanOf(mode: Mode, n: number, m: number): Span {
  if (mode === "full") return [0, n + m - 1];
  return mode === "same" ? [(m - 1) >> 1, n] : [Math.min(n, m) - 1, Math.abs(n - m) + 1];
}

const MAX_CHANNELS = 4;

function checkImages(name: string, x: Stream, taps: Stream, mode: Mode): [Floats, Floats] {
  const plane = x.shape.slice(-2);
  const shapes = `'x' has the shape ${formatShape(x.shape)}, and 'taps' ${formatShape(taps.shape)}`;
  if (plane.length < 2 || plane.includes(0) || taps.size === 0)
    throw new ShapeError(
      `${name}: 'taps' of two axes need an 'x' of two or more, and neither may be empty, but ${shapes}`,
    );
  const isColourImage =
    x.shape.length > 2 && plane[1] <= MAX_CHANNELS && x.shape.slice(-3, -1).every((size) => size > MAX_CHANNELS);
  if (isColourImage)
    throw new ShapeError(
      `${name}: 'taps' run over the last two axes, but the last of ${formatShape(x.shape)} looks like an image's channels; move it first, as transpose([2, 0, 1]) does`,
    );
  if (mode === "valid" && (plane[0] - taps.shape[0]) * (plane[1] - taps.shape[1]) < 0)
    throw new ShapeError(`${name}: in the mode "valid" one must fit inside the other, but ${shapes}`);
  return [asFloat32(name, "x", x), asFloat32(name, "taps", taps)];
}

/** Calls `run` with two streams. Taps on the host are rounded to float32, even those in a Float64Array. */
export function withTaps(name: string, x: Data, taps: Data, run: (x: Stream, taps: Stream) => Floats): Floats {
  const rounded = (row: unknown): unknown => (row instanceof Float64Array ? Float32Array.from(row) : row);
  const given = { x, taps: (Array.isArray(taps) ? taps.map(rounded) : rounded(taps)) as Data };
  return withStreams(name, given, ({ x, taps }) => run(x, taps), { x: "float32", taps: "float32" });
}

function filter(name: string, given: { x: Data; taps: Data }, options: ConvolveOptions): Floats {
  const { mode = "full", method = "auto" } = checkOptions(name, options, { mode: "string", method: "string" });
  demandOneOf(name, "mode", mode, ["full", "same", "valid"] as const);
  demandOneOf(name, "method", method, ["auto", "direct", "fft"]);
  const run = (x: Stream, taps: Stream): Floats =>
    x.device.scope(() => {
      const rank = taps.shape.length;
      if (rank > 2)
        throw new ShapeError(`${name}: 'taps' must have one axis or two, but its shape is ${formatShape(taps.shape)}`);
      const [signals, checked] = rank === 2 ? checkImages(name, x, taps, mode) : checkFilter(name, x, taps);
      const weights = name === "correlate" ? checked.flip() : checked;
      const spans = taps.shape.map((m, i) => spanOf(mode, x.shape[x.shape.length - rank + i], m));
      return rank === 2
        ? convolveImages(signals, weights, spans, method)
        : convolveRange(signals, weights, ...spans[0], method);
    });
  return withTaps(name, given.x, given.taps, run);
}

/**
 * Convolves real numbers with `taps`, as SciPy does: along the last axis of `x`, or along the last two if `taps` has two.
 * Any axes before those are a batch.
 */
export function convolve(x: Data, taps: Data, options: ConvolveOptions = {}): Floats {
  checkArity("convolve", arguments, 3);
  return filter("convolve", { x, taps }, options);
}

/** The cross-correlation, as in SciPy: `convolve` with the taps reversed. */
export function correlate(x: Data, taps: Data, options: ConvolveOptions = {}): Floats {
  checkArity("correlate", arguments, 3);
  return filter("correlate", { x, taps }, options);
}
