import { type DType, formatShape, ShapeError, type Stream } from "brooklet";
import { checkArity, checkAxis, checkOptions, checkStreams, demand } from "../../shared/checks.js";
import { sliceAlong } from "./slice-along.js";

/** Each part is an object on the host, so a slip such as a count of bytes could otherwise fill its memory. */
const MAX_PARTS = 2 ** 20;

function cutsOf({ shape }: Stream, axis: number, sections: number | ArrayLike<number>): number[] {
  if (Array.isArray(sections) || ArrayBuffer.isView(sections)) {
    const cuts = Array.from(sections as ArrayLike<number>);
    demand(cuts.every(Number.isSafeInteger), "split", "sections", "an array of whole numbers", sections);
    return cuts;
  }
  const isCount = typeof sections === "number" && Number.isInteger(sections) && sections > 0 && sections <= MAX_PARTS;
  demand(isCount, "split", "sections", `a count from 1 to ${MAX_PARTS}, or an array of positions`, sections);
  if (shape[axis] % sections === 0)
    return Array.from({ length: sections - 1 }, (_, i) => ((i + 1) * shape[axis]) / sections);
  const cure = "for parts of other lengths, pass an array of the positions to cut at";
  throw new ShapeError(
    `split cannot cut axis ${axis} of the shape ${formatShape(shape)} into ${sections} equal parts; ${cure}`,
  );
}

/** Cuts an axis, the first by default, into a number of equal parts, or before each of an array of positions. The parts are lazy. */
export function split<D extends DType>(
  x: Stream<D>,
  sections: number | ArrayLike<number>,
  options: { readonly axis?: number } | number = {},
): Stream<D>[] {
  checkArity("split", arguments, 3);
  checkStreams("split", { x });
  const axis = checkAxis("split", checkOptions("split", options, { axis: "number" }).axis ?? 0, x.shape);
  const cuts = cutsOf(x, axis, sections);
  return [0, ...cuts].map((start, i) => sliceAlong(x, axis, start, cuts[i] ?? null));
}
