import { formatShape, ShapeError, type Stream, sizeOf } from "brooklet";
import {
  asFloat32,
  checkArity,
  checkAxis,
  checkOptions,
  checkStreams,
  demand,
  demandOneOf,
  demandWhole,
} from "../shared/checks.js";
import { asComplex, complex, markComplex } from "./complex.js";
import real from "./real.br";
import { complexKernels, type Floats, FORWARD, INVERSE, transform } from "./transform.js";

export const NORMS = ["backward", "ortho", "forward"] as const;

export interface FftOptions {
  /** The last by default. The axis that holds the two parts of a complex number is not counted. */
  readonly axis?: number;
  /** The signal's length. The input is cut to fit, or padded with zeros. */
  readonly n?: number;
  /** Which direction is divided by n: "backward", the default; "forward"; or with "ortho" each by √n. */
  readonly norm?: (typeof NORMS)[number];
}

interface Plan {
  readonly axis: number;
  readonly n: number;
  readonly scale: number;
}

/** Checks the options, and finds the axis, length and scale. `shape` is the input's, without any complex axis. */
function planOf(name: string, shape: readonly number[], options: FftOptions, lengthOf = (size: number) => size): Plan {
  demand(typeof options !== "number", name, "options", "an object, such as { n } or { axis }", options);
  const {
    axis: given = -1,
    n: wanted,
    norm = "backward",
  } = checkOptions(name, options, { axis: "number", n: "number", norm: "string" });
  const axis = checkAxis(name, given, shape);
  const n = wanted ?? lengthOf(shape[axis]);
  if (wanted === undefined && n < 1) throw new ShapeError(`${name}: the shape ${formatShape(shape)} leaves no samples`);
  demandWhole(name, "n", n);
  demandOneOf(name, "norm", norm, NORMS);
  const power = NORMS.indexOf(norm) / 2;
  return { axis, n, scale: n ** -(name.startsWith("i") ? 1 - power : power) };
}

/** Cuts an axis to `length`, or pads it with zeros. */
function cropOrPad(x: Stream, axis: number, length: number): Floats {
  const { shape } = x;
  const missing = length - shape[axis];
  if (missing <= 0) return (missing === 0 ? x : x.slice(null, shape.with(axis, length))) as Floats;
  return x.pad(shape.map((_, i) => [0, i === axis ? missing : 0])) as Floats;
}

function transformAxis(z: Stream, axis: number, sign: number, scale: number): Floats {
  const { shape } = z;
  const grouped = [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1, -1)), 2];
  return transform(z.reshape(grouped), sign, scale).reshape(shape);
}

export function complexTransform(name: string, sign: number, x: Stream, options: FftOptions): Floats {
  checkStreams(name, { x });
  return x.device.scope(() => {
    const z = asComplex(name, x, 1);
    const { axis, n, scale } = planOf(name, x.shape.slice(0, -1), options);
    return markComplex(transformAxis(cropOrPad(z, axis, n), axis, sign, scale));
  });
}

/** The discrete Fourier transform of complex numbers, along one axis, in O(n log n) at every length. */
export function fft(x: Stream, options: FftOptions = {}): Floats {
  checkArity("fft", arguments, 2);
  return complexTransform("fft", FORWARD, x, options);
}

/** The inverse of `fft`. */
export function ifft(x: Stream, options: FftOptions = {}): Floats {
  checkArity("ifft", arguments, 2);
  return complexTransform("ifft", INVERSE, x, options);
}

function transform2d(name: string, sign: number, x: Stream, options: Pick<FftOptions, "norm">): Floats {
  checkStreams(name, { x });
  const given = checkOptions(name, options, { norm: "string" });
  return x.device.scope(() =>
    [-1, -2].reduce((z, axis) => complexTransform(name, sign, z, { ...given, axis }), asComplex(name, x, 2)),
  );
}

/** `fft` along the last two axes of `[…, height, width, 2]`. */
export function fft2(x: Stream, options: Pick<FftOptions, "norm"> = {}): Floats {
  checkArity("fft2", arguments, 2);
  return transform2d("fft2", FORWARD, x, options);
}

/** The inverse of `fft2`. */
export function ifft2(x: Stream, options: Pick<FftOptions, "norm"> = {}): Floats {
  checkArity("ifft2", arguments, 2);
  return transform2d("ifft2", INVERSE, x, options);
}

function swapAxes(x: Stream, a: number, b: number): Floats {
  return (a === b ? x : x.transpose(x.shape.map((_, i) => (i === a ? b : i === b ? a : i)))) as Floats;
}

/** The first `⌊n / 2⌋ + 1` bins of the transform of real numbers. The rest are their mirror image. */
export function rfft(x: Stream, options: FftOptions = {}): Floats {
  checkArity("rfft", arguments, 2);
  checkStreams("rfft", { x });
  const { axis, n, scale } = planOf("rfft", x.shape, options);
  const [last, bins] = [x.shape.length - 1, (n >> 1) + 1];
  return x.device.scope(() => {
    const signals = swapAxes(cropOrPad(asFloat32("rfft", "x", x), axis, n), axis, last);
    const rows = signals.size / n;
    const { separate } = complexKernels(x.device, real);
    const spectra =
      n % 2
        ? cropOrPad(transformAxis(complex(signals.reshape([rows, n])), 1, FORWARD, scale), 1, bins)
        : separate.over([rows, bins])(transformAxis(signals.reshape([rows, n / 2, 2]), 1, FORWARD, scale));
    return markComplex(swapAxes(spectra.reshape([...signals.shape.with(last, bins), 2]), axis, last).compute());
  });
}

/** The inverse of `rfft`. Without `n`, the length is taken to be even. */
export function irfft(x: Stream, options: FftOptions = {}): Floats {
  checkArity("irfft", arguments, 2);
  checkStreams("irfft", { x });
  return x.device.scope(() => {
    const z = asComplex("irfft", x, 1);
    const { axis, n, scale } = planOf("irfft", x.shape.slice(0, -1), options, (size) => 2 * (size - 1));
    const [last, bins] = [x.shape.length - 2, (n >> 1) + 1];
    const spectra = swapAxes(cropOrPad(z, axis, bins), axis, last);
    const rows = spectra.size / bins / 2;
    const { combine, mirror } = complexKernels(x.device, real);
    const whole = (n % 2 ? mirror.over([rows, n]) : combine.over([rows, n / 2]))(spectra.reshape([rows, bins, 2]));
    const signals = transformAxis(whole, 1, INVERSE, scale);
    const shape = spectra.shape.slice(0, -1).with(last, n);
    return swapAxes((n % 2 ? signals.take(0, 2) : signals).reshape(shape), axis, last).compute();
  });
}
