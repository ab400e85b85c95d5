// The worker's side: one device, which runs tasks in turn.

import {
  type BackendName,
  type CompileOptions,
  createDevice,
  type Device,
  type KernelArgument,
  type KernelModule,
  type Kernels,
  Stream,
} from "brooklet";
import { assemble } from "../../library/shared/paths.js";
import { cloneHandle } from "../../library/shared/state.js";
import {
  failureOf,
  type HostStream,
  type Identity,
  includeKey,
  type KernelTask,
  type MapTask,
  type Task,
  type TaskArgument,
  type TaskResult,
} from "../scheduler/protocol.js";

/** A worker's place in its pool, whose first `gpus` workers are on GPUs. */
export interface Slot {
  readonly index: number;
  readonly gpus: number;
}

/** Calls `open` so that the device is on the slot's graphics card. It names the card if it chose one. */
export type OpenOnCard = (slot: Slot, open: () => Promise<Device>) => Promise<{ gpu: Device; card?: string }>;

export type Request =
  | { readonly open: BackendName | "gpu"; readonly slot: Slot }
  | { readonly task: Task; readonly share: ReadonlyMap<string, HostStream> }
  | { readonly forget: readonly string[] };

export type Reply = { readonly identity: Identity } | TaskResult;

/** The most compiled sources that a worker caches. The least recently used is dropped. */
const MAX_SOURCES = 32;

/** The same value, with `change` made to each stream in it. */
function withStreams(value: unknown, change: (stream: Stream) => unknown): unknown {
  if (value instanceof Stream) return change(value);
  if (Array.isArray(value)) return value.map((item) => withStreams(item, change));
  if (Object.getPrototypeOf(value ?? 0) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value as object).map(([key, item]) => [key, withStreams(item, change)]));
}

class Executor {
  readonly #compiled = new Map<string, Kernels>();
  readonly shared = new Map<string, Stream>();

  constructor(readonly gpu: Device) {}

  upload({ data, shape, dtype }: HostStream): Stream {
    return this.gpu.scope(() => this.gpu.stream(data, shape).astype(dtype).compute());
  }

  #streamOf(value: TaskArgument): unknown {
    if ("constant" in value) return value.constant;
    if ("blank" in value) return this.gpu.full(value.shape, 0, value.blank);
    if (!("shared" in value)) return this.upload(value);
    const stream = this.shared.get(value.shared) as Stream;
    // A scatter writes to the handle that it is given, so the cached stream is passed through a new one.
    return cloneHandle(stream);
  }

  kernel({ source, kernel: name, args, over, rows }: KernelTask): unknown {
    const key = JSON.stringify(source);
    // The client has given the note for a file that it could not find, so here that is an empty one.
    const include: CompileOptions["include"] = (file, from) =>
      source.includes[includeKey(file, from)] ?? { file, text: "" };
    // As a module, since the client has checked it, and it may be a stored one that would not compile as new text.
    const module: KernelModule<Kernels> = { source: source.text, file: source.file ?? "source" };
    const kernels = this.#compiled.get(key) ?? this.gpu.compile(module, { include, precision: source.precision });
    this.#compiled.delete(key);
    if (this.#compiled.set(key, kernels).size > MAX_SOURCES)
      this.#compiled.delete(this.#compiled.keys().next().value as string);
    const whole = kernels[name];
    const kernel = !over ? whole : rows ? whole.part(over, ...rows) : whole.over(over);
    return this.gpu.scope(() => {
      const supplied = args.map((fields) =>
        assemble(fields.map(([path, value]) => [path, this.#streamOf(value)])),
      ) as KernelArgument[];
      return withStreams(
        kernel(...supplied),
        (stream): HostStream => ({ data: stream.readSync(), shape: stream.shape, dtype: stream.dtype }),
      );
    });
  }

  async module({ module, item, index }: MapTask): Promise<unknown> {
    const { default: run } = await import(/* @vite-ignore */ /* webpackIgnore: true */ module);
    if (typeof run !== "function")
      throw new TypeError(`${module} must export a function of (gpu, item, index) as its default`);
    return withStreams(await run(this.gpu, item, index), (stream) => stream.readSync());
  }
}

/** Gives the function that answers a pool's requests. The first opens the device. */
export function serve(
  pid: number,
  send: (reply: Reply) => void,
  openOnCard: OpenOnCard = async (_slot, open) => ({ gpu: await open() }),
): (request: Request) => Promise<void> {
  let executor: Executor;
  async function answer(request: Exclude<Request, { forget: unknown }>): Promise<Reply> {
    if ("open" in request) {
      const { gpu, card } = await openOnCard(request.slot, () =>
        request.open === "gpu"
          ? createDevice({ backend: "webgl2" }).catch(() => createDevice({ backend: "webgl1" }))
          : createDevice({ backend: request.open, threads: 1 }),
      );
      executor = new Executor(gpu);
      return { identity: { backend: gpu.backend, renderer: gpu.info.renderer, pid, ...(card && { card }) } };
    }
    const { task, share } = request;
    for (const [name, host] of share) executor.shared.set(name, executor.upload(host));
    const [start, { compiles }] = [performance.now(), executor.gpu.stats()];
    const value = "module" in task ? await executor.module(task) : executor.kernel(task);
    return { value, ms: performance.now() - start, hasCompiled: executor.gpu.stats().compiles > compiles };
  }
  return async (request) => {
    if ("forget" in request) {
      for (const name of request.forget) executor.shared.get(name)?.dispose();
      for (const name of request.forget) executor.shared.delete(name);
      return;
    }
    try {
      send(await answer(request));
    } catch (error) {
      send({ failure: failureOf(error) });
    }
  };
}
