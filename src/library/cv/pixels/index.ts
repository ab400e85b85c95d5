export { absdiff, add, addWeighted, convertScaleAbs, convertTo, multiply, subtract } from "./arithmetic.js";
export { bitwise_and, bitwise_not, bitwise_or, bitwise_xor } from "./bitwise.js";
export { inRange, LUT, merge, split } from "./channels.js";
export { cvtColor } from "./cvt-color.js";
export { normalize } from "./normalize.js";
export { adaptiveThreshold, threshold } from "./threshold.js";
