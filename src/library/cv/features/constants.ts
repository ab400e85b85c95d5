// OpenCV's constants for features and homographies, with its values.

// ORB's scoreType
export const ORB_HARRIS_SCORE = 0;
export const ORB_FAST_SCORE = 1;

// findHomography's method
export const LMEDS = 4;
export const RANSAC = 8;
export const RHO = 16;

// getPerspectiveTransform's solveMethod
export const DECOMP_LU = 0;
