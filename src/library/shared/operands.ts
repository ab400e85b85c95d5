// Lets a library's function take host arrays beside a stream, as a kernel does.

import { type DType, type HostArray, Stream } from "brooklet";
import { checkStreams } from "./checks.js";
import { isFloat } from "./dtypes.js";

/** A stream, or a host array if another argument is a stream and so tells the device. */
export type Data<D extends DType = DType> = Stream<D> | HostArray;

type Streams<Given> = { [Name in keyof Given]: Exclude<Given[Name], HostArray> };

const isHostArray = (value: unknown): value is HostArray =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** No stream has more axes. The limit also ends the search of an array that holds itself, which `stream` then refuses. */
const MAX_RANK = 8;

const hasFraction = (data: unknown, rank = 0): boolean =>
  Array.isArray(data)
    ? rank < MAX_RANK && data.some((item) => hasFraction(item, rank + 1))
    : typeof data === "number" && !Number.isInteger(data);

/** A typed array has its own dtype, as have its rows. */
const isPlain = (data: unknown, rank = 0): boolean =>
  Array.isArray(data) ? rank === MAX_RANK || isPlain(data[0], rank + 1) : !ArrayBuffer.isView(data);

/** As in an array expression, plain numbers take the dtype beside them, and a fraction beside integers is float32. */
function weakDType(data: HostArray, beside: DType): DType {
  if (isFloat(beside)) return beside;
  if (hasFraction(data)) return "float32";
  return beside === "bool" ? "int32" : beside;
}

/**
 * Calls `run` with the `given` arguments as streams on one device. Host arrays are copied to the device of the first
 * stream, and freed when `run` is done, or its promise is. `dtypes` gives a plain array its dtype, where that should not
 * follow the first stream's. An argument that is left out of `given` is not checked.
 */
export function withStreams<Given extends Record<string, Data>, Result>(
  name: string,
  given: Given,
  run: (streams: Streams<Given>) => Result,
  dtypes: { readonly [Name in keyof Given]?: DType } = {},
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
      const copy = upload(`${name}: '${what}'`, first, data, dtypes[what]);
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

function upload(what: string, beside: Stream, data: HostArray, dtype?: DType): Stream {
  const gpu = beside.device;
  try {
    return isPlain(data) ? gpu.stream(data, null, dtype ?? weakDType(data, beside.dtype)) : gpu.stream(data);
  } catch (error) {
    // The user did not call stream(), so the message names the argument in its place.
    if (error instanceof Error) error.message = error.message.replace("the data for stream()", what);
    throw error;
  }
}
