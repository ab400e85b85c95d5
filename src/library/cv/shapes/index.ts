export { approxPolyDP } from "./approximate.js";
export { type Contours, findContours } from "./contours.js";
export { distanceTransform } from "./distance.js";
export { arcLength, boundingRect, type Contour, contourArea, type Rect } from "./polygons.js";
export { watershed } from "./watershed.js";
