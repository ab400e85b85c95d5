// What the tests of stopped and abandoned workers share.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolders } from "../support/process.ts";
import { until } from "./kernels.ts";

export const MODULE = new URL("twice.js", import.meta.url);

/** Its time grows with `rounds`, and no compiler can shorten it. */
export const LONG = `kernel void long_(int rounds, out uint r<>) {
  r = instance().x;
  for (int i = 0; i < rounds; i++) r = r * r + 1013904223u;
}`;

const folderWith = scratchFolders();

/** Code that blocks its thread. */
export const blocking = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;

/** An item that blocks its worker. `runs` gives the process of each worker that has begun it. */
export function busyItem(busyMs) {
  const mark = join(folderWith(), "runs");
  const runs = () => (existsSync(mark) ? readFileSync(mark, "utf8").split("\n").slice(0, -1).map(Number) : []);
  return { item: { busyMs, mark }, runs, begun: () => until(() => runs().length > 0) };
}

/** The result of one item. */
export const runItem = async (pool, item, options = {}) => (await pool.map(MODULE, [item], options).next()).value;

/** Rejects if `promise` hangs, sooner than the test would time out. */
export function soon(promise) {
  const timeout = new Promise((_, reject) => setTimeout(() => reject(new Error("it hangs")), 30_000).unref());
  return Promise.race([promise, timeout]);
}
