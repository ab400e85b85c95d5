export { DegeneratePointsError } from "../../shared/errors.js";
export * from "./constants.js";
export { findHomography, getPerspectiveTransform, type Homography } from "./homography.js";
export type { KeyPoint } from "./keypoints.js";
export { BFMatcher, type DMatch } from "./matcher.js";
export { type Features, ORB, ORB_create } from "./orb.js";
export type { OrbOptions } from "./orb-options.js";
export { perspectiveTransform } from "./perspective.js";
export type { Points } from "./points.js";
