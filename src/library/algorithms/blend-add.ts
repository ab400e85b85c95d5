// `scatterAdd` by blending. Adding floats one by one would lose what a tree keeps, so every term goes as whole numbers.

import type { Stream } from "brooklet";
import { inDType, UNCHECKED, wideOf } from "../shared/dtypes.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { blends, cellsOf, copiesOf, mostTexels, sumPoints } from "../shared/points.js";
import source from "./blend-add.br";

/** The most points for one copy of the target. Their digits, each up to 256, then add up to at most 2²⁴. */
const POINTS_PER_COPY = 2 ** 16;
/** Each number is a point, while a sort moves whole rows. So it is quicker for wider ones. */
const MAX_WIDTH = 8;
/** The cells that the copies may have: this many, and a few for each number of the target and the values. */
const [FREE_CELLS, CELLS_PER_NUMBER] = [2 ** 20, 2];

/**
 * Gives the totals in the target's wide dtype, and for integers a mask of those that have not wrapped. Gives nothing if
 * the device or the sizes are better served by a sort.
 */
export function addBlended(target: Stream, indices: Stream, values: Stream): readonly Stream[] | undefined {
  const { device: gpu, shape, size: bins } = target;
  const dtype = wideOf(target.dtype);
  const width = bins / shape[0];
  const copies = copiesOf(gpu, values.size, bins, values.size / POINTS_PER_COPY);
  const isSmall = copies * bins <= FREE_CELLS + CELLS_PER_NUMBER * (values.size + bins);
  const fits = Math.max(copies * bins, values.size) <= mostTexels(gpu);
  if (BROOK_TYPES[dtype] === "double" || width > MAX_WIDTH || !isSmall || !fits || !blends(gpu)) return undefined;

  const IS_FLOAT = dtype === "float32";
  const { locate, measure, cut, join } = kernelsOf(gpu, source, { T: BROOK_TYPES[dtype], IS_FLOAT });
  const rows = inDType(indices, "int32").reshape([-1, 1]);
  const places: Stream = (width > 1 ? locate.over([rows.size, width])(rows, shape[0], width) : rows).flatten();
  const cells = cellsOf(places, bins, copies);
  const [old, terms] = [target, values].map((x) => inDType(x, dtype).flatten());
  if (!IS_FLOAT) return join(old, sumPoints(cells, cut(terms), bins, copies).astype("int32").sum(0, UNCHECKED));
  // These sums are rounded, but they repeat, since OpenGL blends points in the order in which they are drawn.
  const measures = gpu.scope(() => sumPoints(cells, measure(terms), bins, copies).sum(0));
  return [join(old, sumPoints(cells, cut(terms, places, measures), bins, copies).sum(0), measures)];
}
