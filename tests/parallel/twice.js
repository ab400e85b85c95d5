import { DeviceLostError } from "brooklet";

/** A module for `map`. An item is a number, or says what to do instead. */
export default async function twice(gpu, item, index) {
  if (item === "fail") throw new Error(`item ${index} failed`);
  if (item === "die") process.exit(3);
  if (item === "spin") for (;;);
  if (item.losing === process.pid) throw new DeviceLostError("the context was lost");
  if (item.losing) return process.pid;
  await new Promise((resolve) => setTimeout(resolve, item));
  return { index, twice: gpu.stream([item]).mul(2) };
}
