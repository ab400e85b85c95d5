// The client's side: parts go into a BullMQ queue, which retries them and rescues those of dead workers.

import { basename } from "node:path";
import { DisposedError } from "brooklet";
import type { Queue, QueueEvents } from "bullmq";
import { ClusterError, WorkerError } from "../../library/shared/errors.js";
import { isSmall, nextPartRows, type Speed, updateSpeed } from "../scheduler/load-balance.js";
import {
  errorOf,
  type Identity,
  type Job,
  partEnd,
  type Scheduler,
  type TaskResult,
  type WorkerStats,
} from "../scheduler/protocol.js";
import { loadPeers, type Store } from "./store.js";

/**
 * One part's entry in the queue. It holds only keys: the task, its shared streams and its answer are in the `Store`.
 */
export interface QueueEntry {
  readonly task: string;
  readonly shared: readonly (readonly [name: string, key: string])[];
  readonly lifeMs: number;
}

/** `id` tells one worker from another. */
export type Answer = TaskResult & { readonly worker?: Identity & { readonly id: string } };

export const answerKey = (task: string): string => `${task}:answer`;

const CHECK_MS = 500;
const ATTEMPTS = 3;
/** The least work in a part, since each costs a few round trips. */
const SHORTEST_MS = 40;

export class ClusterScheduler implements Scheduler {
  readonly #stats = new Map<string, WorkerStats>();
  readonly #speeds = new Map<string, Speed>();
  /** For each queued task, the callback for its end. It is given a reason if the task failed. */
  readonly #waiting = new Map<string, (reason?: string) => void>();
  /** The Redis keys of running jobs, whose expiry `#check` keeps renewing. */
  readonly #keys = new Set<string>();
  readonly #runs = new Set<(error: unknown) => void>();
  #workers = 1;
  #closed?: Error;
  #timer?: NodeJS.Timeout;
  /** Milliseconds counted in timer ticks, so that time when the client itself is blocked does not cause a timeout. */
  #clock = 0;
  /** When the server last answered, and when it last had a worker. */
  #seen = { server: 0, worker: 0 };

