// The client's side: it cuts jobs into parts for the queue, and fails them if the server or the workers are gone.

import { basename } from "node:path";
import { DisposedError } from "brooklet";
import { ClusterError, WorkerError } from "../../library/shared/errors.js";
import { isSmall, nextPartRows, type Speed, updateSpeed } from "../scheduler/load-balance.js";
import { errorOf, type Job, partEnd, type Scheduler, type WorkerStats } from "../scheduler/protocol.js";
import { whenReady } from "./connect.js";
import { announceClient, BEAT_MS, countWorkers } from "./presence.js";
import { type Answer, answerKey, PartQueue } from "./queue.js";
import type { Store } from "./store.js";

/** The least work in a part, since each costs a few round trips. */
const SHORTEST_MS = 40;

export class ClusterScheduler implements Scheduler {
  readonly #stats = new Map<string, WorkerStats>();
  readonly #speeds = new Map<string, Speed>();
  /** The Redis keys of running jobs, whose expiry `#check` keeps renewing. */
  readonly #keys = new Set<string>();
  readonly #runs = new Set<(error: unknown) => void>();
  readonly #channel: string;
  #workers = 1;
  #closed?: Error;
  #timer?: NodeJS.Timeout;
  /** Milliseconds counted in timer ticks, so that time when the client itself is blocked does not cause a timeout. */
  #clock = 0;
  /** When the server last answered, and when it last had a worker. */
  #seen = { server: 0, worker: 0 };

  /** By the wall clock: when the jobs' data was last renewed, and when it was last left to expire. */
  #renewedAt = 0;
  #lapsedAt = 0;
  /** The server's reply to the last check, if it refused it. */
  #refusal?: Error;

  private constructor(
    readonly store: Store,
    readonly parts: PartQueue,
    readonly patienceMs: number,
    readonly lifeMs: number,
  ) {
    this.#channel = `${store.name}-${crypto.randomUUID()}`;
  }

  static async open(store: Store, patienceMs: number, lifeMs: number): Promise<ClusterScheduler> {
    const scheduler = new ClusterScheduler(store, await PartQueue.create(store, lifeMs), patienceMs, lifeMs);
    try {
      await whenReady(store, scheduler.parts.events);
      scheduler.#workers = Math.max(await countWorkers(store), 1);
      await announceClient(store, scheduler.#channel);
    } catch (error) {
      await scheduler.dispose();
      throw store.explain(error);
    }
    // One timer spans all jobs. With one for each, a series of short jobs would never see a tick,
    // or learn of new workers.
    const periodMs = Math.min(BEAT_MS, lifeMs / 4);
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
    if (this.#runs.add(fail).size === 1) {
      this.#seen = { server: this.#clock, worker: this.#clock };
      this.#renewedAt = Date.now();
    }
    const put = async (value: unknown): Promise<string> => {
      const key = `${this.store.name}-${crypto.randomUUID()}`;
      if (isOver) throw new DisposedError("the job has ended");
      for (const set of [keys, this.#keys]) set.add(key);
      await this.store.put(key, value, this.lifeMs);
      return key;
    };
    try {
      await Promise.race([failure, this.#feed(job, onRows, put, () => isOver)]);
    } catch (error) {
      throw this.store.explain(error);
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
    await Promise.race([this.store.redis.ping().catch(() => {}), pause(BEAT_MS)]);
    const { events, queue } = this.parts;
    await Promise.race([Promise.allSettled([events.close(), queue.close()]), pause(BEAT_MS)]);
    this.store.disconnect();
  }

  /** Keeps one more part in the queue than there are workers, so that none waits for the client. */
  async #feed(
    job: Job,
    onRows: (done: number) => void,
    put: (value: unknown) => Promise<string>,
    isOver: () => boolean,
  ): Promise<void> {
    const since = Date.now();
    const shared = await Promise.all([...job.shared].map(async ([name, host]) => [name, await put(host)] as const));
    const inFlight = new Set<Promise<void>>();
    let [next, done] = [0, 0];
    const send = async (start: number, end: number): Promise<void> => {
      const task = await put(job.taskFor(start, end));
      if (isOver()) return;
      const answer = await this.parts.ask({ task, shared, lifeMs: this.lifeMs, client: this.#channel });
      this.#drop(task);
      // A worker took this client for dead.
      if (answer === "unwanted") return send(start, end);
      if (!answer) throw this.#lossSince(since);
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

  #lossSince(since: number): ClusterError {
    if (this.#lapsedAt < since && Date.now() - this.#renewedAt < this.lifeMs) return this.store.lossSince(since);
    return new ClusterError(
      `the job's data has expired from Redis at ${this.store.address}, since this client was blocked, asleep or cut off for longer than 'expiryMs'`,
    );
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
    this.parts.withdraw(key);
  }

  /**
   * Renews the expiry of the jobs' data, and fails the jobs if there has been no server, or no worker, for too long.
   */
  #check(periodMs: number): void {
    this.#clock += periodMs;
    const { store, parts } = this;
    const fail = (error: unknown): void => {
      for (const failRun of this.#runs) failRun(error);
    };
    const renewals = [store.extend([...this.#keys], this.lifeMs), parts.renew()];
    // Workers cannot take parts from a full server, nor say so.
    Promise.all([countWorkers(store), ...renewals, parts.rescue(), store.checkWritable()]).then(
      ([workers]) => {
        this.#workers = Math.max(workers, 1);
        this.#seen = { server: this.#clock, worker: workers > 0 ? this.#clock : this.#seen.worker };
        if (Date.now() - this.#renewedAt >= this.lifeMs) this.#lapsedAt = Date.now();
        [this.#renewedAt, this.#refusal] = [Date.now(), undefined];
      },
      (error) => {
        this.#refusal = error.name === "ReplyError" ? error : undefined;
      },
    );
    const { server, worker } = this.#seen;
    if (this.#clock - server > this.patienceMs + BEAT_MS)
      fail(this.#refusal ?? new ClusterError(`Redis at ${store.address} has stopped answering`));
    else if (server - worker > this.patienceMs)
      fail(
        new WorkerError(
          `no worker is answering through Redis at ${store.address}; start one with \`brooklet worker --redis URL\``,
        ),
      );
  }
}
