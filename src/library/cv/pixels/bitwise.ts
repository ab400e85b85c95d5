import { type DType, Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import { kernelsOf } from "../../shared/kernels.js";
import type { Data } from "../../shared/operands.js";
import { checkSameDepth, depthOf, type Image, type Scalar, saturateNumber, withImages } from "../image.js";
import { type Mask, masked, operandOf } from "./arithmetic.js";

const BITS = `
  kernel void bitsOf(float x<>, out int r<>) { r = asint(x); }
  kernel void floatOf(int x<>, out float r<>) { r = asfloat(x); }`;

function bitwise<D extends DType>(
  operation: "and" | "or" | "xor" | "not",
  first: Data<D>,
  second: Data | Scalar,
  mask?: Mask,
): Image<D> {
  const name = `bitwise_${operation}`;
  return withImages(name, { src1: first, src2: second }, ({ src1, src2 }) => {
    const gpu = src1.device;
    const given = operandOf(name, "src2", src2, src1);
    if (given instanceof Stream) checkSameDepth(name, src1, given);
    const depth = depthOf(src1);
    // Two masks stay a mask, so that the opposite of true is false and not 254.
    const dtype = src1.dtype === "bool" && given instanceof Stream && given.dtype === "bool" ? "bool" : depth.dtype;
    const other =
      given instanceof Stream
        ? given
        : gpu.stream(Float64Array.from(given, (x) => saturateNumber(x, depth))).astype(dtype);
    const { bitsOf, floatOf } = kernelsOf(gpu, BITS);
    const [a, b]: Stream[] = [src1, other].map((x) => (dtype === "float32" ? bitsOf.lazy()(x) : x.astype(dtype)));
    const bits = operation === "not" ? a.invert() : a[operation](b);
    return masked(name, dtype === "float32" ? floatOf.lazy()(bits) : bits, mask).astype(dtype) as Image<D>;
  });
}

/** The bitwise AND. */
export function bitwise_and<D extends DType>(src1: Data<D>, src2: Data<D> | Scalar, mask?: Mask): Image<D> {
  checkArity("bitwise_and", arguments, 3);
  return bitwise("and", src1, src2, mask);
}

/** The bitwise OR. */
export function bitwise_or<D extends DType>(src1: Data<D>, src2: Data<D> | Scalar, mask?: Mask): Image<D> {
  checkArity("bitwise_or", arguments, 3);
  return bitwise("or", src1, src2, mask);
}

/** The bitwise exclusive OR. */
export function bitwise_xor<D extends DType>(src1: Data<D>, src2: Data<D> | Scalar, mask?: Mask): Image<D> {
  checkArity("bitwise_xor", arguments, 3);
  return bitwise("xor", src1, src2, mask);
}

/** Inverts every bit. */
export function bitwise_not<D extends DType>(src: Image<D>, mask?: Mask): Image<D> {
  checkArity("bitwise_not", arguments, 2);
  return bitwise("not", src, src, mask);
}
