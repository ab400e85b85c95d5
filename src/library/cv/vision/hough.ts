import { LimitError, type Stream } from "brooklet";
import { flatnonzero } from "brooklet/algorithms";
import { checkArity, demand, demandPositive } from "../../shared/checks.js";
import { CLIP } from "../../shared/dtypes.js";
import { checkImage, checkNumbers, cvRound, type Image, ONE_INTEGER } from "../image.js";
import { imageKernels } from "../kernels.js";
import { countBins } from "../measures/count.js";
import { stripVoter } from "./hough-strips.js";

/** Each row is an angle. x cos θ and y sin θ come from tables, since a fused multiply-add would round differently. */
const SOURCE = `
  kernel void vote(int place<>, float across[][], float down[][], int distances, out int cell<>) {
    int angle = instance().y, y = place / shapeof(across).x, x = place - y * shapeof(across).x;
    cell = angle * distances + int(cvRound(across[angle][x] + down[angle][y])) + (distances - 1) / 2;
  }
  kernel void isPeak(int votes[][], int threshold, out bool r<>) {
    int2 p = instance().xy, last = shapeof(votes).xy - 1;
    int own = votes[p.y][p.x];
    r = own > threshold && own > (p.x > 0 ? votes[p.y][p.x - 1] : 0) && own > (p.y > 0 ? votes[p.y - 1][p.x] : 0)
      && own >= votes[p.y][p.x + 1] && own >= votes[p.y + 1][p.x];
  }`;

const NAME = "HoughLines";
/** The most votes that are counted in one batch, to bound memory. */
const BLOCK = 2 ** 22;
const MAX_CELLS = 2 ** 26;

/** Straight lines through pixels that are not 0, as `[count, 2]` of ρ and θ, the most voted first. It waits for the GPU. */
export function HoughLines(
  image: Image,
  rho: number,
  theta: number,
  threshold: number,
  srn = 0,
  stn = 0,
  minTheta = 0,
  maxTheta = Math.PI,
): Stream<"float32"> {
  checkArity("HoughLines", arguments, 8);
  const { width, height } = checkImage(NAME, "image", image, ONE_INTEGER);
  demandPositive(NAME, "rho", rho);
  demandPositive(NAME, "theta", theta);
  checkNumbers(NAME, { threshold, minTheta, maxTheta });
  demand(srn === 0 && stn === 0, NAME, "srn and stn", "0, since the multi-scale transform is not supported", [
    srn,
    stn,
  ]);
  demand(maxTheta >= minTheta, NAME, "maxTheta", "at least 'minTheta'", maxTheta);
  const { fround } = Math;
  const [step, turn] = [fround(rho), fround(theta)];
  const [count, distances] = [
    cvRound((maxTheta - minTheta) / turn),
    cvRound(fround((2 * (width + height) + 1) / step)),
  ];
  if (count * Math.max(distances, width + height) > MAX_CELLS || distances >= 2 ** 23)
    throw new LimitError(`${NAME}: ${count} angles by ${distances} distances are too many; raise 'rho' or 'theta'`);
  const angles = [fround(minTheta)];
  while (angles.length < count) angles.push(fround(angles[angles.length - 1] + turn));
  const gpu = image.device;
  const { vote, isPeak } = imageKernels(image, SOURCE);
  return gpu.scope(() => {
    const places = flatnonzero(image).expandDims(0);
    if (places.size * count * distances === 0) return gpu.zeros([0, 2]);
    const scatterVotes = (some: number[]): Stream => {
      const table = (part: (x: number) => number, size: number): Stream =>
        gpu.stream(some.map((angle) => [part(angle) * fround(1 / step)])).mul(gpu.arange(size));
      const cells = vote.over([some.length, places.size])(
        places,
        table(Math.cos, width),
        table(Math.sin, height),
        distances,
      );
      return countBins(cells, some.length * distances);
    };
    const { countVotes, perAngle } = stripVoter(image, places, fround(1 / step), distances) ?? {
      countVotes: scatterVotes,
      perAngle: Math.max(places.size, distances),
    };
    const rows = Math.max(1, Math.floor(BLOCK / perAngle));
    const parts = Array.from({ length: Math.ceil(count / rows) }, (_, i) =>
      gpu.scope(() => countVotes(angles.slice(i * rows, (i + 1) * rows))),
    );
    const votes = gpu.concatenate(parts).reshape([count, distances]).compute();
    const peaks = flatnonzero(isPeak.over(votes.shape)(votes, Math.min(Math.max(Math.floor(threshold), 0), 2 ** 30)));
    const [cells, counts] = [peaks.readSync(), votes.take(peaks, CLIP).readSync()];
    const lines = Array.from(cells.keys())
      .sort((a, b) => counts[b] - counts[a] || a - b)
      .flatMap((i) => [
        ((cells[i] % distances) - (distances - 1) / 2) * step,
        angles[0] + fround(Math.floor(cells[i] / distances) * turn),
      ]);
    return gpu.stream(Float32Array.from(lines), [cells.length, 2]);
  });
}
