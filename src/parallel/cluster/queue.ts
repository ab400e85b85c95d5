// A client's end of the BullMQ queue, which retries parts and rescues those of dead workers.

import { setImmediate } from "node:timers/promises";
import type { Queue, QueueEvents } from "bullmq";
import { WorkerError } from "../../library/shared/errors.js";
import { errorOf, type Failure, type Identity, type TaskResult } from "../scheduler/protocol.js";
import { loadPeers } from "./connect.js";
import type { Store } from "./store.js";

/**
 * One part's entry in the queue. It holds only keys: the task, its shared streams and its answer are in the `Store`.
 */
export interface QueueEntry {
  readonly task: string;
  readonly shared: readonly (readonly [name: string, key: string])[];
  readonly lifeMs: number;
  /** The channel that the client subscribes to. */
  readonly client: string;
}

/** What a worker says through the queue when it stores no answer: that the client seemed gone, or why it could not. */
export type Excuse = "unwanted" | { readonly failure: Failure };

/** `id` tells one worker from another. */
export type Answer = TaskResult & { readonly worker?: Identity & { readonly id: string } };

export const answerKey = (task: string): string => `${task}:answer`;

const ATTEMPTS = 3;
/** The keys that BullMQ keeps for a queue as a whole. It gives them no expiry, nor its jobs. */
const QUEUE_KEYS = ["wait", "active", "stalled", "marker", "events", "meta", "id"];

interface Waiter {
  resolve(excuse?: Excuse): void;
  reject(error: Error): void;
  /** Set while the task is in the queue, or should be. It counts the checks in a row that did not find it. */
  misses?: number;
}

export class PartQueue {
  readonly #waiting = new Map<string, Waiter>();

  private constructor(
    readonly store: Store,
    readonly queue: Queue,
    readonly events: QueueEvents,
    readonly lifeMs: number,
  ) {
    events.on("completed", ({ jobId, returnvalue }) => this.#waiting.get(jobId)?.resolve(returnvalue as Excuse));
    events.on("failed", ({ jobId, failedReason }) =>
      this.#waiting
        .get(jobId)
        ?.reject(new WorkerError(`a part of this job failed on every worker that tried it: ${failedReason}`)),
    );
    // Connection errors are ignored here, since the scheduler reports a server that stays unreachable.
    for (const source of [queue, events] as NodeJS.EventEmitter[]) source.on("error", () => {});
  }

  static async create(store: Store, lifeMs: number): Promise<PartQueue> {
    const [{ Queue, QueueEvents }] = await loadPeers();
    const events = new QueueEvents(store.name, { ...store.queueOptions, autorun: false });
    // BullMQ would read no event if it may not name its connection. The name is only for CLIENT LIST.
    events.getBackend().setName = async () => {};
    events.run().catch(() => {});
    return new PartQueue(
      store,
      new Queue(store.name, { ...store.queueOptions, skipMetasUpdate: true }),
      events,
      lifeMs,
    );
  }

  /** Gives a part's answer; or "unwanted" if a worker took this client for dead; or nothing if data has gone. */
  async ask(entry: QueueEntry): Promise<Answer | "unwanted" | undefined> {
    const { task } = entry;
    const options = { jobId: task, attempts: ATTEMPTS, removeOnComplete: true, removeOnFail: true };
    const excuse = await new Promise<Excuse | undefined>((resolve, reject) => {
      const waiter: Waiter = { resolve, reject };
      this.#waiting.set(task, waiter);
      // The expiry goes right behind the job, not after the reply, by which time this process may have been killed.
      const expiry = setImmediate().then(() => this.renew([task]));
      Promise.all([this.queue.add("part", entry, options), expiry]).then(() => {
        waiter.misses = 0;
      }, reject);
    });
    this.#waiting.delete(task);
    if (excuse && excuse !== "unwanted") throw errorOf(excuse.failure);
    return excuse ?? this.store.get<Answer>(answerKey(task));
  }

  withdraw(task: string): void {
    if (this.#waiting.delete(task)) this.queue.remove(task).catch(() => {});
  }

  /** Renews the expiry of the queue, and of these tasks' places in it. */
  renew(tasks: readonly string[] = [...this.#waiting.keys()]): Promise<void> {
    return this.store.extend([...QUEUE_KEYS, ...tasks].map(this.queue.toKey), this.lifeMs);
  }

  /** Stops waiting for tasks whose event may never come: those already answered, and those that the server has lost. */
  async rescue(): Promise<void> {
    const { redis } = this.store;
    const check = async ([task, waiter]: [string, Waiter]): Promise<void> => {
      if (waiter.misses === undefined) return;
      const [answers, left] = await Promise.all([
        redis.exists(answerKey(task)),
        redis.exists(task, this.queue.toKey(task)),
      ]);
      // A job also leaves the queue when it ends, so its event is given time to arrive.
      waiter.misses = left < 2 ? waiter.misses + 1 : 0;
      if (answers > 0 || waiter.misses > 2) waiter.resolve();
    };
    await Promise.all([...this.#waiting].map(check));
  }
}
