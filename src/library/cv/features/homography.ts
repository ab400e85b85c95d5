import { type ResultArray, ShapeError } from "brooklet";
import { checkArity, demand, demandPositive, demandWhole } from "../../shared/checks.js";
import { DegeneratePointsError } from "../../shared/errors.js";
import { checkChoice } from "../choices.js";
import { DECOMP_LU, LMEDS, RANSAC, RHO } from "./constants.js";
import { leastSquares } from "./fit.js";
import { checkPoints, type Pair, type Points } from "./points.js";
import { adjugate, areasOf, type Matrix3, normalised, product, throughFour } from "./projective.js";
import { ransac } from "./ransac.js";

export interface Homography {
  /** Three rows of three, as `warpPerspective` takes them. */
  readonly retval: number[][];
  /** 1 for each pair that agrees with it. */
  readonly mask: ResultArray<"uint8">;
}

const LEAST_SQUARES = 0;

/** Undoes the normalising of both sets of points. The last entry becomes 1, unless it is 0 to within rounding. */
function rowsOf(h: Matrix3, from: Matrix3, to: Matrix3): number[][] {
  const m = product(adjugate(to), product(h, from));
  const terms = Math.abs(h[6] * from[2]) + Math.abs(h[7] * from[5]) + Math.abs(h[8]);
  const isZero = Math.abs(m[8]) <= 1e-12 * terms * to[0] ** 2;
  const unit = isZero ? Math.max(...m.map(Math.abs)) : m[8];
  return [0, 3, 6].map((start) => m.slice(start, start + 3).map((entry) => entry / unit + 0));
}

/** Coordinates past this size, or all closer than its inverse, would overflow in the products of a matrix's entries. */
const MAX_SCALE = 1e100;

function normalise(name: string, what: string, points: Pair[]): ReturnType<typeof normalised> {
  const result = normalised(points);
  const spread = 1 / result.scale;
  demand(spread < MAX_SCALE && spread > 1 / MAX_SCALE, name, what, "spread over between 1e-100 and 1e100", spread);
  return result;
}

/**
 * The perspective transform that takes `srcPoints` nearest to `dstPoints`. The method 0 fits all pairs by least squares.
 * RANSAC fits those that it takes to within `ransacReprojThreshold`, and gives the same answer each time.
 */
export function findHomography(
  srcPoints: Points,
  dstPoints: Points,
  method: number = LEAST_SQUARES,
  ransacReprojThreshold = 3,
  maxIters = 2000,
  confidence = 0.995,
): Homography {
  checkArity("findHomography", arguments, 6);
  const name = "findHomography";
  checkChoice(name, "method", method, { LMEDS, RANSAC, RHO }, [LEAST_SQUARES, RANSAC]);
  demandPositive(name, "ransacReprojThreshold", ransacReprojThreshold);
  demandWhole(name, "maxIters", maxIters);
  demand(
    Number.isFinite(confidence) && confidence > 0 && confidence < 1,
    name,
    "confidence",
    "between 0 and 1",
    confidence,
  );
  const [src, dst] = [checkPoints(name, "srcPoints", srcPoints), checkPoints(name, "dstPoints", dstPoints)];
  if (src.length !== dst.length)
    throw new ShapeError(`${name}: 'srcPoints' has ${src.length} points, but 'dstPoints' has ${dst.length}`);
  if (src.length < 4)
    throw new DegeneratePointsError(
      `${name}: a homography needs at least 4 pairs of points, but there are ${src.length}`,
    );
  const [from, to] = [normalise(name, "srcPoints", src), normalise(name, "dstPoints", dst)];
  const isSampled = method === RANSAC && src.length > 4;
  const trials = { threshold: ransacReprojThreshold * to.scale, maxIters, confidence };
  const { h, inliers } = isSampled
    ? (ransac(from.points, to.points, trials) ?? {})
    : { h: leastSquares(from.points, to.points), inliers: src.keys() };
  if (!h || !inliers)
    throw new DegeneratePointsError(
      `${name}: the ${src.length} pairs fix no homography; it needs 4 of which no 3 lie on one line${isSampled ? ", in the same order round each other in both images" : ""}`,
    );
  const mask = new Uint8Array(src.length);
  for (const i of inliers) mask[i] = 1;
  return { retval: rowsOf(h, from.matrix, to.matrix), mask };
}

/** The matrix for `warpPerspective` that takes four points to four others. */
export function getPerspectiveTransform(src: Points, dst: Points, solveMethod: number = DECOMP_LU): number[][] {
  checkArity("getPerspectiveTransform", arguments, 3);
  const name = "getPerspectiveTransform";
  checkChoice(name, "solveMethod", solveMethod, { DECOMP_LU });
  const [from, to] = Object.entries({ src, dst }).map(([what, given]) => {
    const points = checkPoints(name, what, given);
    if (points.length !== 4) {
      const Fault = points.length < 4 ? DegeneratePointsError : ShapeError;
      throw new Fault(`${name}: '${what}' must have 4 points, but has ${points.length}`);
    }
    const result = normalise(name, what, points);
    if (areasOf(result.points).includes(0))
      throw new DegeneratePointsError(`${name}: three points of '${what}' lie on one line`);
    return result;
  });
  return rowsOf(throughFour(from.points, to.points), from.matrix, to.matrix);
}
