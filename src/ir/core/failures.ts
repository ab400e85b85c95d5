// A kernel can fail, as when an index is out of range. It then gives a status in place of a message, which travels with
// its results and is turned back into the message when they are read.

/** The status of work that went well. Not 0, which is what a driver that has given up returns for everything. */
export const OK = 1;
/** The low half of a failure's status, which no loop's has. The high half is the number of its message. */
const FAILED = 0xffff;
/** The last number is taken: a status of all ones stands for a dropped draw. */
const MAX_MESSAGES = 0xffff;

/** The first message stands in for any past the limit. */
const messages = ["a check on the data failed"];
const numbers = new Map<string, number>();

/** The status that stands for a message. Messages are kept for good, so one should not hold a size or a value. */
export function statusOf(message: string): number {
  if (!numbers.has(message) && messages.length < MAX_MESSAGES) numbers.set(message, messages.push(message) - 1);
  return (numbers.get(message) ?? 0) * 2 ** 16 + FAILED;
}

/** The message that a status stands for, if it is a failure's. */
export const messageOf = (status: number): string | undefined =>
  (status & 0xffff) === FAILED ? messages[status >>> 16] : undefined;