  private constructor(
    readonly store: Store,
    readonly queue: Queue,
    readonly events: QueueEvents,
    readonly patienceMs: number,
    readonly lifeMs: number,
  ) {
    events.on("completed", ({ jobId }) => this.#waiting.get(jobId)?.());
    events.on("failed", ({ jobId, failedReason }) => this.#waiting.get(jobId)?.(failedReason));
    // Connection errors are ignored here, since #check reports a server that stays unreachable.
    for (const source of [queue, events] as NodeJS.EventEmitter[]) source.on("error", () => {});
  }

  static async open(store: Store, name: string, patienceMs: number, lifeMs: number): Promise<ClusterScheduler> {
    const [{ Queue, QueueEvents }] = await loadPeers();
    const options = { connection: store.redis };
    const scheduler = new ClusterScheduler(
      store,
      new Queue(name, options),
      new QueueEvents(name, options),
      patienceMs,
      lifeMs,
    );
    await scheduler.events.waitUntilReady();
    scheduler.#workers = Math.max(await scheduler.#countWorkers(), 1);
    // One timer spans all jobs. With one for each, a series of short jobs would never see a tick,
    // or learn of new workers.
    const periodMs = Math.min(CHECK_MS, lifeMs / 4);
    scheduler.#timer = setInterval(() => scheduler.#runs.size > 0 && scheduler.#check(periodMs), periodMs).unref();
    return scheduler;
  }

  get maxInFlight(): number {
    return 2 * this.#workers + 2;
  }

  /** A worker knows its modules by their file names. */
  nameOf = (module: string | URL): string =>
    basename(module instanceof URL ? decodeURIComponent(module.pathname) : module);

  stats = (): WorkerStats[] => [...this.#stats.values()];

  async run(job: Job, onRows: (done: number) => void, signal?: AbortSignal): Promise<void> {
    if (this.#closed) throw this.#closed;
    signal?.throwIfAborted();
    const keys = new Set<string>();
    let [fail, isOver] = [(_: unknown): void => {}, false];
    const failure = new Promise<never>((_, reject) => {
      fail = reject;
    });
    const abort = (): void => fail(signal?.reason);
    signal?.addEventListener("abort", abort);
    if (this.#runs.add(fail).size === 1) this.#seen = { server: this.#clock, worker: this.#clock };
    const put = async (value: unknown): Promise<string> => {
      const key = `${this.queue.name}-${crypto.randomUUID()}`;
      if (isOver) throw new DisposedError("the job has ended");
      for (const set of [keys, this.#keys]) set.add(key);
      await this.store.put(key, value, this.lifeMs);
      return key;
    };
    try {
      await Promise.race([failure, this.#feed(job, onRows, put, () => isOver)]);
    } finally {
      isOver = true;
      signal?.removeEventListener("abort", abort);
      this.#runs.delete(fail);
      for (const key of keys) this.#drop(key);
    }
  }

  async dispose(): Promise<void> {
    if (this.#closed) return;
    this.#closed = new DisposedError("the cluster has been disposed");
    clearInterval(this.#timer);
    for (const fail of this.#runs) fail(this.#closed);
    const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms).unref());
    // Let the failed jobs delete their data before disconnecting, but do not wait long for a server that is gone.
    await new Promise(setImmediate);
    await Promise.race([this.store.redis.ping().catch(() => {}), pause(CHECK_MS)]);
    await Promise.race([Promise.allSettled([this.events.close(), this.queue.close()]), pause(CHECK_MS)]);
    this.events.disconnect().catch(() => {});
    this.store.redis.disconnect();
  }

  /** Keeps one more part in the queue than there are workers, so that none waits for the client. */
  async #feed(
    job: Job,
    onRows: (done: number) => void,
    put: (value: unknown) => Promise<string>,
    isOver: () => boolean,
  ): Promise<void> {
    const shared = await Promise.all([...job.shared].map(async ([name, host]) => [name, await put(host)] as const));
    const inFlight = new Set<Promise<void>>();
    let [next, done] = [0, 0];
    const send = async (start: number, end: number): Promise<void> => {
      const answer = await this.#ask({ task: await put(job.taskFor(start, end)), shared, lifeMs: this.lifeMs });
      if ("failure" in answer) throw errorOf(answer.failure);
      if (isOver()) return;
      this.#record(job, answer, (end - start) * job.rowElements);
      job.accept(start, end, answer.value);
      done += end - start;
      onRows(done);
    };
    while (done < job.rows && !isOver()) {
      while (next < job.rows && inFlight.size <= this.#workers) {
        const speeds = Array<Speed | undefined>(this.#workers + 1).fill(this.#speeds.get(job.key));
        const start = next;
        next = partEnd(
          job,
          start,
          start === 0 && isSmall(job, speeds)
            ? job.rows
            : nextPartRows(job, job.rows - start, speeds[0], speeds, SHORTEST_MS),
        );
        const part = send(start, next).then(() => void inFlight.delete(part));
        inFlight.add(part);
      }
      await Promise.race(inFlight);
    }
  }

  async #ask(entry: QueueEntry): Promise<Answer> {
    const { task } = entry;
    const ended = new Promise<string | undefined>((resolve) => this.#waiting.set(task, resolve));
    await this.queue.add("part", entry, {
      jobId: task,
      attempts: ATTEMPTS,
      removeOnComplete: true,
      removeOnFail: true,
    });
    const reason = await ended;
    this.#waiting.delete(task);
    if (reason !== undefined)
      throw new WorkerError(`a part of this job failed on every worker that tried it: ${reason}`);
    const answer = await this.store.get<Answer>(answerKey(task));
    this.#drop(task);
    if (answer) return answer;
    throw new ClusterError(`a part's data has gone from Redis at ${this.store.address}; it may be short of memory`);
  }

  #record(job: Job, { worker, ms, hasCompiled }: Exclude<Answer, { failure: unknown }>, elements: number): void {
    const { id, ...identity } = worker as NonNullable<Answer["worker"]>;
    const before = this.#stats.get(id) ?? { elements: 0, ms: 0 };
    this.#stats.set(id, { ...identity, elements: before.elements + elements, ms: before.ms + ms });
    this.#speeds.set(job.key, updateSpeed(this.#speeds.get(job.key), elements, ms, hasCompiled));
  }

  #drop(key: string): void {
    if (!this.#keys.delete(key)) return;
    this.store.redis.unlink(key, answerKey(key)).catch(() => {});
    if (this.#waiting.delete(key)) this.queue.remove(key).catch(() => {});
  }

  /** BullMQ lists the workers of every database on the server, so those of other databases are filtered out. */
  async #countWorkers(): Promise<number> {
    const own = this.store.redis.options.db ?? 0;
    return (await this.queue.getWorkers()).filter(({ db = own }) => Number(db) === own).length;
  }

  /**
   * Renews the expiry of the jobs' data, and fails the jobs if there has been no server, or no worker, for too long.
   */
  #check(periodMs: number): void {
    this.#clock += periodMs;
    const { redis, address } = this.store;
    const renewal = redis.pipeline([...this.#keys].map((key) => ["pexpire", key, this.lifeMs]));
    Promise.all([this.#countWorkers(), renewal.exec(), this.#rescue()]).then(
      ([workers]) => {
        this.#workers = Math.max(workers, 1);
        this.#seen = { server: this.#clock, worker: workers > 0 ? this.#clock : this.#seen.worker };
      },
      () => {},
    );
    const { server, worker } = this.#seen;
    const error =
      this.#clock - server > this.patienceMs + CHECK_MS
        ? new ClusterError(`Redis at ${address} has stopped answering`)
        : server - worker > this.patienceMs &&
          new WorkerError(
            `no worker is connected to Redis at ${address}; start one with \`brooklet worker --redis URL\``,
          );
    if (error) for (const fail of this.#runs) fail(error);
  }

  /**
   * Stops waiting for tasks whose event will never come: those lost in a server restart, and those already answered.
   */
  async #rescue(): Promise<void> {
    const { redis } = this.store;
    const check = async ([task, end]: [string, () => void]): Promise<void> => {
      if ((await redis.exists(answerKey(task))) || !(await redis.exists(task))) end();
    };
    await Promise.all([...this.#waiting].map(check));
  }
}
