import type { Shape } from "../backend/backend.js";
import { listGlsl } from "../backend/listing.js";
import type { Entry } from "../brook/entry.js";
import type { Parameter } from "../brook/signature.js";
import { ArgumentError, ShapeError } from "../errors.js";
import type { DType, Slot } from "../ir/kernel.js";
import { Caller } from "./caller.js";
import { checkShape, type HostArray } from "./host.js";
import { checkPart, partEntry } from "./part.js";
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
  /** Of a struct: each of its streams or constants, and the names that lead to it. */
  readonly fields?: readonly (Required<Pick<ParameterInfo, "scalar" | "width" | "dtype">> & {
    readonly path: readonly string[];
  })[];
}

export interface Kernel {
  /** Arguments go in declared order. Outputs at the end may be left off, and are then made. */
  (...args: KernelArgument[]): KernelResult;
  /** The same kernel, making its outputs in this shape (less any vector axis). */
  over(shape: readonly number[]): Kernel;
  /** The same kernel, making only the rows from `start` up to `end` of this shape. Inputs hold just those rows. */
  part(shape: readonly number[], start: number, end: number): Kernel;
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
  const parameters = entry.parameters.map(({ name, role, type, parts }): ParameterInfo => {
    const fields = parts.map(({ path, slot }) => {
      const { type: scalar, width, dtype } = ir.slots[slot];
      return { path, scalar, width, dtype };
    });
    const [{ path, ...plain }] = fields;
    return { name, role, type, rank: ir.slots[parts[0].slot].rank, ...(path.length > 0 ? { fields } : plain) };
  });
  const parted = new Map<number, Caller>();
  // Programs are cached by the identity of their kernel, so each tile is made once.
  const tiled = new Map<string, Caller>();
  const callerFor = (given: unknown): Caller => {
    const tile = checkTile(entry, given);
    const caller = tiled.get(`${tile}`) ?? new Caller(home, { ...entry, ir: { ...ir, tile } });
    tiled.set(`${tile}`, caller);
    return caller;
  };
  let lazyCaller: Caller | undefined;
  const part = (given: unknown, start: number, end: number): Kernel => {
    const whole = checkPart(entry, given, start, end);
    if (end - start === whole[0]) return bind(plainCaller, whole);
    const caller = parted.get(whole.length) ?? new Caller(home, partEntry(entry, whole.length));
    parted.set(whole.length, caller);
    return bind(caller, whole.with(0, end - start), undefined, [start, whole[0]]);
  };
  const bind = (caller: Caller, shape?: Shape, scanner?: Scanner, place?: readonly number[]): Kernel => {
    const kernel = (...args: unknown[]): KernelResult =>
      caller.call(place ? [place, ...args] : args, shape, scanner) as KernelResult;
    const over = (given: unknown): Kernel =>
      bind(caller, checkShape(given, `the shape for ${ir.name}.over()`), scanner);
    const scan = (options: ScanOptions = {}): Kernel => bind(caller, shape, new Scanner(home, entry, options));
    const tile = (given: unknown): Kernel => bind(callerFor(given), shape);
    const lazy = (): Kernel => {
      lazyCaller ??= new Caller(home, entry, true);
      return bind(lazyCaller, shape, scanner);
    };
    const refuse = (): never => {
      throw new ArgumentError(`a part of ${ir.name} can only be called`);
    };
    const ways = place ? { over: refuse, tile: refuse, lazy: refuse, scan: refuse } : { over, tile, lazy, scan };
    const own = { name: { value: ir.name }, glsl: { get: () => listGlsl(entry) } };
    return Object.assign(Object.defineProperties(kernel as Kernel, own), { ...ways, part, isReduce, parameters });
  };
  const plainCaller = new Caller(home, entry);
  return bind(plainCaller);
}
