// The kernels between streams and pictures, which have one element in each RGBA texel.

import { times } from "../../base/times.js";
import { unravel } from "../core/address.js";
import type { Builder } from "../core/builder.js";
import { type KernelIR, makeSlot } from "../core/kernel.js";
import { DOMAIN, isReal, type Scalar, type Value } from "../core/nodes.js";
import { defineKernel } from "./define.js";

/** Numbers as they are; as the bytes of an `ImageData`; or as a WebGL canvas has them, bottom row first. */
export type PixelLayout = "numbers" | "image" | "screen" | "premultiplied";

const WIDTH = makeSlot("constant", "int");

/** `(width, elements) → texels`, over rows that may be wider. Channels that are missing are 0, and alpha is `opaque`. */
export function toTexelsKernel(type: Scalar, channels: number, layout: PixelLayout, opaque: number): KernelIR {
  const slots = [
    WIDTH,
    makeSlot("gather", type, channels, 1),
    makeSlot("output", layout === "numbers" ? type : "uint", 4),
  ];
  return defineKernel(`spread ${type} ${channels} ${layout} ${opaque}`, slots, (b) => {
    const [x, y] = times(2, (axis) => b.source("position", "int", DOMAIN, axis));
    const isUpright = layout === "numbers" || layout === "image";
    const row = isUpright ? y : b.op("sub", b.op("sub", b.source("size", "int", DOMAIN, 1), 1), y);
    const index = b.op("add", b.op("mul", row, b.source("constant", "int", 0)), x);
    const read = (k: number): Value => b.source("peek", type, 1, k, [index]);
    if (layout === "numbers") {
      const isHeld = b.op("lt", index, b.source("size", "int", 1));
      const blank = (number: number): Value => b.const(type, number);
      return times(4, (k) => b.select(isHeld, k < channels ? read(k) : blank(k < 3 ? 0 : opaque), blank(0)));
    }
    const levels = times(4, (k) => {
      if (k === 3 && channels < 4) return b.const("float", 255);
      const level = b.op("mul", b.convert(read(k % channels), "float"), isReal(type) ? 255 : 1);
      // NaN is black.
      return b.select(b.op("lt", b.const("float", 0), level), b.op("min", level, 255), b.const("float", 0));
    });
    return levels.map((level, k) => {
      const isDimmed = layout === "premultiplied" && channels === 4 && k < 3;
      return b.convert(
        b.op("add", isDimmed ? b.op("mul", level, b.op("mul", levels[3], 1 / 255)) : level, 0.5),
        "uint",
      );
    });
  });
}

/** The float nearest to `byte / 255`, which no GPU's division promises. The first term is exact. */
function unit(b: Builder, byte: Value): Value {
  const high = b.op("opaque", b.op("mul", byte, 0x010101 / 2 ** 24));
  return b.op("add", high, b.op("mul", byte, 2 ** -24 / 255));
}

/** `(width, texels) → elements`. Of an image, one or two channels are Rec. 601 luma and alpha, and floats are 0–1. */
export function fromTexelsKernel(type: Scalar, channels: number, isImage: boolean): KernelIR {
  const given = isImage ? "uint" : type;
  const slots = [WIDTH, makeSlot("gather", given, 4, 2), makeSlot("output", type, channels)];
  return defineKernel(`gather ${type} ${channels} ${isImage}`, slots, (b) => {
    const place = unravel(b, b.source("flat", "int", DOMAIN), [b.source("constant", "int", 0)]);
    const texel = times(4, (k) => b.source("peek", given, 1, k, place));
    if (!isImage) return texel.slice(0, channels);
    const bytes = texel.map((byte) => b.convert(byte, "float"));
    const store = (byte: Value): Value => (type === "float" ? unit(b, byte) : b.convert(byte, type));
    if (channels > 2) return bytes.slice(0, channels).map(store);
    const luma = [299, 587, 114].map((weight, k) => b.op("mul", bytes[k], weight)).reduce((x, y) => b.op("add", x, y));
    const whole = b.op("floor", b.op("mul", b.op("add", luma, 500.5), 0.001));
    const rest = b.op("mul", b.op("sub", luma, b.op("mul", whole, 1000)), 1 / 255_000);
    return [type === "float" ? b.op("add", store(whole), rest) : store(whole), store(bytes[3])].slice(0, channels);
  });
}
