export { bilateralFilter } from "./bilateral.js";
export { Laplacian, Scharr, Sobel } from "./derivatives.js";
export { filter2D, sepFilter2D } from "./linear.js";
export { medianBlur } from "./median.js";
export { dilate, erode, getStructuringElement, morphologyDefaultBorderValue, morphologyEx } from "./morphology.js";
export { blur, boxFilter, GaussianBlur } from "./smooth.js";
