import { broadcastShapes, type DType, formatShape, promoteTypes, ShapeError, type Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import { inDType, isFloat } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { type Floated, floatOf, workingDType } from "../statistics/reduction.js";
import { isDouble } from "./elementary.js";

function length(x: Stream, y: Stream): Stream {
  // Sizes past `limit`, or below its inverse, are scaled by a power of two, so that no square overflows or vanishes.
  const [limit, power] = isDouble(x) ? [2 ** 500, 2 ** 600] : [2 ** 50, 2 ** 90];
  const larger = x.abs().fmax(y.abs());
  const one = x.device.ones([], x.dtype);
  const scaled = (ifLarge: number, ifSmall: number): Stream =>
    larger.gt(limit).where(ifLarge, larger.lt(1 / limit).where(ifSmall, one));
  const scale = scaled(1 / power, power);
  const root = x.mul(scale).square().add(y.mul(scale).square()).sqrt();
  return larger.isinf().where(larger, root.mul(scaled(power, 1 / power)));
}

/** The root of x² + y², with no overflow on the way. As in C, it is infinite if either is, even beside NaN. */
export function hypot<D extends DType>(x: Stream<D>, y: Stream<D> | number): Stream<Floated<D>>;
export function hypot(x: Data | number, y: Data | number): Stream;
export function hypot(x: Data | number, y: Data | number): Stream {
  checkArity("hypot", arguments, 2);
  const isSwapped = typeof x === "number";
  const [first, second] = (isSwapped ? [y, x] : [x, y]) as [Data, Data | number];
  const given = typeof second === "number" ? { x: first } : { x: first, y: second };
  const beside = [first, second].find((data) => (data as Stream)?.device) as Stream | undefined;
  const weak = beside && floatOf(beside.dtype);
  const run = (streams: { x: Stream; y?: Stream }): Stream =>
    streams.x.device.scope(() => {
      const { x, y = x.device.full([], second as number, floatOf(x.dtype)) } = streams;
      if (!broadcastShapes(x.shape, y.shape))
        throw new ShapeError(
          `hypot cannot broadcast the shapes ${formatShape(x.shape)} and ${formatShape(y.shape)} together`,
        );
      const dtype = isFloat(x.dtype) || isFloat(y.dtype) ? floatOf(promoteTypes(x.dtype, y.dtype)) : "float32";
      return inDType(length(inDType(x, workingDType(dtype)), inDType(y, workingDType(dtype))), dtype);
    });
  return withStreams("hypot", given as { x: Data; y: Data }, run, { x: weak, y: weak });
}
