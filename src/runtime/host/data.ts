// Checks and converts the data that comes from the host.

import { type ArrayOf, type DType, isFloat, RANGES, TYPED_ARRAYS } from "../../base/dtype.js";
import { type Shape, sizeOf } from "../../base/shape.js";
import { ArgumentError, LimitError, ShapeError } from "../../errors.js";

export type TypedArray =
  | (Float32Array | Float64Array | Int32Array | Uint32Array | Uint8Array)
  | (Int8Array | Int16Array | Uint16Array | Uint8ClampedArray);

/** Numbers, or arrays of one length that hold the same again. */
export type NestedArray = readonly number[] | readonly (NestedArray | TypedArray)[];

export type HostArray = TypedArray | NestedArray;

/** The dtype of a stream that is made from an array. */
export type DTypeOf<Data> = Data extends Uint8Array | Uint8ClampedArray
  ? "uint8"
  : Data extends Int16Array
    ? "int16"
    : Data extends Uint16Array
      ? "uint16"
      : Data extends Int8Array | Int32Array
        ? "int32"
        : Data extends Uint32Array
          ? "uint32"
          : Data extends Float64Array
            ? "float64"
            : "float32";

export const MAX_RANK = 8;

/** By tag rather than by class, since an array may come from another realm. */
const DTYPES: Readonly<Record<string, DType>> = {
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
  Int8Array: "int32",
  Int16Array: "int16",
  Int32Array: "int32",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
};

/** From these sizes up, a finite number would become an infinity. */
const OVERFLOWS: Readonly<Partial<Record<DType, number>>> = { float16: 65520, float32: 2 ** 128 - 2 ** 103 };

export const isTypedArray = (value: unknown): value is TypedArray => ArrayBuffer.isView(value) && "length" in value;

export const isHostArray = (value: unknown): value is HostArray => Array.isArray(value) || isTypedArray(value);

export const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** A few words on a value that was not what was wanted. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `the BigInt ${value}`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  const tag = tagOf(value);
  if (tag === "Promise") return "a Promise (await it first)";
  const noun = tag === "Object" || tag === "Array" ? tag.toLowerCase() : tag;
  return `${/^[aeioAEHIO]/.test(noun) ? "an" : "a"} ${noun}${isHostArray(value) ? ` of length ${value.length}` : ""}`;
}

/** Whether `gpu.image` takes it. */
export const isPicture = (value: unknown): boolean =>
  /^(HTML(Image|Video|Canvas)Element|OffscreenCanvas|Image(Bitmap|Data)|VideoFrame)$/.test(tagOf(value));

/** The same as `describe`, where a stream or an array is wanted. */
export const describeData = (value: unknown): string =>
  describe(value) + (isPicture(value) ? "; make a stream of it with gpu.image(source)" : "");

export function checkDType(dtype: unknown, what: string): DType {
  if (typeof dtype === "string" && Object.hasOwn(TYPED_ARRAYS, dtype)) return dtype as DType;
  throw new ArgumentError(`${what} must be one of ${Object.keys(TYPED_ARRAYS).join(", ")}, but is ${describe(dtype)}`);
}

/** A frozen copy of a shape that a user gave. */
export function checkShape(shape: unknown, what: string): Shape {
  if (!isHostArray(shape))
    throw new ShapeError(`${what} must be an array of sizes, such as [2, 3], but is ${describe(shape)}`);
  if (shape.length > MAX_RANK) throw new LimitError(`${what} has ${shape.length} axes, and the limit is ${MAX_RANK}`);
  const sizes = Array.from(shape as ArrayLike<unknown>, (size) => {
    if (typeof size === "number" && Number.isSafeInteger(size) && size >= 0) return size;
    throw new ShapeError(`${what} must hold whole numbers from 0 up, but holds ${describe(size)}`);
  });
  return Object.freeze(sizes);
}

