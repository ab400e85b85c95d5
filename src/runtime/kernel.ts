import type { Shape } from "../backend/backend.js";
import { listGlsl } from "../backend/listing.js";
import type { Entry } from "../brook/entry.js";
import type { Parameter } from "../brook/signature.js";
import { ArgumentError, ShapeError } from "../errors.js";
import type { DType, Slot } from "../ir/kernel.js";
import { Caller } from "./caller.js";
import { checkShape, type HostArray } from "./host.js";
import { Scanner, type ScanOptions } from "./scanner.js";
import type { Home, Stream } from "./stream.js";

export type KernelArgument =
  number | boolean | undefined | readonly boolean[] | HostArray | Stream | { readonly [field: string]: KernelArgument };

// biome-ignore lint/suspicious/noExplicitAny: the dtype is in the kernel's text, so the result must fit any stream.
type AnyStream = Stream<any>;

/** A stream, or for a kernel with several outputs an array of them. The type allows either use. */
export type KernelResult = AnyStream &
  readonly [AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, AnyStream, ...AnyStream[]];

/** A parameter of a kernel. A struct has no `scalar`, `width` or `dtype`. */
export interface ParameterInfo {
  readonly name: string;
  readonly role: Parameter["role"];
  /** As it was declared, such as `float3`. */
  readonly type: string;
  readonly scalar?: Slot["type"];
  readonly width?: number;
  /** The dtype that its streams have by default. */
  readonly dtype?: DType;
  /** The axes of a gather. */
  readonly rank: number;
}

export interface Kernel {
  /** Arguments go in declared order. Outputs at the end may be left off, and are then made. */
  (...args: KernelArgument[]): KernelResult;
  /** The same kernel, making its outputs in this shape (less any vector axis). */
  over(shape: readonly number[]): Kernel;
  /** The same kernel, with each block of `[rows, columns]` results computed together, so that they share their reads. */
  tile(shape: readonly [rows: number, columns: number]): Kernel;
  /** The same kernel, giving lazy streams that fuse into whatever uses them, where it works element by element. */
  lazy(): Kernel;
  /** For a reduce kernel: the same kernel, giving the running result at every element. */
  scan(options?: ScanOptions): Kernel;
  readonly name: string;
  readonly isReduce: boolean;
  readonly parameters: readonly ParameterInfo[];
  /** The fragment shaders that it becomes for its declared dtypes, whichever back end runs it. */
  readonly glsl: string;
}

const TILE_COLUMNS = [1, 2, 4, 8, 16, 32];
const MAX_TILE_ROWS = 32;

function checkTile({ ir, isReduce }: Entry, given: unknown): [number, number] {
  if (isReduce) throw new ArgumentError(`${ir.name} is a reduce kernel, which has no tile`);
  const [rows, columns, ...more] = checkShape(given, `the shape for ${ir.name}.tile()`);
  if (rows >= 1 && rows <= MAX_TILE_ROWS && TILE_COLUMNS.includes(columns) && more.length === 0) return [rows, columns];
  throw new ShapeError(
    `the shape for ${ir.name}.tile() must be [rows, columns], with 1 to ${MAX_TILE_ROWS} rows and ${TILE_COLUMNS.join(", ")} columns`,
  );
}

/** @internal */
export function makeKernel(home: Home, entry: Entry): Kernel {
  const { ir, isReduce } = entry;
  const parameters = entry.parameters.map(({ name, role, type, parts: [{ path, slot }] }): ParameterInfo => {
    const { type: scalar, width, dtype, rank } = ir.slots[slot];
    return path.length > 0 ? { name, role, type, rank } : { name, role, type, rank, scalar, width, dtype };
  });
  // Programs are cached by the identity of their kernel, so each tile is made once.
  const tiled = new Map<string, Caller>();
  const callerFor = (given: unknown): Caller => {
    const tile = checkTile(entry, given);
    const caller = tiled.get(`${tile}`) ?? new Caller(home, { ...entry, ir: { ...ir, tile } });
    tiled.set(`${tile}`, caller);
    return caller;
  };
  let lazyCaller: Caller | undefined;
  const bind = (caller: Caller, shape?: Shape, scanner?: Scanner): Kernel => {
    const kernel = (...args: unknown[]): KernelResult => caller.call(args, shape, scanner) as KernelResult;
    const over = (given: unknown): Kernel =>
      bind(caller, checkShape(given, `the shape for ${ir.name}.over()`), scanner);
    const scan = (options: ScanOptions = {}): Kernel => bind(caller, shape, new Scanner(home, entry, options));
    const tile = (given: unknown): Kernel => bind(callerFor(given), shape);
    const lazy = (): Kernel => {
      lazyCaller ??= new Caller(home, entry, true);
      return bind(lazyCaller, shape, scanner);
    };
    const own = { name: { value: ir.name }, glsl: { get: () => listGlsl(entry) } };
    return Object.assign(Object.defineProperties(kernel as Kernel, own), {
      over,
      tile,
      lazy,
      scan,
      isReduce,
      parameters,
    });
  };
  return bind(new Caller(home, entry));
}
