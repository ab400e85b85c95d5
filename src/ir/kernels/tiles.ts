// A fragment that computes several texels writes each to a render target, or plane. These kernels put them in order.

import { times } from "../../base/times.js";
import { unravel } from "../core/address.js";
import type { Builder } from "../core/builder.js";
import { type KernelIR, makeSlot } from "../core/kernel.js";
import { DOMAIN, type Scalar, type Value } from "../core/nodes.js";
import { defineKernel } from "./define.js";

const position = (b: Builder, axis: number): Value => b.source("position", "int", DOMAIN, axis);

/** `(...planes) → texels`: takes one texel from each plane in turn. */
export function interleaveKernel(type: Scalar, width: number, planes: number): KernelIR {
  const slots = [...times(planes, () => makeSlot("gather", type, width, 1)), makeSlot("output", type, width)];
  return defineKernel(`interleave ${type} ${width} ${planes}`, slots, (b) => {
    const [turn, round] = unravel(b, b.source("flat", "int", DOMAIN), [b.int(planes)]);
    return times(width, (channel) =>
      b.pick(
        turn,
        times(planes, (plane) => b.source("peek", type, plane, channel, [round])),
      ),
    );
  });
}

/** `(...planes) → texels`, over three axes: the planes hold the texels of tiles that are `height` by `across`. */
export function untileKernel(type: Scalar, width: number, height: number, across: number): KernelIR {
  const planes = height * across;
  const slots = [...times(planes, () => makeSlot("gather", type, width, 3)), makeSlot("output", type, width)];
  return defineKernel(`untile ${type} ${width} ${height} ${across}`, slots, (b) => {
    const [[column, x], [row, y]] = [across, height].map((size, axis) => unravel(b, position(b, axis), [b.int(size)]));
    const turn = b.op("add", b.op("mul", row, across), column);
    return times(width, (channel) =>
      b.pick(
        turn,
        times(planes, (plane) => b.source("peek", type, plane, channel, [x, y, position(b, 2)])),
      ),
    );
  });
}

/** The most planes in a stack: an array texture whose layers are the planes of one output. */
export const STACK = 8;

/** `(stack) → texels`: the same from one buffer, in which each fragment has `STACK` texels. It fetches just one. */
export function unstackKernel(type: Scalar, width: number, height: number, across: number): KernelIR {
  const slots = [makeSlot("gather", type, width, 1), makeSlot("output", type, width)];
  return defineKernel(`unstack ${type} ${width} ${height} ${across}`, slots, (b) => {
    const size = (axis: number): Value => b.source("size", "int", DOMAIN, axis);
    const [column, x] = unravel(b, height > 1 ? position(b, 0) : b.source("flat", "int", DOMAIN), [b.int(across)]);
    let [fragment, turn] = [x, column];
    if (height > 1) {
      const [row, y] = unravel(b, position(b, 1), [b.int(height)]);
      const bands = b.op("quotient", b.op("add", size(1), height - 1), height);
      const band = b.op("add", b.op("mul", position(b, 2), bands), y);
      fragment = b.op("add", b.op("mul", band, b.op("quotient", size(0), across)), x);
      turn = b.op("add", b.op("mul", row, across), column);
    }
    const at = b.op("add", b.op("mul", fragment, STACK), turn);
    return times(width, (channel) => b.source("peek", type, 0, channel, [at]));
  });
}
