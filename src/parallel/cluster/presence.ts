// How a cluster's clients and workers know that each other are alive. All times are the server's.

import type { Store } from "./store.js";

/** How often a worker beats, and a client renews its data. */
export const BEAT_MS = 500;
/** A worker that has not beaten for this long is not counted. */
const WORKER_SILENCE_MS = 2000;
/** A client that has not renewed its data for this long is taken for dead, unless it is still connected. */
const CLIENT_SILENCE_MS = 3000;

/** Drops the silent workers first. A script that has begun to write may go on though the server is full. */
const ROLL_CALL = `local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call("ZREMRANGEBYSCORE", KEYS[1], "-inf", now - ${WORKER_SILENCE_MS})
if ARGV[1] then
  redis.call("ZADD", KEYS[1], now, ARGV[1])
  redis.call("PEXPIRE", KEYS[1], ${WORKER_SILENCE_MS})
end
return redis.call("ZCARD", KEYS[1])`;

/** It is beside BullMQ's keys, so that a user who may reach those may reach it. */
const rollKey = ({ name }: Store): string => `bull:${name}:heartbeats`;

export const beat = (store: Store, worker: string): Promise<unknown> =>
  store.redis.eval(ROLL_CALL, 1, rollKey(store), worker);

export const countWorkers = (store: Store): Promise<number> =>
  store.redis.eval(ROLL_CALL, 1, rollKey(store)) as Promise<number>;

/**
 * Subscribes to a client's own channel, on a new connection. That lasts while the client's event loop is blocked, and
 * ends when its process does. A user who may not subscribe is judged by silence alone.
 */
export async function announceClient({ redis }: Store, channel: string): Promise<void> {
  // It does not wait for a server that has no room for it.
  const subscriber = redis.duplicate({ maxRetriesPerRequest: 0 });
  await subscriber.subscribe(channel).catch(() => subscriber.disconnect());
}

/** Whether a client still waits for the task under this key, which it renews for `lifeMs` at a time. */
export async function isWanted({ redis }: Store, task: string, lifeMs: number, channel: string): Promise<boolean> {
  const leftMs = await redis.pttl(task);
  if (leftMs < 0) return false;
  if (lifeMs - leftMs < CLIENT_SILENCE_MS) return true;
  const [, subscribers] = await redis.pubsub("NUMSUB", channel).catch(() => [channel, 0]);
  return Number(subscribers) > 0;
}
