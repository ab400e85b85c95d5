export { type CLAHE, createCLAHE } from "./clahe.js";
export { connectedComponents, connectedComponentsWithStats, type Labelling } from "./components.js";
export { calcHist, equalizeHist } from "./histogram.js";
export { integral } from "./integral.js";
export { type Moments, moments } from "./moments.js";
export { countNonZero, type Extremes, meanStdDev, minMaxLoc } from "./statistics.js";
