export { Canny } from "./canny.js";
export { cornerHarris, cornerMinEigenVal, goodFeaturesToTrack } from "./corners.js";
export { calcOpticalFlowFarneback } from "./dense-flow.js";
export { calcOpticalFlowPyrLK, type TermCriteria, type Tracks } from "./flow.js";
export { HoughLines } from "./hough.js";
export { matchTemplate } from "./match.js";
