import * as cv from "brooklet/cv";
import { bySpeed, stop } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";
import { photographsOf } from "./photographs.ts";
import { cornersOf, register } from "./register.ts";

export const kernels = await kernelsAt(new URL("panorama.br", import.meta.url));
export const frames = 1;
export const hint =
  "The sample is two views of one photograph. Among the matches, blue ones agree and coral ones were thrown out. Nothing leaves this page.";

export const controls = {
  view: { label: "View", value: "panorama", options: ["panorama", "matches"] },
  blends: { label: "Hide the seam", value: true },
  turn: { label: "The sample's turn, degrees", value: 30, range: [-180, 180, 5], restarts: true },
  zoom: { label: "The sample's scale", value: 1.5, range: [0.7, 2, 0.1], restarts: true },
  photographs: {
    label: "Two photographs that overlap",
    accept: "image/*",
    multiple: true,
    read(files) {
      if (files.length !== 2) throw new Error("choose two photographs at once");
      return Promise.all(files.map((file) => (typeof file === "string" ? file : createImageBitmap(file))));
    },
    restarts: true,
  },
};

/** More lines than this hide the photographs. */
const MAX_LINES = 48;

/** Scales and moves points so that they fill a box of the picture, less a margin. */
function fitted(points, [left, width, height]) {
  const [low, high] = [Math.min, Math.max].map((end) =>
    [0, 1].map((axis) => end(...points.map((point) => point[axis]))),
  );
  const zoom = 0.96 * Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
  const centre = [left + width / 2, height / 2];
  return points.map((point) => point.map((x, axis) => centre[axis] + zoom * (x - (low[axis] + high[axis]) / 2)));
}

/** How much brighter the first photograph is than the second, where they overlap. */
function gainOf(first, second, homography) {
  const moved = cv.warpPerspective(second, homography, [first.shape[1], first.shape[0]]);
  const isShared = moved.take(3, 2).eq(255);
  const [a, b] = [first, moved].map((image) => cv.meanStdDev(cv.cvtColor(image, cv.COLOR_RGBA2GRAY), isShared).mean[0]);
  return a / b || 1;
}

/** The furthest that the homography puts a point of the overlap from where it belongs, over a grid of points. */
function errorOf(first, second, homography, known) {
  const [width, height] = cornersOf(second)[2];
  const grid = Array.from({ length: 33 * 33 }, (_, i) => [((i % 33) * width) / 32, (Math.floor(i / 33) * height) / 32]);
  const [found, wanted] = [homography, known].map((matrix) => cv.perspectiveTransform(grid, matrix));
  const isShared = ([x, y]) => x >= 0 && y >= 0 && x < first.shape[1] && y < first.shape[0];
  return Math.max(
    ...found.map(([x, y], i) => (isShared(wanted[i]) ? Math.hypot(x - wanted[i][0], y - wanted[i][1]) : 0)),
  );
}

function simulationOf(gpu, settings, { first, second, known }) {
  const [height, width] = bySpeed(gpu, [320, 512], [480, 768], [800, 1280]);
  const { homography, pairs, mask, inliers } = register(first, second);
  const gain = gainOf(first, second, homography);
  const error = known && errorOf(first, second, homography, known);
  const corners = [first, second].map(cornersOf);

  /** Warps each photograph into its outline, and blends them. */
  function pictureOf(outlines, isBlended) {
    const warped = [first, second].map((image, i) => {
      const matrix = cv.getPerspectiveTransform(corners[i], outlines[i]);
      return cv.warpPerspective(image, matrix, [width, height], cv.INTER_LINEAR, cv.BORDER_REPLICATE);
    });
    return kernels(gpu).blend(...warped, ...outlines, isBlended ? gain : 1, isBlended);
  }

  function panorama() {
    const all = fitted([...corners[0], ...cv.perspectiveTransform(corners[1], homography)], [0, width, height]);
    return pictureOf([all.slice(0, 4), all.slice(4)], settings.blends);
  }

  function matches() {
    const outlines = corners.map((points, i) => fitted(points, [(i * width) / 2, width / 2, height]));
    const matrices = corners.map((points, i) => cv.getPerspectiveTransform(points, outlines[i]));
    const shown = [...pairs.keys()].filter((i) => i % Math.ceil(pairs.length / MAX_LINES) === 0);
    const ends = shown.map((i) =>
      pairs[i].flatMap(({ x, y }, side) => cv.perspectiveTransform([x, y], matrices[side])),
    );
    const styles = shown.map((i) => [width / 1100, 0, mask[i] ? 0 : 2 / 3, 0.85]);
    return drawShapes([height, width], gpu.stream(ends), gpu.stream(styles), pictureOf(outlines, false));
  }

  // Nothing moves, so the picture is drawn again only when a setting has changed.
  const picture = gpu.zeros([height, width, 4], "uint8");
  let drawn;
  return {
    state: { first, second, picture },
    frame() {
      const wanted = `${settings.view} ${settings.blends}`;
      if (drawn !== wanted) picture.write(settings.view === "matches" ? matches() : panorama());
      drawn = wanted;
      return picture;
    },
    figures: () => ({
      Matches: pairs.length,
      "That agree": inliers,
      ...(known && { "Error, pixels": error }),
    }),
  };
}

export async function start(gpu, settings) {
  const { first, second, known } = await photographsOf(gpu, settings);
  try {
    return gpu.scope(() => simulationOf(gpu, settings, { first, second, known }));
  } catch (error) {
    stop({ state: { first, second } });
    throw error;
  }
}
