import { formatShape, type Shape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkStreams } from "../shared/checks.js";
import { kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import complex from "./complex.br";
import { asComplex, markComplex } from "./complex.js";
import type { Floats } from "./transform.js";

/** Smith's quotient divides through by the divisor's larger part, so that no square can overflow or vanish. */
const ARITHMETIC = `
  kernel void multiply(float2 a<>, float2 b<>, out float2 r<>) { r = times(a, b); }
  kernel void divide(float2 a<>, float2 b<>, out float2 r<>) {
    // A sum of two such parts could overflow.
    float scale = any(abs(float4(a, b)) > 1e38) ? 0.5 : 1;
    bool isTurned = abs(b.y) > abs(b.x);
    float2 top = scale * (isTurned ? float2(a.y, -a.x) : a), bottom = scale * (isTurned ? float2(b.y, -b.x) : b);
    float ratio = bottom.x == 0 ? 0 : bottom.y / bottom.x;
    r = (top + ratio * float2(top.y, -top.x)) / (bottom.x + ratio * bottom.y);
  }`;

const canBroadcast = (a: Shape, b: Shape): boolean =>
  a.every((size, axis) => size === 1 || [1, size].includes(b.at(axis - a.length) ?? 1));

function combine(name: "multiply" | "divide", a: Stream, b: Stream): Floats {
  return a.device.scope(() => {
    const operands = [asComplex(name, a), asComplex(name, b)];
    if (!canBroadcast(a.shape, b.shape))
      throw new ShapeError(
        `${name} cannot broadcast the shapes ${formatShape(a.shape)} and ${formatShape(b.shape)} together`,
      );
    const { shape } = operands[0].add(operands[1]);
    const pairs = operands.map((z) => z.broadcastTo(shape)).map((z) => z.reshape([z.size / 2, 2]));
    const kernel = kernelsOf(a.device, complex + ARITHMETIC)[name];
    return markComplex(kernel(...pairs).reshape(shape));
  });
}

/** The products of complex numbers, which broadcast. */
export function multiply(a: Data, b: Data): Floats {
  checkArity("multiply", arguments, 2);
  return withStreams("multiply", { a, b }, ({ a, b }) => combine("multiply", a, b), { a: "float32", b: "float32" });
}

/** The quotients of complex numbers, which broadcast. No step overflows unless the result does. */
export function divide(a: Data, b: Data): Floats {
  checkArity("divide", arguments, 2);
  return withStreams("divide", { a, b }, ({ a, b }) => combine("divide", a, b), { a: "float32", b: "float32" });
}

/** Each complex number with its imaginary part negated. */
export function conjugate(z: Stream): Floats {
  checkArity("conjugate", arguments, 1);
  checkStreams("conjugate", { z });
  return z.device.scope(() => markComplex(asComplex("conjugate", z).mul([1, -1])));
}
