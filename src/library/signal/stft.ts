import { ArgumentError, formatShape, type HostArray, ShapeError, Stream, sameShape, sizeOf } from "brooklet";
import { asFloat32, checkArity, checkOptions, checkStreams, demand, demandWhole } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { asComplex } from "./complex.js";
import { irfft, rfft } from "./fft.js";
import type { Floats } from "./transform.js";
import { type WindowName, weightsOf, windowOf } from "./windows.js";

export interface StftOptions {
  /** The samples in a frame. By default, the length of a window that is given as numbers, or else 256. */
  readonly size?: number;
  /** The samples from one frame to the next: a quarter of `size` by default. */
  readonly hop?: number;
  /** "hann" by default. */
  readonly window?: WindowName | Stream | HostArray;
}

/** Frame k is centred on the sample k × hop. */
const FRAMES = `
  kernel void cut(float x[][], float window[], int hop, out float r<>) {
    int4 p = instance();
    int at = p.y * hop + p.x - (shapeof(r).x >> 1);
    r = at >= 0 && at < shapeof(x).x ? window[p.x] * x[p.z][at] : 0;
  }
  kernel void overlap(float frames[][][], float window[], int hop, out float r<>, out bool isLost<>) {
    int size = shapeof(frames).x, at = instance().x + (size >> 1);
    float weight;
    for (int k = min(at / hop, shapeof(frames).y - 1); k >= 0 && at - k * hop < size; k--) {
      float w = window[at - k * hop];
      r += w * frames[instance().y][k][at - k * hop];
      weight += w * w;
    }
    isLost = weight < 1e-10;
    r /= weight;
  }`;

const KINDS = { size: "number", hop: "number", window: "any" } as const;

function framing(
  name: string,
  x: Stream,
  options: StftOptions,
  usual: number,
): { size: number; hop: number; window: Stream } {
  const { window: given = "hann" } = options;
  const isOnHost = Array.isArray(given) || ArrayBuffer.isView(given);
  const window = isOnHost ? x.device.stream(Float32Array.from(weightsOf(name, x, given as HostArray))) : given;
  const { size = window instanceof Stream ? window.size : usual, hop = Math.ceil(size / 4) } = options;
  demandWhole(name, "size", size);
  demandWhole(name, "hop", hop);
  if (!(window instanceof Stream))
    return { size, hop, window: x.device.stream(Float32Array.from(windowOf(name, window, size, {}))) };
  checkStreams(name, { x, window });
  demand(sameShape(window.shape, [size]), name, "window", `of the shape [${size}]`, window.shape);
  return { size, hop, window: asFloat32(name, "window", window) };
}

/**
 * The spectra of overlapping frames of real signals: `[…, n]` gives `[…, ⌈n / hop⌉ + 1, ⌊size / 2⌋ + 1, 2]`. Each is
 * the plain `rfft` of its windowed frame; SciPy's `stft` also divides by the window's sum.
 */
export function stft(x: Stream, options: StftOptions = {}): Floats {
  checkArity("stft", arguments, 2);
  checkStreams("stft", { x });
  const [outer, n] = [x.shape.slice(0, -1), x.shape.at(-1)];
  if (!n) throw new ShapeError(`stft: 'x' has the shape ${formatShape(x.shape)}, so no samples on its last axis`);
  return x.device.scope(() => {
    const { size, hop, window } = framing("stft", x, checkOptions("stft", options, KINDS), 256);
    const [rows, count] = [sizeOf(outer), Math.ceil(n / hop) + 1];
    const signals = asFloat32("stft", "x", x).reshape([rows, n]);
    const frames = kernelsOf(x.device, FRAMES).cut.over([rows, count, size])(signals, window, hop);
    return rfft(frames.reshape([...outer, count, size]));
  });
}

/**
 * The signals whose `stft`, with the same options, is nearest to `spectra`. Without `length` they are padded to whole
 * hops. It waits for the GPU, to learn whether the frames cover every sample.
 */
export function istft(spectra: Stream, options: StftOptions & { readonly length?: number } = {}): Floats {
  checkArity("istft", arguments, 2);
  checkStreams("istft", { spectra });
  const given = checkOptions("istft", options, { ...KINDS, length: "number" });
  const gpu = spectra.device;
  return gpu.scope(() => {
    const z = asComplex("istft", spectra, 2);
    const [outer, [count, bins]] = [z.shape.slice(0, -3), z.shape.slice(-3)];
    const { size, hop, window } = framing("istft", z, given, 2 * (bins - 1));
    if ((size >> 1) + 1 !== bins)
      throw new ShapeError(`istft: frames of ${size} have ${(size >> 1) + 1} bins, not ${bins}`);
    const { length = (count - 1) * hop } = given;
    demandWhole("istft", "length", length, 0);
    const frames = irfft(z, { n: size }).reshape([sizeOf(outer), count, size]);
    const [signals, isLost] = kernelsOf(gpu, FRAMES).overlap.over([sizeOf(outer), length])(frames, window, hop);
    if (isLost.any().readSync()[0])
      throw new ArgumentError(
        `istft: ${count} frames of ${size}, ${hop} apart, miss some of the ${length} samples with this window`,
      );
    return signals.reshape([...outer, length]);
  });
}
