// The unscaled transform of `[batch, n, inner]` complex numbers along their middle axis.

import type { Device, Kernels, Stream } from "brooklet";
import { kernelsOf } from "../kernels.js";
import bluestein from "./bluestein.br";
import complex from "./complex.br";
import pass from "./pass.br";

export type Floats = Stream<"float32">;

const ODD_RADICES = [13, 11, 7, 5, 3];
/** For fewer numbers, tiles would take longer to compile than they ever save. */
const MIN_TILED = 2 ** 16;
const UNITS = Array.from({ length: 32 }, (_, k) =>
  [Math.cos, Math.sin].map((part) => part((Math.PI * k) / 16).toFixed(9)),
).join(",");

/** A source that uses the functions of complex.br. */
export const withComplex = (gpu: Device, source: string, defines?: Record<string, string | number>): Kernels =>
  kernelsOf(gpu, complex + source, defines);

/** The radix of each pass, unless `n` has a large prime factor. The even ones come last, so that strides are even. */
function radicesOf(n: number, maxBits: number): number[] | undefined {
  const radices: number[] = [];
  let rest = n;
  for (const radix of ODD_RADICES) for (; rest % radix === 0; rest /= radix) radices.push(radix);
  const bits = Math.log2(rest);
  if (!Number.isInteger(bits)) return undefined;
  const passes = Math.ceil(bits / maxBits);
  return [...radices, ...Array.from({ length: passes }, (_, i) => 2 ** Math.floor((bits + i) / passes))];
}

/** The least length from `n` up that is a power of two, or three or five times one. */
export const fastLength = (n: number): number =>
  Math.min(...[1, 3, 5].map((odd) => odd * 2 ** Math.max(2, Math.ceil(Math.log2(n / odd)))));

export const multiply = (a: Stream, b: Stream): Floats => withComplex(a.device, bluestein).multiply(a, b);

function byChirp(x: Stream, sign: number, scale: number): Floats {
  const [batch, n, inner] = x.shape;
  const length = fastLength(2 * n - 1);
  const { modulate, response } = withComplex(x.device, bluestein);
  const filter = transform(response.over([1, length, 1])(n, sign), -1, 1);
  const spectrum = transform(modulate.over([batch, length, inner])(x, n, sign, 1), -1, 1);
  return modulate.over([batch, n, inner])(transform(multiply(spectrum, filter), 1, 1 / length), n, sign, scale);
}

/** `sign` is that of the exponent. */
export function transform(x: Stream, sign: number, scale: number): Floats {
  const gpu = x.device;
  const [batch, n, inner] = x.shape;
  const { floatTextures, maxDrawBuffers } = gpu.info.limits;
  const isTiled = gpu.backend !== "cpu" && floatTextures && maxDrawBuffers >= 4 && x.size >= MIN_TILED;
  // Rows that share no fragment each read all that they need, so they take a low radix.
  const radices = radicesOf(n, isTiled ? (globalThis as any).BITS ?? 4 : 2);
  return gpu.scope(() => {
    if (x.size === 0 || n === 1) return x.mul(scale) as Floats;
    if (!radices) return byChirp(x, sign, scale);
    let [data, m] = [x.reshape(x.shape), 1];
    for (const radix of radices) {
      const stride = (n / m / radix) * inner;
      const width = stride % 2 === 0 ? 2 : 1;
      const defines = { RADIX: radix, WHOLE: `OF${radix}`, PAIRS: width - 1, LAST: Number(stride === 1), UNITS };
      const plain = withComplex(gpu, pass, defines).pass;
      const kernel = isTiled ? plain.tile([Math.min(radix, 8), 2 / width]) : plain;
      const source = data.reshape([-1, 2 * width]);
      data.dispose();
      const isLast = m * radix === n;
      data = kernel.over([batch, radix, (m * stride) / width])(source, m, stride / width, sign, isLast ? scale : 1);
      source.dispose();
      m *= radix;
    }
    return data.reshape(x.shape) as Floats;
  });
}
