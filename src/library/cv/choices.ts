// OpenCV's constants grouped by use and keyed by name, so that an error can name the constant that it was given.

import { ArgumentError } from "brooklet";
import { demand } from "../shared/checks.js";
import {
  ADAPTIVE_THRESH_GAUSSIAN_C,
  ADAPTIVE_THRESH_MEAN_C,
  BORDER_CONSTANT,
  BORDER_ISOLATED,
  BORDER_REFLECT,
  BORDER_REFLECT_101,
  BORDER_REPLICATE,
  BORDER_TRANSPARENT,
  BORDER_WRAP,
  CHAIN_APPROX_NONE,
  CHAIN_APPROX_SIMPLE,
  CHAIN_APPROX_TC89_KCOS,
  CHAIN_APPROX_TC89_L1,
  CV_8S,
  CV_8U,
  CV_16S,
  CV_16U,
  CV_32F,
  CV_32S,
  CV_64F,
  DIST_C,
  DIST_L1,
  DIST_L2,
  DIST_MASK_3,
  DIST_MASK_5,
  DIST_MASK_PRECISE,
  INTER_AREA,
  INTER_CUBIC,
  INTER_LANCZOS4,
  INTER_LINEAR,
  INTER_LINEAR_EXACT,
  INTER_NEAREST,
  INTER_NEAREST_EXACT,
  MORPH_BLACKHAT,
  MORPH_CLOSE,
  MORPH_CROSS,
  MORPH_DILATE,
  MORPH_ELLIPSE,
  MORPH_ERODE,
  MORPH_GRADIENT,
  MORPH_HITMISS,
  MORPH_OPEN,
  MORPH_RECT,
  MORPH_TOPHAT,
  NORM_HAMMING,
  NORM_HAMMING2,
  NORM_INF,
  NORM_L1,
  NORM_L2,
  NORM_L2SQR,
  NORM_MINMAX,
  NORM_RELATIVE,
  RETR_CCOMP,
  RETR_EXTERNAL,
  RETR_FLOODFILL,
  RETR_LIST,
  RETR_TREE,
  THRESH_BINARY,
  THRESH_BINARY_INV,
  THRESH_OTSU,
  THRESH_TOZERO,
  THRESH_TOZERO_INV,
  THRESH_TRIANGLE,
  THRESH_TRUNC,
  TM_CCOEFF,
  TM_CCOEFF_NORMED,
  TM_CCORR,
  TM_CCORR_NORMED,
  TM_SQDIFF,
  TM_SQDIFF_NORMED,
} from "./constants.js";

export const DEPTHS = { CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F };
export const BORDERS = {
  BORDER_CONSTANT,
  BORDER_REPLICATE,
  BORDER_REFLECT,
  BORDER_WRAP,
  BORDER_REFLECT_101,
  BORDER_TRANSPARENT,
  BORDER_ISOLATED,
};
export const THRESHOLDS = {
  THRESH_BINARY,
  THRESH_BINARY_INV,
  THRESH_TRUNC,
  THRESH_TOZERO,
  THRESH_TOZERO_INV,
  THRESH_OTSU,
  THRESH_TRIANGLE,
};
export const ADAPTIVE_METHODS = { ADAPTIVE_THRESH_MEAN_C, ADAPTIVE_THRESH_GAUSSIAN_C };
export const NORMS = {
  NORM_INF,
  NORM_L1,
  NORM_L2,
  NORM_L2SQR,
  NORM_HAMMING,
  NORM_HAMMING2,
  NORM_RELATIVE,
  NORM_MINMAX,
};
export const MORPH_OPERATIONS = {
  MORPH_ERODE,
  MORPH_DILATE,
  MORPH_OPEN,
  MORPH_CLOSE,
  MORPH_GRADIENT,
  MORPH_TOPHAT,
  MORPH_BLACKHAT,
  MORPH_HITMISS,
};
export const MORPH_SHAPES = { MORPH_RECT, MORPH_CROSS, MORPH_ELLIPSE };
export const INTERPOLATIONS = {
  INTER_NEAREST,
  INTER_LINEAR,
  INTER_CUBIC,
  INTER_AREA,
  INTER_LANCZOS4,
  INTER_LINEAR_EXACT,
  INTER_NEAREST_EXACT,
};
export const RETRIEVAL_MODES = { RETR_EXTERNAL, RETR_LIST, RETR_CCOMP, RETR_TREE, RETR_FLOODFILL };
export const CHAIN_METHODS = { CHAIN_APPROX_NONE, CHAIN_APPROX_SIMPLE, CHAIN_APPROX_TC89_L1, CHAIN_APPROX_TC89_KCOS };
export const DISTANCES = { DIST_L1, DIST_L2, DIST_C };
export const DISTANCE_MASKS = { DIST_MASK_3, DIST_MASK_5, DIST_MASK_PRECISE };
export const MATCH_METHODS = { TM_SQDIFF, TM_SQDIFF_NORMED, TM_CCORR, TM_CCORR_NORMED, TM_CCOEFF, TM_CCOEFF_NORMED };

/** Throws unless the option `what` is one of the `supported` constants, which by default are all of the `family`. */
export function checkChoice(
  name: string,
  what: string,
  value: unknown,
  family: Readonly<Record<string, number>>,
  supported: readonly number[] = Object.values(family),
): asserts value is number {
  if (supported.includes(value as number)) return;
  const nameOf = (wanted: unknown): string | undefined => Object.keys(family).find((key) => family[key] === wanted);
  const choices = `one of ${supported.map((choice) => nameOf(choice) ?? choice).join(", ")}`;
  demand(nameOf(value) !== undefined, name, what, choices, value);
  throw new ArgumentError(`${name}: ${nameOf(value)} is not supported; '${what}' must be ${choices}`);
}
