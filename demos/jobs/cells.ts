// Counts the cells in a section of tissue by their nuclei, which are stained blue and often touch. Saves each one's
// place and size, and a picture of their outlines. Run it as `npx tsx cells.ts [backend]`.
import { fileURLToPath } from "node:url";
import { type BackendName, createDevice } from "brooklet";
import * as cv from "brooklet/cv";
import { writeCsv } from "brooklet/io";

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const photo = await cv.imread(gpu, fileURLToPath(new URL("data/tissue.png", import.meta.url)));
const square = (side: number) => cv.getStructuringElement(cv.MORPH_RECT, [side, side]);

const [red, , blue] = cv.split(cv.GaussianBlur(photo, [5, 5], 0));
const { dst: stained } = cv.threshold(cv.subtract(blue, red), 0, 255, cv.THRESH_OTSU);
const mask = cv.morphologyEx(stained, cv.MORPH_OPEN, square(3));

// The middle of a nucleus is farther from the background than anything near it. Each middle is a marker, and so is the
// background.
const distance = cv.distanceTransform(mask, cv.DIST_L2, cv.DIST_MASK_PRECISE);
const middles = distance.eq(cv.dilate(distance, square(9))).and(distance.gt(2.5));
const { retval: background, labels: seeds } = cv.connectedComponents(cv.dilate(middles, square(3)));
const labels = cv.watershed(mask, mask.eq(0).where(background, seeds));

// Two regions may still touch at a corner, where one outline would go round both. There the lower label gives way.
const nuclei = labels.lt(background).where(labels.maximum(0), 0);
const apart = nuclei.gt(0).and(nuclei.eq(cv.dilate(nuclei, square(3))));
const { contours } = cv.findContours(apart, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
const rows = contours.map((contour) => [...Object.values(cv.boundingRect(contour)), cv.contourArea(contour)]);

await writeCsv("cells.csv", gpu.stream(rows), { columns: ["x", "y", "width", "height", "area"] });
await cv.imwrite("cells.png", labels.eq(-1).expandDims(2).where([255, 0, 0], photo));
console.log(`${contours.length} cells in ${cv.connectedComponents(mask).retval - 1} stained patches`);
console.log(`mean area: ${(rows.reduce((sum, row) => sum + row[4], 0) / rows.length).toFixed(1)} pixels`);
gpu.dispose();
