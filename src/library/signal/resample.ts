import { ArgumentError, type HostArray, type Stream } from "brooklet";
import {
  asFloat32,
  checkArity,
  checkOptions,
  checkStreams,
  demand,
  demandOneOf,
  demandWhole,
} from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { rowsAlong } from "./rows.js";
import type { Floats } from "./transform.js";
import { isNamed, namedWindow, type WindowSpec, weightsOf } from "./windows.js";

const PADTYPES = ["constant", "mean", "minimum", "maximum", "line", "edge", "reflect", "symmetric", "wrap"] as const;

export interface ResampleOptions {
  /** The first by default, as in SciPy. */
  readonly axis?: number;
  /** The window of the low-pass filter, `["kaiser", 5]` by default; or that filter's own taps. */
  readonly window?: WindowSpec | Stream | HostArray;
  /** What the signal is taken to be past its ends: "constant" by default. */
  readonly padtype?: (typeof PADTYPES)[number];
  /** The number for "constant", which is 0 by default. */
  readonly cval?: number;
}

const NAME = "resamplePoly";
/** The filter has 20 taps for each unit of the larger factor. */
const MAX_FACTOR = 2 ** 18;
/** The most taps in one pass, so that the compiler can prove its loop is within the drivers' limits. */
const PASS_TAPS = 4096;

/** Results that are `up` apart share a row of taps, and their first samples are `down` apart. */
const POLYPHASE = `kernel void polyphase(float x[][], float bank[][], int firsts[], int down, int from, int count,
                                       float sofar<>, out float r<>) {
  int up = shapeof(firsts).x, turn = instance().x / up, phase = instance().x - turn * up;
  int first = turn * down + firsts[phase] + from;
  for (int j = 0; j < count; j++) r += x[instance().y][first + j] * bank[phase][from + j];
  r += sofar;
}`;

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** A windowed sinc with ten zeros on each side, which passes 1 / `factor` of the band. */
function lowpass(window: WindowSpec, factor: number): Float64Array {
  const taps = namedWindow(NAME, window, 20 * factor + 1, true).map((weight, i) => {
    const angle = Math.PI * (i / factor - 10);
    return angle === 0 ? weight : (weight * Math.sin(angle)) / angle;
  });
  const total = taps.reduce((sum, tap) => sum + tap);
  return taps.map((tap) => tap / total);
}

/** The rows with samples added at their ends, and a level that was taken from all of them. */
function extend(
  x: Stream,
  widths: [number, number],
  padtype: (typeof PADTYPES)[number],
  cval: number,
): [Stream, Stream?] {
  const sides: [number, number][] = [[0, 0], widths];
  const n = x.shape[1];
  if (padtype === "constant") return [x.pad(sides, "constant", cval)];
  if (padtype === "mean" || padtype === "minimum" || padtype === "maximum") {
    const level = x[({ mean: "mean", minimum: "min", maximum: "max" } as const)[padtype]](1, { keepdims: true });
    return [x.sub(level).pad(sides), level];
  }
  if (padtype !== "line") return [x.pad(sides, padtype)];
  const slope = x
    .take([n - 1], 1)
    .sub(x.take([0], 1))
    .div(Math.max(n - 1, 1));
  const places = x.device.arange(-widths[0], n + widths[1]);
  const beyond = places.sub(places.clip(0, n - 1));
  const edges = x.pad(sides, "edge");
  return [beyond.eq(0).where(edges, edges.add(slope.mul(beyond)))];
}

function resample(
  x: Stream,
  taps: Float64Array,
  up: number,
  down: number,
  { padtype = "constant", cval = 0 }: ResampleOptions,
): Stream {
  const [gpu, [rows, n]] = [x.device, x.shape];
  const [length, width, centre] = [Math.ceil((n * up) / down), Math.ceil(taps.length / up), (taps.length - 1) >> 1];
  const result = gpu.zeros([rows, length]);
  if (rows === 0) return result;
  // Result m is the sum over i of x[i] × taps[centre + m × down − i × up].
  const lastOf = (m: number): number => Math.floor((centre + m * down) / up);
  const before = Math.max(width - 1 - lastOf(0), 0);
  const firsts = Int32Array.from({ length: up }, (_, m) => before + lastOf(m) + 1 - width);
  const bank = new Float32Array(up * width).map((_, i) => {
    const [m, j] = [Math.floor(i / width), i % width];
    return up * (taps[((centre + m * down) % up) + (width - 1 - j) * up] ?? 0);
  });
  const [padded, level] = extend(x, [before, Math.max(lastOf(length - 1) + 1 - n, 0)], padtype, cval);
  const tables = [padded.compute(), gpu.stream(bank, [up, width]), gpu.stream(firsts)];
  const { polyphase } = kernelsOf(gpu, POLYPHASE);
  for (let from = 0; from < width; from += PASS_TAPS)
    polyphase(...tables, down, from, Math.min(width - from, PASS_TAPS), result, result);
  return level ? result.add(level) : result;
}

/**
 * Changes the sampling rate of each signal along an axis by the factor `up / down`, through a low-pass filter that
 * leaves no delay. `n` samples become `⌈n × up / down⌉`.
 */
export function resamplePoly(x: Stream, up: number, down: number, options: ResampleOptions = {}): Floats {
  checkArity(NAME, arguments, 4);
  checkStreams(NAME, { x });
  const given = checkOptions(NAME, options, { axis: "number", window: "any", padtype: "string", cval: "number" });
  const { axis = 0, window = ["kaiser", 5] as const, padtype = "constant", cval } = given;
  demandWhole(NAME, "up", up);
  demandWhole(NAME, "down", down);
  demandOneOf(NAME, "padtype", padtype, PADTYPES);
  demand(cval === undefined || padtype === "constant", NAME, "cval", `left out with the padtype "${padtype}"`, cval);
  const [p, q] = [up, down].map((factor) => factor / gcd(up, down));
  if (Math.max(p, q) > MAX_FACTOR)
    throw new ArgumentError(
      `${NAME}: ${p} / ${q} has a term above ${MAX_FACTOR}; use a simpler ratio, or several steps`,
    );
  const taps = isNamed(window) ? lowpass(window, Math.max(p, q)) : weightsOf(NAME, x, window);
  return x.device.scope(() => {
    const { rows, restore } = rowsAlong(NAME, asFloat32(NAME, "x", x), axis);
    return restore(p === q ? rows : resample(rows, taps, p, q, given)) as Floats;
  });
}
