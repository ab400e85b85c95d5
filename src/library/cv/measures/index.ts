export { connectedComponents, connectedComponentsWithStats, type Labelling } from "./components.js";
export { calcHist, equalizeHist } from "./histogram.js";
export { type Moments, moments } from "./moments.js";
export { countNonZero, type Extremes, integral, meanStdDev, minMaxLoc } from "./statistics.js";
