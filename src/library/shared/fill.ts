import type { DeviceInfo } from "brooklet";

/** From this many elements, a pass must keep a GPU busy. A smaller one costs little more than its draw. */
const MIN_FILLED = 1e6;

/** The most of a pass's elements that one fragment may take. */
export const mostPerFragment = ({ tuning }: DeviceInfo, elements: number): number =>
  tuning.hasSlowReads || elements < MIN_FILLED ? Infinity : elements / tuning.minFragments;
