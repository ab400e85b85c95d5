// The messages between a pool or cluster and its workers. They are plain data, so that they can be serialised.

import * as brooklet from "brooklet";
import { type ArrayOf, type BackendName, BrookletError, type DType, type Precision, type Shape } from "brooklet";
import { ClusterError, WorkerError } from "../../library/shared/errors.js";

/** A stream's contents on the host. */
export interface HostStream {
  readonly data: ArrayOf;
  readonly shape: Shape;
  readonly dtype: DType;
}

/** A constant, a stream, a stream that the worker holds already, or an output that is to be made in this dtype. */
export type TaskArgument = { constant: unknown } | HostStream | { shared: string } | { blank: DType; shape: Shape };

export interface Source {
  readonly text: string;
  readonly file?: string;
  readonly precision?: Precision;
  /** The included files, by `includeKey`. */
  readonly includes: Readonly<Record<string, { file: string; text: string }>>;
}

export interface KernelTask {
  readonly source: Source;
  readonly kernel: string;
  /** For each parameter, its fields with their paths. A parameter that is not a struct has one, with the path `[]`. */
  readonly args: readonly (readonly (readonly [path: readonly string[], value: TaskArgument])[])[];
  readonly over?: Shape;
  /** The rows of `over` to compute. By default, all of them. */
  readonly rows?: readonly [start: number, end: number];
}

export interface MapTask {
  readonly module: string;
  readonly item: unknown;
  readonly index: number;
}

export type Task = KernelTask | MapTask;

export interface Identity {
  readonly backend: BackendName;
  readonly renderer: string;
  readonly pid: number;
  /** The PCI address of its graphics card, or else the card's UUID, where the pool chose among several. */
  readonly card?: string;
}

export interface Failure {
  readonly name: string;
  readonly message: string;
}

/** `value` is a kernel's results with a `HostStream` for each stream, or what a module returned. */
export type TaskResult =
  { readonly value: unknown; readonly ms: number; readonly hasCompiled: boolean } | { readonly failure: Failure };

export const failureOf = (error: unknown): Failure => ({
  name: (error as Error)?.name ?? "Error",
  message: (error as Error)?.message ?? String(error),
});

/** Rebuilds an error from a worker, in its original class if that is one of Brooklet's. */
export function errorOf({ name, message }: Failure): Error {
  const own = ({ ...brooklet, ClusterError, WorkerError } as Record<string, unknown>)[name] as typeof Error | undefined;
  const isOwn = own?.prototype instanceof BrookletError && name !== "CompileError";
  return Object.assign(new (isOwn ? own : Error)(message), { name });
}

export const includeKey = (name: string, from: string): string => JSON.stringify([from, name]);

/** Work that is split by rows into parts, which can be computed separately and in any order. */
export interface Job {
  /** Jobs with the same key cost about the same for each element, and so share their measured speeds. */
  readonly key: string;
  readonly rows: number;
  readonly rowElements: number;
  /** What every part needs, by name. */
  readonly shared: ReadonlyMap<string, HostStream>;
  /** Whether a part may run twice at once, as one with no side effects can. */
  readonly isPure: boolean;
  taskFor(start: number, end: number): Task;
  accept(start: number, end: number, value: unknown): void;
}

/** The fewest rows in a part. An input sliced to one row would look like one that is to be broadcast. */
export const MIN_ROWS = 2;

/** Where a part of about `wanted` rows from `start` ends, so that neither it nor the rest is too short. */
export function partEnd({ rows }: Job, start: number, wanted: number): number {
  const end = start + Math.max(Math.ceil(wanted), MIN_ROWS);
  return end + MIN_ROWS > rows ? rows : end;
}

export interface WorkerStats extends Identity {
  /** The output elements, or for a reduction the input elements, or the items, that it has delivered. */
  readonly elements: number;
  /** The time that it spent on those. */
  readonly ms: number;
}

/** Whatever runs jobs: local workers, or a queue. */
export interface Scheduler {
  /** How many items of a `map` to have under way at once. */
  readonly maxInFlight: number;
  /** Runs a job, calling `onRows` with the count of rows done. The job fails if that throws, or the signal aborts. */
  run(job: Job, onRows: (done: number) => void, signal?: AbortSignal): Promise<void>;
  nameOf(module: string | URL): string;
  stats(): WorkerStats[];
  dispose(): Promise<void>;
}
