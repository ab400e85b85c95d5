// The server, and the values that wait on it. All of them expire.

import { deserialize, serialize } from "node:v8";
import { ArgumentError } from "brooklet";
import type { Redis } from "ioredis";
import { ClusterError } from "../../library/shared/errors.js";

export interface ServerOptions {
  /** As `redis://:password@host:6379/0`, or `rediss://` for TLS. */
  readonly redis: string;
  /** Clients and workers meet if theirs are the same. It is "brooklet" by default. */
  readonly name?: string;
}

/** Shorter strings keep the server free for others. */
const CHUNK = 4 * 2 ** 20;
const CONNECT_MS = 3000;

/** They are optional, so they are loaded on first use. */
export async function loadPeers(): Promise<[typeof import("bullmq"), { Redis: typeof Redis }]> {
  return Promise.all([import("bullmq"), import("ioredis")]).catch((cause: Error) => {
    throw new ClusterError("a cluster needs two more packages: run `npm install bullmq ioredis`", { cause });
  });
}

export class Store {
  private constructor(
    readonly redis: Redis,
    /** The server's host and port, which unlike its URL may be shown. */
    readonly place: string,
  ) {}

  static async open(url: unknown, name: string): Promise<Store> {
    // BullMQ would refuse it too, but only once connections and workers are open.
    if (!/^[^:]+$/.test(name)) throw new ArgumentError("a cluster's 'name' must not be empty, or have a colon");
    const { protocol, host } = typeof url === "string" && URL.canParse(url) ? new URL(url) : { protocol: "", host: "" };
    if (!/^rediss?:$/.test(protocol) || !host || /[/?#].*@/.test((url as string).slice(protocol.length + 2)))
      throw new ArgumentError(
        "'redis' must be a URL such as redis://localhost:6379, with any / ? # in its password escaped",
      );
    const [, { Redis }] = await loadPeers();
    const redis = new Redis(url as string, {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => 250,
      disconnectTimeout: 0,
    });
    let timer: NodeJS.Timeout | undefined;
    try {
      await new Promise((resolve, reject) => {
        timer = setTimeout(() => reject(new Error("it does not answer")), CONNECT_MS);
        redis.on("error", reject).connect().then(resolve, reject);
      });
      return new Store(redis, host);
    } catch (error) {
      redis.disconnect();
      // The error itself may hold the command, and so the password.
      const { message, code } = error as NodeJS.ErrnoException;
      throw new ClusterError(`cannot connect to Redis at ${host}: ${message || code}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** A value is a list of binary chunks, which has its time to live from the first. */
  async put(key: string, value: unknown, lifeMs: number): Promise<void> {
    const bytes = serialize(value);
    const staging = `${key}:${crypto.randomUUID()}`;
    for (let at = 0; at < bytes.length; at += CHUNK) {
      const steps = this.redis
        .multi()
        .rpush(staging, bytes.subarray(at, at + CHUNK))
        .pexpire(staging, lifeMs);
      const replies = await (at + CHUNK < bytes.length ? steps : steps.rename(staging, key)).exec();
      for (const [error] of replies ?? [])
        if (error) throw new ClusterError(`Redis at ${this.place} refuses the data: ${error.message}`);
    }
  }

  /** Gives nothing if it has expired or been removed. */
  async get<T>(key: string): Promise<T | undefined> {
    const chunks = await this.redis.lrangeBuffer(key, 0, -1);
    return chunks.length > 0 ? deserialize(Buffer.concat(chunks)) : undefined;
  }
}

/** A bare URL stands for the options, so that no complaint about them shows its password. */
export const hidden = <Options extends ServerOptions>(options: Options): Options =>
  typeof options === "string" ? ({ redis: options as string } as Options) : options;
