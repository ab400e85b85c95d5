// The Redis connection, and the values that clients and workers exchange through it. Every value has an expiry.

import { deserialize, serialize } from "node:v8";
import { ArgumentError } from "brooklet";
import type { Redis } from "ioredis";
import { ClusterError } from "../../library/shared/errors.js";

export interface ServerOptions {
  /** As `redis://:password@host:6379/0`, or `rediss://` for TLS. */
  readonly redis: string;
  /** The cluster's name, which its clients and workers must share. It is "brooklet" by default. */
  readonly name?: string;
}

/** Values are sent in chunks of this many bytes, so that a large one does not block the server. */
const CHUNK = 4 * 2 ** 20;
const CONNECT_MS = 3000;

/** Loads bullmq and ioredis on first use, since they are optional dependencies. */
export async function loadPeers(): Promise<[typeof import("bullmq"), { Redis: typeof Redis }]> {
  return Promise.all([import("bullmq"), import("ioredis")]).catch((cause: Error) => {
    throw new ClusterError("a cluster needs two more packages: run `npm install bullmq ioredis`", { cause });
  });
}

export class Store {
  private constructor(
    readonly redis: Redis,
    /** The server's host and port, for messages. The URL is never shown, since it may hold a password. */
    readonly address: string,
  ) {}

  static async open(url: unknown, name: string): Promise<Store> {
    // BullMQ would reject the name too, but only after connections and workers have been opened.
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
      // The error is not attached as a cause, since it may hold the failed command, and so the password.
      const { message, code } = error as NodeJS.ErrnoException;
      throw new ClusterError(`cannot connect to Redis at ${host}: ${message || code}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * Stores a value as a list of chunks. It can expire from the first chunk, and appears under `key` only when complete.
   */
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
        if (error) throw new ClusterError(`Redis at ${this.address} refuses the data: ${error.message}`);
    }
  }

  /** Gives nothing if it has expired or been removed. */
  async get<T>(key: string): Promise<T | undefined> {
    const chunks = await this.redis.lrangeBuffer(key, 0, -1);
    return chunks.length > 0 ? deserialize(Buffer.concat(chunks)) : undefined;
  }
}

/** Accepts a bare URL as the options, since an error about invalid options would quote it, password and all. */
export const acceptBareUrl = <Options extends ServerOptions>(options: Options): Options =>
  typeof options === "string" ? ({ redis: options as string } as Options) : options;
