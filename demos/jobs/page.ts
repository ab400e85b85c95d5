// Scans a page: finds the frame of a puzzle in a photograph of a newspaper, straightens it, evens out the light, and saves
// it in black and white. Run it as `npx tsx page.ts [backend]`.
import { fileURLToPath } from "node:url";
import { type BackendName, createDevice } from "brooklet";
import * as cv from "brooklet/cv";

const SIDE = 450;
const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const photo = await cv.imread(gpu, fileURLToPath(new URL("data/newspaper.png", import.meta.url)), cv.IMREAD_GRAYSCALE);

// The frame is the outline of ink that encloses the most, and four of its points are corners.
const smooth = cv.GaussianBlur(photo, [5, 5], 0);
const ink = cv.adaptiveThreshold(smooth, 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY_INV, 15, 5);
const { contours } = cv.findContours(ink, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
const outline = contours.reduce((a, b) => (cv.contourArea(b) > cv.contourArea(a) ? b : a));
const corners = cv.approxPolyDP(outline, 0.02 * cv.arcLength(outline, true), true);
if (corners.length !== 4) throw new Error(`the largest outline has ${corners.length} corners, not 4`);

// An outline runs anticlockwise, so only its top left corner has to be found.
const sums = corners.map(([x, y]) => x + y);
const first = sums.indexOf(Math.min(...sums));
const from = [...corners.slice(first), ...corners.slice(0, first)];
const to = [0, 0, 0, 1, 1, 1, 1, 0].map((end) => end * (SIDE - 1));
const straight = cv.warpPerspective(photo, cv.getPerspectiveTransform(from, to), [SIDE, SIDE]);

const even = cv.createCLAHE(2, [4, 4]).apply(straight);
const page = cv.adaptiveThreshold(even, 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 25, 15);
await cv.imwrite("page.png", page);
console.log(`corners: ${JSON.stringify(from)}`);
console.log(`page.png is ${(100 - (100 * cv.countNonZero(page)) / SIDE ** 2).toFixed(1)}% ink`);
gpu.dispose();
