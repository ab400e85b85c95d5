import { appendFileSync } from "node:fs";
import { loseContext } from "../support/lose-context.js";

const NEVER = new Int32Array(new SharedArrayBuffer(4));

/** A module for `map`. An item is a number, or says what to do instead. */
export default async function twice(gpu, item, index) {
  if (item.mark) appendFileSync(item.mark, `${process.pid}\n`);
  if (item === "fail") throw new Error(`item ${index} failed`);
  if (item === "die") process.exit(3);
  if (item === "spin") for (;;);
  if (item.busyMs) {
    Atomics.wait(NEVER, 0, 0, item.busyMs);
    return process.pid;
  }
  if (item.losing === process.pid) {
    const x = gpu.stream([1]);
    loseContext();
    return x.item();
  }
  if (item.losing) return process.pid;
  await new Promise((resolve) => setTimeout(resolve, item));
  return { index, twice: gpu.stream([item]).mul(2) };
}
