// Lets a library's function take host arrays beside a stream, as a kernel does.

import { type Device, type DType, type HostArray, Stream } from "brooklet";
import { checkStreams } from "./checks.js";
import { isFloat } from "./dtypes.js";

/** A stream, or a host array if another argument is a stream and so tells the device. */
export type Data<D extends DType = DType> = Stream<D> | HostArray;

type Streams<Given> = { [Name in keyof Given]: Exclude<Given[Name], HostArray> };

const isHostArray = (value: unknown): value is HostArray =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** No stream has more axes. The limit also ends the search of an array that holds itself, which `stream` then refuses. */
const MAX_RANK = 8;

const hasNumber = (data: unknown, test: (x: number) => boolean, rank = 0): boolean =>
  Array.isArray(data)
    ? rank < MAX_RANK && data.some((item) => hasNumber(item, test, rank + 1))
    : typeof data === "number" && test(data);

/** A typed array has its own dtype, as have its rows. */
const isPlain = (data: unknown, rank = 0): boolean =>
  Array.isArray(data) ? rank === MAX_RANK || isPlain(data[0], rank + 1) : !ArrayBuffer.isView(data);

/** As in an array expression, plain numbers take the dtype beside them, and a fraction beside integers is float32. */
function weakDType(data: HostArray, beside: DType): DType {
  if (isFloat(beside)) return beside;
  if (hasNumber(data, (x) => !Number.isInteger(x))) return "float32";
  return beside === "bool" ? "int32" : beside;
}

/** For numbers that are not combined with those beside them, such as a sort's keys. Whole numbers stay exact. */
function ownDType(data: HostArray, beside: DType): DType {
  if (!hasNumber(data, (x) => x !== (x | 0))) return "int32";
  const isTooLong = (x: number): boolean => Math.abs(x) > 2 ** 24 && Math.fround(x) !== x;
  return beside === "float64" || hasNumber(data, isTooLong) ? "float64" : "float32";
}

const isDoubles = (data: Data): boolean =>
  data instanceof Stream ? data.dtype === "float64" : data instanceof Float64Array;

/**
 * Calls `run` with the `given` arguments as streams on one device. Host arrays are copied to the device of the first
 * stream, and freed when `run` is done, or its promise is. A plain array follows the dtype of that stream, or float64 if
 * an argument has it. `dtypes` may name another, or "own" for one that suits its numbers. An argument that is left out of
 * `given` is not checked.
 */
export function withStreams<Given extends Record<string, Data>, Result>(
  name: string,
  given: Given,
  run: (streams: Streams<Given>) => Result,
  dtypes: { readonly [Name in keyof Given]?: DType | "own" } = {},
): Result {
  const first = Object.values(given).find((value) => value instanceof Stream);
  const streams: Record<string, Data> = { ...given };
  const copies: Stream[] = [];
  const free = (): void => {
    for (const copy of copies) copy.dispose();
  };
  let result: Result;
  try {
    for (const [what, data] of Object.entries(given)) {
      if (!first || !isHostArray(data)) continue;
      const beside = Object.values(given).some(isDoubles) ? "float64" : first.dtype;
      const copy = upload(`${name}: '${what}'`, first.device, data, beside, dtypes[what]);
      copies.push(copy);
      streams[what] = copy;
    }
    checkStreams(name, streams);
    result = run(streams as Streams<Given>);
  } catch (error) {
    free();
    throw error;
  }
  if (result instanceof Promise) return result.finally(free) as Result;
  free();
  return result;
}

function upload(what: string, gpu: Device, data: HostArray, beside: DType, named?: DType | "own"): Stream {
  try {
    if (!isPlain(data)) return gpu.stream(data);
    return gpu.stream(data, null, named === "own" ? ownDType(data, beside) : (named ?? weakDType(data, beside)));
  } catch (error) {
    // The user did not call stream(), so the message names the argument in its place.
    if (error instanceof Error) error.message = error.message.replace("the data for stream()", what);
    throw error;
  }
}
