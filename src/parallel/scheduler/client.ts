// The interface that a pool and a cluster share.

import {
  type CompileOptions,
  createDevice,
  type Device,
  type HostArray,
  type KernelModule,
  type Kernels,
  type ParameterInfo,
  type ResultArray,
  type Shape,
} from "brooklet";
import { checkArity, checkOptions, demand } from "../../library/shared/checks.js";
import { PROGRESS_KINDS, type ProgressOptions, progressReporter } from "../../library/shared/progress.js";
import type { KernelCall } from "./arguments.js";
import { jobOf } from "./kernel-job.js";
import { includeKey, type Job, type Scheduler, type WorkerStats } from "./protocol.js";

/** A host array stands for a stream. A bare typed array has one axis. */
export type PoolArgument =
  | number
  | boolean
  | undefined
  | readonly boolean[]
  | HostArray
  | { readonly data: HostArray; readonly shape: Shape }
  | { readonly [field: string]: PoolArgument };

export interface PoolKernel {
  /** Gives each output as a flat typed array. `{ onProgress, signal }` may follow the arguments. */
  <Result = ResultArray>(...args: (PoolArgument | ProgressOptions)[]): Promise<Result>;
  /** The same kernel, making its outputs in this shape. */
  over(shape: Shape): PoolKernel;
  readonly name: string;
  readonly isReduce: boolean;
  readonly parameters: readonly ParameterInfo[];
}

/** Workers that share each call. */
export interface Pool extends AsyncDisposable {
  /** The kernels of a Brook source, or of a module from brcc, by name. */
  compile<Source extends string>(
    source: Source | KernelModule<unknown>,
    options?: CompileOptions,
  ): { [Name in keyof Kernels<Source>]: PoolKernel };
  /** Runs a module's default export, `(gpu, item, index)`, for each item, and yields the results in order. */
  map<Result = unknown>(
    module: string | URL,
    items: Iterable<unknown> | AsyncIterable<unknown>,
    options?: ProgressOptions,
  ): AsyncGenerator<Result, void>;
  stats(): { workers: WorkerStats[] };
  /** Ends every worker or connection. Calls that are under way reject. */
  dispose(): Promise<void>;
}

/**
 * Whether a call's last argument is `{ onProgress, signal }`, or empty.
 * A struct's field is never a function or a signal.
 */
function isOptions(value: unknown): boolean {
  if (Object.getPrototypeOf(value ?? 0) !== Object.prototype) return false;
  const { onProgress, signal, ...rest } = value as ProgressOptions;
  return (
    typeof onProgress === "function" ||
    signal instanceof AbortSignal ||
    (!onProgress && !signal && Object.keys(rest).length === 0)
  );
}

function bind(scheduler: Scheduler, call: KernelCall): PoolKernel {
  const { name, isReduce, parameters } = call.kernel;
  async function run(...args: unknown[]): Promise<unknown> {
    const options = checkOptions(name, (isOptions(args.at(-1)) ? args.pop() : {}) as ProgressOptions, PROGRESS_KINDS);
    const report = progressReporter(name, options);
    const { job, result } = jobOf(call, args);
    await scheduler.run(job, (done) => report({ fraction: done / job.rows, iterations: done }), options.signal);
    return result();
  }
  const over = (...args: [Shape]): PoolKernel =>
    bind(scheduler, { ...call, kernel: call.kernel.over(...args), over: [...args[0]] });
  return Object.assign(Object.defineProperty(run as PoolKernel, "name", { value: name }), {
    over,
    isReduce,
    parameters,
  });
}

async function* map(
  scheduler: Scheduler,
  module: string | URL,
  items: Iterable<unknown> | AsyncIterable<unknown>,
  options: ProgressOptions,
): AsyncGenerator<unknown, void> {
  demand(typeof module === "string" || module instanceof URL, "map", "module", "a path or a URL", module);
  demand(Symbol.iterator in Object(items) || Symbol.asyncIterator in Object(items), "map", "items", "iterable", items);
  const report = progressReporter("map", checkOptions("map", options, PROGRESS_KINDS));
  // Each item has a signal of its own, since Node warns of one with more than ten listeners.
  const [name, running] = [scheduler.nameOf(module), new Set<AbortController>()];
  const abort = (): void => {
    for (const item of running) item.abort(options.signal?.reason);
  };
  const total = (items as unknown[]).length ?? (items as Set<unknown>).size;
  const pending: Promise<unknown>[] = [];
  let [index, done] = [0, 0];
  async function start(task: { module: string; item: unknown; index: number }): Promise<unknown> {
    options.signal?.throwIfAborted();
    const own = new AbortController();
    let result: unknown;
    const accept: Job["accept"] = (_start, _end, value) => {
      result = value;
    };
    const job = { key: name, rows: 1, rowElements: 1, shared: new Map(), isPure: false, taskFor: () => task, accept };
    running.add(own);
    await scheduler.run(job, () => {}, own.signal).finally(() => running.delete(own));
    return result;
  }
  async function next(): Promise<unknown> {
    const result = await pending.shift();
    report({ fraction: ++done / (total ?? index + pending.length), iterations: done });
    return result;
  }
  options.signal?.addEventListener("abort", abort);
  try {
    for await (const item of items) {
      // The rejection is marked as handled here, and thrown when this item's turn comes.
      pending[pending.push(start({ module: name, item, index: index++ })) - 1].catch(() => {});
      if (pending.length >= scheduler.maxInFlight) yield await next();
    }
    while (pending.length > 0) yield await next();
  } finally {
    options.signal?.removeEventListener("abort", abort);
    abort();
  }
}

/** Builds a `Pool` on a scheduler. The client's own CPU device only compiles, checks, and joins partial reductions. */
export async function createClient(open: () => Promise<Scheduler>): Promise<Pool> {
  const gpu: Device = await createDevice({ backend: "cpu", threads: 1 });
  const scheduler = await open();
  const ids = new Map<string, string>();
  function compile(given: string | KernelModule<unknown>, options: CompileOptions = {}): Record<string, PoolKernel> {
    checkArity("compile", arguments, 2);
    const includes: Record<string, { file: string; text: string }> = {};
    const include: CompileOptions["include"] = (name, from) => {
      const found = options.include?.(name, from);
      if (found) includes[includeKey(name, from)] = found;
      return found;
    };
    const kernels = gpu.compile(given as string, { ...options, include });
    const { source: text, file } = typeof given === "string" ? { source: given, file: undefined } : given;
    const { precision } = options;
    const [source, id] = [{ text, file: options.file ?? file, includes, precision }, ids.get(text) ?? `${ids.size}`];
    ids.set(text, id);
    return Object.fromEntries(
      Object.entries(kernels).map(([name, kernel]) => [name, bind(scheduler, { gpu, source, id, kernel })]),
    );
  }
  return {
    compile: compile as Pool["compile"],
    map(module, items, options = {}) {
      checkArity("map", arguments, 3);
      return map(scheduler, module, items, options) as AsyncGenerator<never, void>;
    },
    stats: () => ({ workers: scheduler.stats() }),
    dispose: () => scheduler.dispose(),
    [Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose")]: () => scheduler.dispose(),
  } as Pool;
}
