// `over`, `part`, `tile`, `lazy`, `precision` and `scan`. Each gives a kernel with one more option, so they go in any order.

import { formatShape, type Shape } from "../../base/shape.js";
import { ArgumentError, ShapeError } from "../../errors.js";
import { checkShape } from "../host/data.js";
import { limitArities } from "../host/options.js";
import type { Dispatcher } from "./dispatch.js";
import type { Kernel, ParameterInfo } from "./kernel.js";
import { checkPrecision, type Precision } from "./precision.js";
import { checkScanOptions, type ScanOptions } from "./scan-call.js";

/** What a kernel's modifiers have asked for. */
export interface KernelOptions {
  /** The shape to run over: with `rows`, that of the whole. */
  readonly shape?: Shape;
  readonly rows?: readonly [start: number, end: number];
  readonly tile?: readonly [rows: number, columns: number];
  readonly isLazy?: boolean;
  readonly precision?: Precision;
  readonly scan?: ScanOptions;
}

/** Takes the place of a call, once its kernel and its arguments have been settled. */
export type Intercept = (dispatcher: Dispatcher, args: readonly unknown[], over: Shape | undefined) => unknown;

export type Invoke = (args: readonly unknown[], intercept?: Intercept) => unknown;

/** A kernel of any front end, before its modifiers. */
export interface KernelSource {
  readonly name: string;
  readonly isReduce: boolean;
  /** Whether it has a vout or a scatter. */
  readonly hasWriters: boolean;
  parameters(): readonly ParameterInfo[];
  glsl(options: KernelOptions): string;
  /** The function that runs it with these options. */
  bind(options: KernelOptions): Invoke;
}

const ARITIES = { over: 1, part: 3, tile: 1, lazy: 0, precision: 1, scan: 1 };
const TILE_COLUMNS = [1, 2, 4, 8, 16, 32];
const MAX_TILE_ROWS = 32;

function checkTile({ name, isReduce }: KernelSource, given: unknown): KernelOptions {
  if (isReduce) throw new ArgumentError(`${name} is a reduce kernel, which has no tile`);
  const [rows, columns, ...more] = checkShape(given, `the shape for ${name}.tile()`);
  if (rows >= 1 && rows <= MAX_TILE_ROWS && TILE_COLUMNS.includes(columns) && more.length === 0)
    return { tile: [rows, columns] };
  throw new ShapeError(
    `the shape for ${name}.tile() must be [rows, columns], with 1 to ${MAX_TILE_ROWS} rows and ${TILE_COLUMNS.join(", ")} columns`,
  );
}

function checkPart(
  { name, isReduce, hasWriters }: KernelSource,
  given: unknown,
  start: number,
  end: number,
): KernelOptions {
  if (isReduce || hasWriters)
    throw new ArgumentError(`${name} has no parts, since its results are not one for each position`);
  const shape = checkShape(given, `the shape for ${name}.part()`);
  const isInside = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && end <= shape[0];
  if (isInside && end - start >= Math.min(2, shape[0]))
    return { shape, rows: end - start < shape[0] ? [start, end] : undefined };
  throw new ShapeError(
    `${name}.part() needs two or more of the rows of ${formatShape(shape)}, not ${start} up to ${end}`,
  );
}

/** The kernel that users call. */
export function makeKernel(source: KernelSource, options: KernelOptions = {}): Kernel {
  const { name, isReduce } = source;
  const invoke = source.bind(options);
  const adding = (more: KernelOptions): Kernel => makeKernel(source, { ...options, ...more });
  const modifiers: Pick<Kernel, "over" | "part" | "tile" | "lazy" | "precision" | "scan"> = {
    over(shape) {
      if (options.rows) throw new ArgumentError(`a part of ${name} has its shape already; give the new one to part()`);
      return adding({ shape: checkShape(shape, `the shape for ${name}.over()`) });
    },
    part: (shape, start, end) => adding(checkPart(source, shape, start, end)),
    tile: (shape) => adding(checkTile(source, shape)),
    lazy: () => adding({ isLazy: true }),
    precision: (given) => adding({ precision: checkPrecision(given, `the argument of ${name}.precision()`) }),
    scan(scan = {}) {
      if (!isReduce) throw new ArgumentError(`${name} is not a reduce kernel, so it cannot scan`);
      return adding({ scan: checkScanOptions(name, scan) });
    },
  };
  const kernel = Object.defineProperties((...args: unknown[]) => invoke(args), {
    name: { value: name },
    glsl: { get: () => source.glsl(options) },
    parameters: { get: () => source.parameters() },
  });
  const prepare = async (...args: unknown[]): Promise<void> =>
    (await import("./prepare.js")).prepare(invoke, args, options);
  return Object.assign(kernel as Kernel, limitArities(modifiers, ARITIES), { isReduce, prepare });
}
