import type { Device, Kernel, Stream } from "brooklet";
import { cumsum } from "brooklet/algorithms";
import { kernelsOf } from "../shared/kernels.js";
import source from "./convolve-2d.br";
import { fft, ifft, irfft, rfft } from "./fft.js";
import { type Floats, fastLength, multiply } from "./transform.js";

/** The first result and the number of them, on one axis of the full convolution. */
export type Span = readonly [start: number, length: number];

/** The most taps in one pass, so that the compiler can prove its loops are within the drivers' limits. */
const PASS_TAPS = 4096;
/** For each number of the padded image, three transforms take about as long as this many products. */
const productsPerPoint = (gpu: Device): number => (gpu.info.tuning.hasVectorLoads ? 800 : 200);
/** Transforms take dozens of passes, so fewer products than this are always summed directly. */
const MAX_DIRECT_PRODUCTS = 2 ** 22;

/** Adds to `sum` what a kernel of convolve-2d.br gives for each block of the taps. */
function addTerms(sum: Stream, kernel: Kernel, inputs: Stream[], taps: Stream, [[top], [left]]: Span[]): Floats {
  const [height, width] = taps.shape;
  const [turned, start] = [taps.flip().compute(), [left + 1 - width, top + 1 - height]];
  const columns = Math.min(width, PASS_TAPS);
  const rows = Math.floor(PASS_TAPS / columns);
  for (let y = 0; y < height; y += rows)
    for (let x = 0; x < width; x += columns)
      kernel(...inputs, turned, start, [x, y], Math.min(rows, height - y), Math.min(columns, width - x), sum, sum);
  return sum as Floats;
}

/** A sample is huge if it is this many times the ordinary ones. */
const HUGE_RATIO = 2 ** 16;
/** Up to this many taps, it is quick enough to sum the products of any number of samples directly. */
const MAX_CHEAP_TAPS = 1024;

/**
 * Raises each limit for as long as many samples lie just below it. Such an image fades smoothly over many powers of ten,
 * as a Gaussian does, and its largest samples are no fill values. Ten steps cross the range of float32.
 */
function raisedPastFades(x: Stream, first: Stream): Stream {
  let limits = first;
  for (let step = 0; step < 10; step++)
    limits = x.device.scope(() => {
      const shares = x.abs().div(limits.reshape([-1, 1, 1]));
      const justBelow = shares
        .gt(1 / 16)
        .and(shares.le(1))
        .astype("float32")
        .sum([1, 2]);
      return justBelow.gt(64).where(limits.mul(HUGE_RATIO), limits).compute();
    });
  return limits;
}

/**
 * For each image, the size above which a sample is left out of the transforms: so far above the geometric mean that its
 * rounding would drown the rest, or so large that a transform could overflow. Such a tap leaves every sample out.
 */
function limitsOf(x: Stream, taps: Stream): Stream {
  // The logarithm of a subnormal number may be that of 0.
  const counted = x.isfinite().and(x.abs().gt(1e-37));
  const logarithms = counted.where(x.abs().log2(), 0).sum([1, 2]);
  const typical = logarithms.div(counted.astype("float32").sum([1, 2]).maximum(1));
  const first = typical.exp2().mul(HUGE_RATIO);
  const limits = taps.size > MAX_CHEAP_TAPS ? raisedPastFades(x, first) : first;
  return taps.abs().max().le(1e10).where(limits.minimum(1e15), -1).compute();
}

function byFft(x: Stream, taps: Stream, spans: Span[], [height, width]: number[]): Floats {
  const [[top, rows], [left, columns]] = spans;
  const limits = limitsOf(x, taps);
  const isOrdinary = x.abs().le(limits.reshape([-1, 1, 1]));
  const spectrumOf = (images: Stream): Stream =>
    x.device.scope(() => fft(rfft(images, { n: width }), { axis: 1, n: height }));
  const ordinary = x.device.scope(() => {
    const response = spectrumOf(taps.abs().le(1e10).where(taps, 0).expandDims(0));
    const lines = ifft(multiply(spectrumOf(isOrdinary.where(x, 0)), response), { axis: 1 }).slice(
      [0, top],
      [null, top + rows],
    );
    return irfft(lines, { n: width })
      .slice([0, 0, left], [null, null, left + columns])
      .compute();
  });
  const counts = cumsum(
    isOrdinary
      .all(2)
      .not()
      .astype("int32")
      .pad([
        [0, 0],
        [1, 0],
      ]),
    { axis: 1 },
  );
  return addTerms(ordinary, kernelsOf(x.device, source).slideOutliers, [x, limits, counts], taps, spans);
}

/** Part of the full convolution of `taps` with each image in the last two axes of `x`. */
export function convolveImages(x: Floats, taps: Floats, spans: Span[], method: string): Floats {
  const [plane, lengths] = [x.shape.slice(-2), spans.map(([, length]) => length)];
  const shape = [...x.shape.slice(0, -2), ...lengths];
  if (x.size === 0) return x.device.zeros(shape);
  const count = x.size / (plane[0] * plane[1]);
  // Convolution commutes, so the smaller of the two may be the taps.
  const [images, weights] =
    count === 1 && x.size < taps.size ? [taps.expandDims(0), x.reshape(plane)] : [x.reshape([count, ...plane]), taps];
  // A transform's convolution is circular. At these sizes, what wraps around misses the results that are wanted.
  const sizes = spans.map(([start, length], i) =>
    fastLength(Math.max(plane[i] + taps.shape[i] - 1 - start, start + length)),
  );
  const products = lengths[0] * lengths[1] * weights.size;
  const isCheap =
    products <= productsPerPoint(x.device) * sizes[0] * sizes[1] || count * products <= MAX_DIRECT_PRODUCTS;
  if (method === "auto" ? !isCheap : method === "fft")
    return byFft(images.compute(), weights.compute(), spans, sizes).reshape(shape);
  const { slide } = kernelsOf(x.device, source);
  return addTerms(x.device.zeros([count, ...lengths]), slide, [images.compute()], weights, spans).reshape(shape);
}
