// Arrays on the host, between a file and a stream.

import {
  ArgumentError,
  type ArrayOf,
  type Device,
  type DType,
  type HostArray,
  type Shape,
  ShapeError,
  Stream,
  TYPED_ARRAYS,
} from "brooklet";
import { demand } from "../shared/checks.js";
import { isFloat } from "../shared/dtypes.js";

/** What can be written: a stream, a host array or a number. Plain numbers are float64, as in NumPy. */
export type Saveable = Stream | HostArray | number;

export interface Contents {
  readonly values: ArrayOf;
  readonly shape: Shape;
  readonly dtype: DType;
}

const DTYPES: Readonly<Record<string, DType>> = {
  Float32Array: "float32",
  Float64Array: "float64",
  Int8Array: "int32",
  Int16Array: "int16",
  Int32Array: "int32",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
};

const MAX_RANK = 8;

const dtypeOf = (data: unknown): DType | undefined => DTYPES[Object.prototype.toString.call(data).slice(8, -1)];
const isList = (data: unknown): data is ArrayLike<unknown> => Array.isArray(data) || dtypeOf(data) !== undefined;

function flatten(name: string, what: string, data: unknown): Contents {
  const shape: number[] = [];
  for (let level = data; isList(level) && shape.length < MAX_RANK; level = level[0]) shape.push(level.length);
  const numbers: number[] = [];
  const visit = (level: unknown, axis: number): void => {
    if (axis === shape.length) {
      demand(typeof level === "number", name, what, "a stream, or made of numbers", level);
      numbers.push(level);
    } else if (!isList(level) || level.length !== shape[axis])
      throw new ShapeError(`${name}: the rows of '${what}' differ in length`);
    else for (let i = 0; i < level.length; i++) visit(level[i], axis + 1);
  };
  visit(data, 0);
  return { values: Float64Array.from(numbers), shape, dtype: "float64" };
}

/** The numbers as they are at the time of the call. */
export async function contentsOf(name: string, what: string, x: Saveable): Promise<Contents> {
  if (x instanceof Stream) return { values: await x.read(), shape: x.shape, dtype: x.dtype };
  const dtype = dtypeOf(x);
  if (!dtype) return flatten(name, what, x);
  const values = new TYPED_ARRAYS[dtype](x as ArrayOf);
  return { values, shape: [values.length], dtype };
}

/** Puts a file's numbers on a device, in the `wanted` dtype if each of them fits it. */
export function upload(name: string, gpu: Device, { values, shape, dtype }: Contents, wanted = dtype): Stream {
  try {
    return gpu.stream(values, shape, wanted);
  } catch (error) {
    // The user did not call stream(), so the message names the file in its place.
    if (error instanceof Error) error.message = error.message.replace(/the (data|shape) for stream\(\)/, `${name}: it`);
    throw error;
  }
}

/** Whole numbers of 64 bits as doubles. One that would change is an error, unless the caller asks for floats. */
export function fromBigInts(name: string, big: BigInt64Array | BigUint64Array, wanted?: DType): Float64Array {
  const [values, mayRound] = [new Float64Array(big.length), wanted !== undefined && isFloat(wanted)];
  for (let i = 0; i < big.length; i++) {
    values[i] = Number(big[i]);
    if (!mayRound && Math.abs(values[i]) >= 2 ** 53 && (big[i] > 2n ** 53n || big[i] < -(2n ** 53n)))
      throw new ArgumentError(
        `${name}: ${big[i]}, at index ${i}, is past 2^53, up to which an int64 is exact here; { dtype: "float64" } rounds it`,
      );
  }
  return values;
}