/** Whether a dtype holds a number without changing it by more than float rounding. */
export function fits(value: unknown, dtype: DType): value is number {
  if (typeof value !== "number") return false;
  return isFloat(dtype) || (Number.isInteger(value) && value >= RANGES[dtype][0] && value <= RANGES[dtype][1]);
}

export function wantedNumber(dtype: DType): string {
  return isFloat(dtype) ? "a number" : `a whole number from ${RANGES[dtype].join(" to ")}`;
}

/** Host data whose size is known, and which has not yet been copied. */
export interface HostData {
  readonly dtype: DType;
  readonly shape: Shape;
  flatten(): ArrayOf;
}

/** A Float32Array is also how the host holds float16. */
function dtypeOf(data: TypedArray, wanted: DType): DType | undefined {
  const dtype = DTYPES[tagOf(data)];
  return dtype === "float32" && wanted === "float16" ? wanted : dtype;
}

/** A plain array takes the dtype `plain`. `what` names the data in messages. */
export function inspect(data: unknown, what: string, plain: DType = "float32"): HostData {
  if (isTypedArray(data)) {
    const tag = tagOf(data);
    const dtype = dtypeOf(data, plain);
    if (!dtype)
      throw new ArgumentError(
        `${what} is ${describe(data)}, which no stream can hold; convert it with Float32Array.from or Int32Array.from`,
      );
    const array = TYPED_ARRAYS[dtype];
    return {
      dtype,
      shape: Object.freeze([data.length]),
      flatten: () => (tag === array.name ? (data as ArrayOf) : new array(data)),
    };
  }
  if (!Array.isArray(data))
    throw new ArgumentError(`${what} must be a typed array or an array of numbers, but is ${describeData(data)}`);
  const shape: number[] = [];
  let rows: unknown = data;
  for (let level: unknown = data; isHostArray(level); level = level[0]) {
    if (shape.push(level.length) > MAX_RANK)
      throw new LimitError(`${what} is nested deeper than the limit of ${MAX_RANK} axes`);
    rows = level;
  }
  const dtype = (isTypedArray(rows) && dtypeOf(rows, plain)) || plain;
  return { dtype, shape: Object.freeze(shape), flatten: () => flatten(data, shape, dtype, what) };
}

/** Host data in a dtype that need not be its own. Each number must fit it. */
export function inspectAs(data: unknown, what: string, dtype: DType): HostData {
  const own = inspect(data, what, dtype);
  const { shape } = own;
  return own.dtype === dtype ? own : { dtype, shape, flatten: () => flatten(data as HostArray, shape, dtype, what) };
}

function flatten(data: HostArray, shape: Shape, dtype: DType, what: string): ArrayOf {
  const flat = new TYPED_ARRAYS[dtype](sizeOf(shape));
  const overflow = OVERFLOWS[dtype] ?? Infinity;
  let next = 0;
  const visit = (level: unknown, axis: number, path: string): void => {
    if (!isHostArray(level) || level.length !== shape[axis]) {
      throw new ShapeError(
        `${what} is ragged: ${path} should be an array of length ${shape[axis]}, but is ${describe(level)}`,
      );
    }
    for (let i = 0; i < level.length; i++) {
      const item: unknown = level[i];
      if (axis + 1 < shape.length) visit(item, axis + 1, `${path}[${i}]`);
      else if (fits(item, dtype)) {
        if (Math.abs(item) >= overflow && Number.isFinite(item))
          throw new ArgumentError(
            `${what} holds ${item} at ${path}[${i}], which ${dtype} would make infinite; use a wider dtype`,
          );
        flat[next++] = item;
      } else if (isHostArray(item))
        throw new ShapeError(`${what} is ragged: ${path}[${i}] should be a number, but is ${describe(item)}`);
      else
        throw new ArgumentError(
          `${what} holds ${describe(item)} at ${path}[${i}], where ${wantedNumber(dtype)} is needed`,
        );
    }
  };
  visit(data, 0, "");
  return flat;
}
