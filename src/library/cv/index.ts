export * from "./constants.js";
export * from "./filters/index.js";
export * from "./geometry/index.js";
export type { Image, Point, Scalar, Size } from "./image.js";
export { fromMat, type Mat, type OpenCV, toMat } from "./mat.js";
export * from "./measures/index.js";
export * from "./pixels/index.js";
export * from "./vision/index.js";
