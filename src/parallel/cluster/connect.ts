// Opens the connection to a cluster's server.

import { ArgumentError } from "brooklet";
import type { Redis } from "ioredis";
import { ClusterError } from "../../library/shared/errors.js";
import { Store } from "./store.js";
import { type TlsOptions, tlsFor } from "./tls.js";

export interface ServerOptions {
  /** As `redis://:password@host:6379/0`, or `rediss://` for TLS. */
  readonly redis: string;
  /** The cluster's name, which its clients and workers must share. It is "brooklet" by default. */
  readonly name?: string;
  /** With `rediss://`: a private certificate authority, or a client certificate. */
  readonly tls?: TlsOptions;
}

export const SERVER_KINDS = { redis: "any", name: "string", tls: "any" } as const;

const CONNECT_MS = 3000;

/** Accepts a bare URL as the options, since an error about invalid options would quote it, password and all. */
export const acceptBareUrl = <Options extends ServerOptions>(options: Options): Options =>
  typeof options === "string" ? ({ redis: options as string } as Options) : options;

/** Loads bullmq and ioredis on first use, since they are optional dependencies. */
export async function loadPeers(): Promise<[typeof import("bullmq"), { Redis: typeof Redis }]> {
  return Promise.all([import("bullmq"), import("ioredis")]).catch((cause: Error) => {
    throw new ClusterError("a cluster needs two more packages: run `npm install bullmq ioredis`", { cause });
  });
}

function parse(url: unknown): URL {
  const parsed = typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol))
    if (!/[/?#].*@/.test((url as string).slice(parsed.protocol.length + 2))) return parsed;
  throw new ArgumentError(
    "'redis' must be a URL such as redis://localhost:6379, with any / ? # in its password escaped",
  );
}

function reasonOf({ message, code = "" }: NodeJS.ErrnoException, isTls: boolean): string {
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) return `${message}; give its authority as the TLS 'ca'`;
  const reason = code.startsWith("ERR_SSL") ? code : message || code;
  // A server that refuses a connection may hang up before its reason is read.
  if (!/SSL.*ALERT|ECONNRESET|EPIPE|Connection is closed/.test(`${code} ${message}`)) return reason;
  const certificate = isTls ? "want a client certificate, as the TLS 'cert' and 'key', or " : "";
  return `${reason.replace(/\.$/, "")}; it may ${certificate}have reached its maxclients`;
}

/** The error is not attached as a cause, since it may hold the failed command, and so the password. */
const cannotConnect = (redis: Redis, address: string, error: unknown): ClusterError =>
  new ClusterError(`cannot connect to Redis at ${address}: ${reasonOf(error as Error, Boolean(redis.options.tls))}`);

/** Waits for the further connection that one of BullMQ's classes opens. */
export const whenReady = ({ redis, address }: Store, user: { waitUntilReady(): Promise<unknown> }): Promise<unknown> =>
  user.waitUntilReady().catch((error) => Promise.reject(cannotConnect(redis, address, error)));

/** Whether this user may run INFO, which ioredis and BullMQ both run unless they are told not to. */
const mayRunInfo = (redis: Redis): Promise<boolean> =>
  redis.info("server").then(
    () => true,
    (error: Error) => (/NOPERM|unknown command/.test(error.message) ? false : Promise.reject(error)),
  );

export async function connect({ redis: given, name = "brooklet", tls: tlsOptions }: ServerOptions): Promise<Store> {
  // BullMQ would reject the name too, but only after connections and workers have been opened.
  if (!/^[^:]+$/.test(name)) throw new ArgumentError("a cluster's 'name' must not be empty, or have a colon");
  const url = parse(given);
  const tls = tlsFor(url, tlsOptions);
  const [, { Redis }] = await loadPeers();
  const redis = new Redis(given, {
    tls,
    lazyConnect: true,
    enableReadyCheck: false,
    maxRetriesPerRequest: null,
    retryStrategy: () => 250,
    disconnectTimeout: 0,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    redis.options.enableReadyCheck = await new Promise<boolean>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("it does not answer")), CONNECT_MS);
      const connected = redis.on("error", reject).connect();
      connected.then(() => mayRunInfo(redis)).then(resolve, reject);
    });
    return new Store(redis, url.host, name);
  } catch (error) {
    redis.disconnect();
    throw cannotConnect(redis, url.host, error);
  } finally {
    clearTimeout(timer);
  }
}
