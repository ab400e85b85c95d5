import type { Stream } from "brooklet";
import { argsort, cumsum, flatnonzero, searchsorted } from "brooklet/algorithms";
import { checkArity, demandOneOf } from "../../shared/checks.js";
import { CLIP, UNCHECKED } from "../../shared/dtypes.js";
import { SUM, segmentedReduce } from "../../shared/segments.js";
import { hookRoots, unmergedPairs } from "../../shared/union-find.js";
import { checkChoice, DEPTHS } from "../choices.js";
import { CV_32S } from "../constants.js";
import { checkImage, type Image, ONE_INTEGER } from "../image.js";
import { emptyOutput, imageKernels, pixelsOf } from "../kernels.js";
import source from "./components.br";

type Ints = Stream<"int32">;

export interface Labelling {
  /** How many labels there are, with the background's 0. */
  readonly retval: number;
  readonly labels: Image<"int32">;
}

function label(name: string, image: Image, connectivity: number, ltype: number): Labelling {
  const { width, height } = checkImage(name, "image", image, ONE_INTEGER);
  demandOneOf(name, "connectivity", connectivity, [4, 8]);
  checkChoice(name, "ltype", ltype, DEPTHS, [CV_32S]);
  const gpu = image.device;
  const { survey, pairs, paint } = imageKernels(image, source, { EIGHT: connectivity === 8 });
  return gpu.scope(() => {
    const [pixels, shape] = [
      pixelsOf(image).compute(),
      [height, width].map((size) => Math.ceil((4 * size) / connectivity)),
    ];
    const [starts, links] = survey(pixels, emptyOutput(image, shape, "uint8"), emptyOutput(image, shape, "uint8"));
    const runs = cumsum(starts, UNCHECKED).reshape(shape) as Ints;
    const roots = gpu.arange(runs.flatten().slice(-1).readSync()[0] + 1);
    for (let apart: Ints = pairs(runs, links, runs); apart.size > 0; apart = unmergedPairs(roots, apart))
      hookRoots(roots, apart);
    // Run 0 is the background, and components are numbered in the order of their first cells, as in OpenCV.
    const numbers = cumsum(roots.eq(gpu.arange(roots.size)), UNCHECKED);
    const labels = paint(pixels, numbers.take(roots, CLIP).sub(1).compute().take(runs, CLIP));
    return { retval: numbers.slice(-1).readSync()[0], labels };
  });
}

/** Numbers the connected regions of pixels that are not 0. It waits for the GPU. */
export function connectedComponents(image: Image, connectivity = 8, ltype: number = CV_32S): Labelling {
  checkArity("connectedComponents", arguments, 3);
  return label("connectedComponents", image, connectivity, ltype);
}

const INT_SUM = { ...SUM, T: "int" };
const INT4_MINIMUM = { T: "int4", "MERGE(a, b)": "min(a, b)", NONE: "2147483647" };

/**
 * Like `connectedComponents`, with each label's row of `stats` (CC_STAT_LEFT to
 * CC_STAT_AREA) and its centroid's x and y.
 */
export function connectedComponentsWithStats(
  image: Image,
  connectivity = 8,
  ltype: number = CV_32S,
): Labelling & { stats: Ints; centroids: Stream<"float32"> } {
  checkArity("connectedComponentsWithStats", arguments, 3);
  const { retval, labels } = label("connectedComponentsWithStats", image, connectivity, ltype);
  const [gpu, [, width]] = [image.device, labels.shape];
  return gpu.scope(() => {
    // The statistics are summed over runs of one label along a row, which are far fewer than the pixels.
    const firsts = flatnonzero(labels.ne(labels.roll(1, 1)).or(gpu.arange(width).eq(0)));
    const own = labels.take(firsts, CLIP).compute();
    const order = argsort(own);
    const ranges = { starts: searchsorted(own.take(order, CLIP), gpu.arange(retval + 1)), longest: order.size };
    const start = firsts.take(order, CLIP).compute();
    const length = firsts.slice(1).pad([0, 1], "constant", labels.size).take(order, CLIP).sub(start).compute() as Ints;
    const [x, y] = [start.mod(width), start.floorDivide(width)].map((place) => place.compute());
    const area = segmentedReduce(length, ranges, INT_SUM);
    const box = segmentedReduce(gpu.stack([x, y, x.add(length).neg(), y.add(1).neg()], 1), ranges, INT4_MINIMUM);
    const corner = box.slice(null, [null, 2]);
    const all = gpu.concatenate([corner, box.slice([0, 2]).neg().sub(corner), area.expandDims(1)], 1);
    const weights = length.astype("float32");
    const centre = [weights.sub(1).div(2).add(x), y].map((place) =>
      segmentedReduce(weights.mul(place), ranges, SUM).div(area),
    );
    const stats = area.expandDims(1).gt(0).where(all, 0).compute() as Ints;
    return { retval, labels, stats, centroids: gpu.stack(centre, 1).compute() as Stream<"float32"> };
  });
}
