// The values that clients and workers exchange through the server. Every value has an expiry.

import { deserialize, serialize } from "node:v8";
import type { ChainableCommander, Redis } from "ioredis";
import { ClusterError } from "../../library/shared/errors.js";

/** Values travel in chunks of this many bytes, so that a large one holds up neither the server nor a heartbeat. */
const CHUNK = 4 * 2 ** 20;

/** It never shortens a life, since clients with different expiries share the queue's keys. */
const EXTEND = `for _, key in ipairs(KEYS) do
  if redis.call("PTTL", key) < tonumber(ARGV[1]) then redis.call("PEXPIRE", key, ARGV[1]) end
end`;

async function repliesOf(steps: ChainableCommander): Promise<unknown[]> {
  const replies = (await steps.exec()) ?? [];
  for (const [error] of replies) if (error) throw error;
  return replies.map(([, reply]) => reply);
}

export class Store {
  readonly #connections: Redis[];
  #disconnectedAt = -Infinity;

  constructor(
    readonly redis: Redis,
    /** The server's host and port, for messages. The URL is never shown, since it may hold a password. */
    readonly address: string,
    /** The cluster's name. */
    readonly name: string,
  ) {
    redis.on("close", () => {
      this.#disconnectedAt = Date.now();
    });
    // BullMQ copies the connection, and never closes a copy that failed to open.
    this.#connections = [redis];
    const duplicate = redis.duplicate.bind(redis);
    redis.duplicate = ((options) => {
      const copy = duplicate(options).on("error", () => {});
      this.#connections.push(copy);
      return copy;
    }) as Redis["duplicate"];
  }

  /** Closes the connection, and every copy of it. */
  disconnect(): void {
    for (const connection of this.#connections) connection.disconnect();
  }

  /** What each of BullMQ's classes needs to use this server. Its version check needs INFO, as the ready check does. */
  get queueOptions(): { connection: Redis; skipVersionCheck: boolean } {
    return { connection: this.redis, skipVersionCheck: !this.redis.options.enableReadyCheck };
  }

  /**
   * Stores a value as a list of chunks. It can expire from the first chunk, and appears under `key` only when complete.
   */
  async put(key: string, value: unknown, lifeMs: number): Promise<void> {
    const [bytes, staging, since] = [serialize(value), `${key}:${crypto.randomUUID()}`, Date.now()];
    try {
      for (let at = 0; at < bytes.length; at += CHUNK) {
        const steps = this.redis
          .multi()
          .rpush(staging, bytes.subarray(at, at + CHUNK))
          .pexpire(staging, lifeMs);
        const [length] = await repliesOf(at + CHUNK < bytes.length ? steps : steps.rename(staging, key));
        if (length !== at / CHUNK + 1) throw this.lossSince(since);
      }
    } catch (error) {
      // The chunks that did fit would keep a full server full.
      this.redis.unlink(staging, key).catch(() => {});
      throw error;
    }
  }

  /** Gives nothing if it has expired or been removed. */
  async get<T>(key: string): Promise<T | undefined> {
    const chunks: Buffer[] = [];
    do {
      const chunk = await this.redis.lindexBuffer(key, chunks.length);
      if (!chunk) return undefined;
      chunks.push(chunk);
    } while (chunks[chunks.length - 1].length === CHUNK && chunks.length !== (await this.redis.llen(key)));
    return deserialize(Buffer.concat(chunks));
  }

  /** Makes those of these keys that exist last for `lifeMs` more, and then expire. */
  async extend(keys: readonly string[], lifeMs: number): Promise<void> {
    await this.redis.eval(EXTEND, keys.length, ...keys, lifeMs);
  }

  /** Rejects if the server takes no writes, as when it is full. It stores nothing, since the key does not exist. */
  async checkWritable(): Promise<void> {
    await this.redis.set(`${this.name}-probe`, "", "XX");
  }

  /** The error for data that was stored at the time `since`, and has gone before its expiry. */
  lossSince(since: number): ClusterError {
    return new ClusterError(
      this.#disconnectedAt >= since
        ? `Redis at ${this.address} restarted or was replaced in mid-job, and has lost the job's data`
        : `a part's data has gone from Redis at ${this.address}: it was deleted, or evicted for lack of memory`,
    );
  }

  /** Turns a refusal by the server into a `ClusterError`. The original is dropped, since it holds the command. */
  explain(error: unknown): unknown {
    if ((error as Error)?.name !== "ReplyError") return error;
    // A transaction's own error, EXECABORT, says only that one of its commands was refused.
    const { message } = (error as { previousErrors?: Error[] }).previousErrors?.[0] ?? (error as Error);
    const reason = /\bOOM\b/.test(message)
      ? "is out of memory; raise its maxmemory, or send less data at once"
      : /NOPERM|ACL failure|executing the script can't/.test(message)
        ? `does not give this user a permission that a cluster needs: ${message.replace("NOPERM ", "")}`
        : `refuses a command: ${message}`;
    return new ClusterError(`Redis at ${this.address} ${reason}`);
  }
}
