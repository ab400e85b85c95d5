import type { Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { checkChoice, DEPTHS, DISTANCE_MASKS, DISTANCES } from "../choices.js";
import { CV_8U, CV_32F, DIST_C, DIST_L1, DIST_L2, DIST_MASK_3, DIST_MASK_PRECISE } from "../constants.js";
import { requireRoom } from "../geometry/resample.js";
import { checkImage, type Image, ONE_INTEGER } from "../image.js";
import { imageKernels, pixelsOf } from "../kernels.js";
import source from "./distance.br";

/** Far more than any distance in an image. */
const FAR = 2 ** 30;
/** A search may loop over a whole column. A taller image is turned on its side, if that makes the columns shorter. */
const MAX_UPRIGHT = 4096;

/** The cost of a straight step, a diagonal one and a knight's move. OpenCV rounds those of DIST_L2 to 16 binary places. */
function stepsOf(distanceType: number, maskSize: number): number[] {
  if (distanceType !== DIST_L2) return distanceType === DIST_L1 ? [1, 2, 3] : [1, 1, 2];
  const costs = maskSize === DIST_MASK_3 ? [0.955, 1.3693] : [1, 1.4, 2.1969];
  const [straight, diagonal, knight = straight + diagonal] = costs.map((cost) => Math.round(cost * 2 ** 16) / 2 ** 16);
  return [straight, diagonal, knight];
}

function transform(pixels: Image, steps: number[], IS_PRECISE: boolean): Stream {
  const [height, width] = pixels.shape;
  const kernels = imageKernels(pixels, source, { FAR, IS_PRECISE });
  const blocks = [height, Math.ceil(width / 16)];
  const bits = kernels.zerosOf.over(blocks)(pixels);
  const ends = kernels.endsOf(bits);
  for (let reach = 1; reach < blocks[1]; reach *= 8) kernels.carry(ends, reach, ends);
  const gaps = kernels.gapsOf.over(pixels.shape)(kernels.summarise(bits, ends));
  let top = 1;
  while (4 * top < height) top *= 4;
  // The first search has no bounds, and ignores the rows that it is given.
  let rows = bits;
  for (let stride = top; stride > 1; stride /= 4)
    rows = kernels.bestRows.over([Math.ceil(height / stride), width])(gaps, rows, stride === top, stride, steps);
  return kernels.distances.over(pixels.shape)(gaps, rows, top === 1, steps);
}

/** Each pixel's distance to the nearest pixel that is 0, or infinity if there is none. Nothing is read back. */
export function distanceTransform(src: Image, distanceType: number, maskSize: number, dstType: number = CV_32F): Image {
  checkArity("distanceTransform", arguments, 4);
  const name = "distanceTransform";
  const { width, height } = checkImage(name, "src", src, ONE_INTEGER);
  checkChoice(name, "distanceType", distanceType, DISTANCES, [DIST_L1, DIST_L2, DIST_C]);
  checkChoice(name, "maskSize", maskSize, DISTANCE_MASKS);
  checkChoice(name, "dstType", dstType, DEPTHS, [CV_8U, CV_32F]);
  demand(dstType === CV_32F || distanceType === DIST_L1, name, "dstType", "CV_32F, except with DIST_L1", dstType);
  requireRoom(name, src, width, height);
  const isTurned = height > Math.max(width, MAX_UPRIGHT);
  const turned = (image: Image): Image => (isTurned ? image.transpose() : image);
  const isPrecise = distanceType === DIST_L2 && maskSize === DIST_MASK_PRECISE;
  return src.device.scope(() => {
    const distances = turned(transform(turned(pixelsOf(src)), stepsOf(distanceType, maskSize), isPrecise));
    return dstType === CV_8U ? distances.astype("uint8") : distances;
  });
}
