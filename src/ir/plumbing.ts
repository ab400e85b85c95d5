// The kernels that the engine itself needs for moving data.

import { isInside, unravel } from "./address.js";
import { Builder } from "./builder.js";
import { type KernelIR, makeSlot, type Slot } from "./kernel.js";
import { DOMAIN, type Scalar, times, type Value } from "./nodes.js";

const made = new Map<string, KernelIR>();

/** Builds a kernel once, since programs are cached by the identity of their kernel. */
export function kernel(name: string, slots: readonly Slot[], build: (b: Builder) => Value[]): KernelIR {
  let result = made.get(name);
  if (!result) {
    const b = new Builder();
    result = { name, slots, body: b.finish(build(b)) };
    made.set(name, result);
  }
  return result;
}

const position = (b: Builder, axis: number): Value => b.source("position", "int", DOMAIN, axis);

/** `(start, source) → box`: copies a box out of a stream. `start` is in index order. */
export function cropKernel(type: Scalar, rank: number): KernelIR {
  const slots = [makeSlot("constant", "int", rank), makeSlot("gather", type, 1, rank), makeSlot("output", type)];
  return kernel(`crop ${type} ${rank}`, slots, (b) => {
    const indices = times(rank, (axis) => b.op("add", position(b, axis), b.source("constant", "int", 0, axis)));
    return [b.source("peek", type, 1, 0, indices)];
  });
}

/** `(start, box, parent) → parent`: replaces a box of a stream. `start` is in index order. */
export function pasteKernel(type: Scalar, rank: number): KernelIR {
  const box = makeSlot("gather", type, 1, rank);
  const slots = [makeSlot("constant", "int", rank), box, makeSlot("input", type), makeSlot("output", type)];
  return kernel(`paste ${type} ${rank}`, slots, (b) => {
    const indices = times(rank, (axis) => b.op("sub", position(b, axis), b.source("constant", "int", 0, axis)));
    const isInBox = isInside(b, indices, (axis) => b.source("size", "int", 1, axis));
    return [b.select(isInBox, b.source("peek", type, 1, 0, indices), b.source("element", type, 2))];
  });
}

/** `(...planes) → texels`: takes one texel from each plane in turn. */
export function interleaveKernel(type: Scalar, width: number, planes: number): KernelIR {
  const slots = [...times(planes, () => makeSlot("gather", type, width, 1)), makeSlot("output", type, width)];
  return kernel(`interleave ${type} ${width} ${planes}`, slots, (b) => {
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
  return kernel(`untile ${type} ${width} ${height} ${across}`, slots, (b) => {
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

/** The most planes in a stack. */
export const STACK = 8;

/** `(stack) → texels`: the same from one buffer, in which each fragment has `STACK` texels. It fetches just one. */
export function unstackKernel(type: Scalar, width: number, height: number, across: number): KernelIR {
  const slots = [makeSlot("gather", type, width, 1), makeSlot("output", type, width)];
  return kernel(`unstack ${type} ${width} ${height} ${across}`, slots, (b) => {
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

/** `(a, b) → max(a, b)`, over uints. */
export function maxKernel(): KernelIR {
  const slots = [makeSlot("input", "uint"), makeSlot("input", "uint"), makeSlot("output", "uint")];
  return kernel("max", slots, (b) => [b.op("max", b.source("element", "uint", 0), b.source("element", "uint", 1))]);
}

/** The same as a reducer. */
export function maxReducer(): KernelIR {
  const slots = [makeSlot("input", "uint"), makeSlot("output", "uint")];
  return kernel("max reducer", slots, (b) => [
    b.op("max", b.source("argument", "uint", 0, 0), b.source("argument", "uint", 0, 1)),
  ]);
}

/** `source → copy`. With a recipe fused into it, this is what computes a lazy array. */
export function copyKernel(type: Scalar, width = 1): KernelIR {
  const slots = [makeSlot("input", type, width), makeSlot("output", type, width)];
  const name = `expression of ${type}${width > 1 ? width : ""}`;
  return kernel(name, slots, (b) => times(width, (k) => b.source("element", type, 0, k)));
}

/** `(index, values, old) → values[index]`, or `old` where the index is negative. */
export function pickKernel(type: Scalar, width: number): KernelIR {
  const own = (["gather", "input", "output"] as const).map((role) => makeSlot(role, type, width, 1));
  return kernel(`pick ${type} ${width}`, [makeSlot("input", "int"), ...own], (b) => {
    const index = b.source("element", "int", 0);
    const isOld = b.op("lt", index, 0);
    return times(width, (k) => b.select(isOld, b.source("element", type, 2, k), b.source("peek", type, 1, k, [index])));
  });
}
