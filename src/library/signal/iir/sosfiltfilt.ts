import { formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkOptions, checkStreams, demandOneOf, demandWhole } from "../../shared/checks.js";
import { inDType } from "../../shared/dtypes.js";
import { rowsAlong } from "../rows.js";
import { cascadeOf } from "./cascade.js";
import { inWorkingDType, offsetsOf, runSections } from "./recurrence.js";
import { checkSections, checkSettles, type Section, type Sos, steadyState } from "./sections.js";
import { type Filtered, resultDType, steadyStarts } from "./sosfilt.js";

export interface SosfiltfiltOptions {
  /** The last by default. */
  readonly axis?: number;
  /** How each end is extended: turned about its last sample ("odd", the default), mirrored, repeated, or not at all. */
  readonly padtype?: "odd" | "even" | "constant" | null;
  /** The samples to add at each end. By default, three times one more than the filter's order. */
  readonly padlen?: number;
}

const NAME = "sosfiltfilt";

function defaultPadding(sections: readonly Section[]): number {
  const unused = [2, 5].map((column) => sections.filter(({ row }) => row[column] === 0).length);
  return 3 * (2 * sections.length + 1 - Math.min(...unused));
}

function extend(x: Stream, padtype: string | null, width: number): Stream {
  if (width === 0) return x;
  const padded = (mode: "edge" | "reflect"): Stream =>
    x.pad(
      [
        [0, 0],
        [width, width],
      ],
      mode,
    );
  if (padtype !== "odd") return padded(padtype === "even" ? "reflect" : "edge");
  const n = x.shape[1];
  const columns = (start: number, end: number): Stream => x.slice([0, start], [null, end]);
  const turned = (about: number, start: number): Stream =>
    columns(about, about + 1)
      .mul(2)
      .sub(columns(start, start + width).flip(1));
  return x.device.concatenate([turned(0, 1).compute(), x, turned(n - 1, n - 1 - width).compute()], 1);
}

/** Filters each signal along an axis forward and then backward, which squares the filter's gain and leaves no delay. */
export function sosfiltfilt<X extends Stream>(sos: Sos, x: X, options: SosfiltfiltOptions = {}): Filtered<X> {
  checkArity(NAME, arguments, 3);
  const given = checkSections(NAME, sos);
  checkSettles(NAME, given);
  checkStreams(NAME, { x });
  const kinds = { axis: "number", padtype: "any", padlen: "number" } as const;
  const { axis = -1, padtype = "odd", padlen = defaultPadding(given) } = checkOptions(NAME, options, kinds);
  demandOneOf(NAME, "padtype", padtype, ["odd", "even", "constant", null]);
  demandWhole(NAME, "padlen", padlen, 0);
  const width = padtype === null ? 0 : padlen;
  return x.device.scope(() => {
    const { rows, restore } = rowsAlong(NAME, x, axis);
    const n = rows.shape[1];
    if (n <= width)
      throw new ShapeError(
        `${NAME}: a signal must be longer than 'padlen', which is ${width}, but axis ${axis} of ${formatShape(x.shape)} has ${n} samples`,
      );
    if (x.size === 0) return restore(rows.astype(resultDType(x)));
    const cascade = cascadeOf(given, n + 2 * width, false);
    const { sections } = cascade;
    const signals = inWorkingDType(NAME, rows, cascade);
    // Each pass starts from a steady state, so a constant goes through it as a plain product.
    const offsets = offsetsOf(signals);
    const pass = (input: Stream): Stream =>
      x.device.scope(() => {
        const startOf = steadyStarts(sections, input.compute().slice(null, [null, 1]));
        return runSections(sections, input, { startOf }).y.flip(1);
      });
    const y = pass(pass(extend(signals.sub(offsets), padtype, width))).slice([0, width], [null, width + n]);
    return restore(inDType(y.add(offsets.mul(steadyState(sections).gain ** 2)), resultDType(x)));
  }) as Filtered<X>;
}
