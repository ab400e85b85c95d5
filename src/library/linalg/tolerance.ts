import { demand } from "../shared/checks.js";

/** Rounding a number to float32 can change it by more than half of this share. */
const MIN_TOLERANCE = 1e-7;

/** Refuses a relative tolerance that a result in float32 cannot meet. */
export function demandReachable(name: string, what: string, tolerance: number): void {
  const wanted = `a number from ${MIN_TOLERANCE} up, since float32 holds only seven digits`;
  demand(Number.isFinite(tolerance) && tolerance >= MIN_TOLERANCE, name, what, wanted, tolerance);
}
