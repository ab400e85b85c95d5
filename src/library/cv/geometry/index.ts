export { copyMakeBorder } from "./make-border.js";
export { pyrDown, pyrUp } from "./pyramids.js";
export { flip, resize } from "./resize.js";
export { getRotationMatrix2D, remap, warpAffine, warpPerspective } from "./warp.js";
