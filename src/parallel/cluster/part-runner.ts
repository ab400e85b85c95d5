// Runs the parts that a worker machine takes from the queue on its local pool, for as long as their clients want them.

import { hostname } from "node:os";
import { ArgumentError } from "brooklet";
import { ClusterError, WorkerError } from "../../library/shared/errors.js";
import type { PoolScheduler } from "../pool/scheduler.js";
import { failureOf, type HostStream, type Job, type Task } from "../scheduler/protocol.js";
import { isWanted } from "./presence.js";
import { type Answer, answerKey, type Excuse, type QueueEntry } from "./queue.js";
import type { Store } from "./store.js";

export class PartRunner {
  /** The shared streams fetched from Redis, by key. Each is cached until its job deletes the key. */
  readonly #held = new Map<string, { name: string; host: Promise<HostStream | undefined> }>();
  readonly #running = new Map<AbortController, QueueEntry>();
  readonly #answers = new WeakMap<Job, Answer>();

  /** `modules` has the path of each module that `map` may run, by its file name. */
  constructor(
    readonly store: Store,
    readonly pool: PoolScheduler,
    readonly modules: ReadonlyMap<string, string>,
  ) {
    pool.onPart = (job, { identity, slot }, ms, hasCompiled) =>
      this.#answers.set(job, {
        value: undefined,
        ms,
        hasCompiled,
        worker: { ...identity, id: `${hostname()} ${process.pid} ${slot.index}` },
      });
  }

  /** Stores a part's answer, or says why not. If it rejects, the queue retries the part, perhaps elsewhere. */
  async work(entry: QueueEntry): Promise<Excuse | undefined> {
    // The job's data expired while its place in the queue lived on.
    if (!entry.task) return undefined;
    const controller = new AbortController();
    this.#running.set(controller, entry);
    try {
      return await this.#attempt(entry, controller.signal);
    } catch (error) {
      const explained = this.store.explain(error);
      if (explained instanceof ClusterError) return { failure: failureOf(explained) };
      throw error;
    } finally {
      this.#running.delete(controller);
    }
  }

  /** Aborts the parts, and drops the shared streams, of jobs that have ended or whose client has died. */
  async sweep(): Promise<void> {
    for (const [controller, entry] of this.#running) if (!(await this.#isWanted(entry))) controller.abort();
    for (const [key, { name }] of this.#held)
      if (!(await this.store.redis.exists(key)) && this.#held.delete(key)) this.pool.forget([name]);
  }

  #isWanted({ task, lifeMs, client }: QueueEntry): Promise<boolean> {
    return isWanted(this.store, task, lifeMs, client);
  }

  async #attempt(entry: QueueEntry, signal: AbortSignal): Promise<Excuse | undefined> {
    const [{ store }, held, { task: key, shared: needs, lifeMs }] = [this, this.#held, entry];
    for (const [name, key] of needs) if (!held.has(key)) held.set(key, { name, host: store.get(key) });
    const [isStillWanted, task, ...hosts] = await Promise.all([
      this.#isWanted(entry),
      store.get<Task>(key),
      ...needs.map(([, key]) => held.get(key)?.host),
    ]);
    if (!task || hosts.includes(undefined)) return undefined;
    if (!isStillWanted) return "unwanted";
    const answer = await this.#compute(task, new Map(needs.map(([name], i) => [name, hosts[i] as HostStream])), signal);
    // `sweep` may have dropped a shared stream before it was uploaded, which would leave it on the device for good.
    this.pool.forget(needs.filter(([, key]) => !held.has(key)).map(([name]) => name));
    if (signal.aborted) return (await store.redis.exists(key)) ? "unwanted" : undefined;
    await store.put(answerKey(key), answer, lifeMs);
    // If the job ended meanwhile, its client has already cleaned up, and would never delete this answer.
    if (!(await store.redis.exists(key))) await store.redis.unlink(answerKey(key));
    return undefined;
  }

  #compute(task: Task, shared: Job["shared"], signal: AbortSignal): Promise<unknown> {
    let value: unknown;
    const accept: Job["accept"] = (_start, _end, result) => {
      value = result;
    };
    const taskFor = (): Task => this.#permitted(task);
    const job: Job = { key: "", rows: 1, rowElements: 1, shared, isPure: false, taskFor, accept };
    return this.pool
      .run(job, () => {}, signal)
      .then(
        () => ({ ...this.#answers.get(job), value }),
        // If local workers keep dying, the queue retries the part. Any other error is the answer.
        (error) => (error instanceof WorkerError ? Promise.reject(error) : { failure: failureOf(error) }),
      );
  }

  #permitted(task: Task): Task {
    if (!("module" in task)) return task;
    const path = this.modules.get(task.module);
    if (path) return { ...task, module: this.pool.nameOf(path) };
    throw new ArgumentError(
      `a worker on ${hostname()} may not run ${task.module}; start it with --module and that file's path`,
    );
  }
}
