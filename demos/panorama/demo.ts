// Joins two photographs that overlap, and shows the matches by which it did so.
import type { Device, Stream } from "brooklet";
import * as cv from "brooklet/cv";
import type { Controls, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import type { Photograph } from "../common/photographs.ts";
import { drawShapes } from "../common/shapes.ts";
import { pairOf, readPhotographs, samplePair } from "./photographs.ts";
import { cornersOf, errorOf, gainOf, register } from "./register.ts";

export const kernels = await kernelsAt(new URL("panorama.br", import.meta.url));
export const frames = 1;
export const hint =
  "The sample is two views of one photograph, so the error can be measured. Nothing leaves this page.";

const SAMPLE_ONLY = { photographs: ["sample"] };
export const controls = {
  view: { label: "View", value: "panorama", options: ["panorama", "matches"] },
  blends: { label: "Hide the seam", value: true, when: { view: ["panorama"] } },
  turn: { label: "The sample's turn, degrees", value: 30, range: [-180, 180, 5], restarts: true, when: SAMPLE_ONLY },
  zoom: { label: "The sample's scale", value: 1.5, range: [0.7, 2, 0.1], restarts: true, when: SAMPLE_ONLY },
  photographs: {
    label: "Two photographs that overlap",
    value: undefined as Photograph[] | undefined,
    accept: "image/*",
    multiple: true,
    read: readPhotographs,
    restarts: true,
  },
} satisfies Controls;

/** More lines than this hide the photographs. */
const MAX_LINES = 48;
const LEGEND: [string, string][] = [
  ["#269eff", "A match that agrees"],
  ["#ff6673", "One that was thrown out"],
];

type Points = number[][];

/** Scales and moves points so that they fill a box of the picture, less a margin. */
function fitted(points: Points, left: number, width: number, height: number): Points {
  const low = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
  const high = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])));
  const zoom = 0.96 * Math.min(width / (high[0] - low[0]), height / (high[1] - low[1]));
  const centre = [left + width / 2, height / 2];
  return points.map((point) => point.map((x, axis) => centre[axis] + zoom * (x - (low[axis] + high[axis]) / 2)));
}

export function start(gpu: Device, settings: Settings<typeof controls>, progress: Progress): Simulation {
  const [height, width] = bySpeed(gpu, [320, 512], [480, 768], [800, 1280]);
  const { photographs } = settings;
  progress("Matching the photographs");
  const pair = photographs ? pairOf(gpu, photographs) : samplePair(gpu, settings.turn, settings.zoom);
  const { first, second, known } = pair;
  const { homography, pairs, mask, inliers } = register(first, second);
  const gain = gainOf(pair, homography);
  const error = known && { "Error, pixels": errorOf(pair, homography, known) };
  const corners = [first, second].map(cornersOf);

  /** Warps each photograph into its outline, and blends them. */
  function pictureOf(outlines: Points[], isBlended: boolean): Stream {
    const warped = [first, second].map((image, i) => {
      const matrix = cv.getPerspectiveTransform(corners[i], outlines[i]);
      return cv.warpPerspective(image, matrix, [width, height], cv.INTER_LINEAR, cv.BORDER_REPLICATE);
    });
    return kernels(gpu).blend(...warped, ...outlines, isBlended ? gain : 1, isBlended);
  }

  function panorama(): Stream {
    const all = fitted([...corners[0], ...cv.perspectiveTransform(corners[1], homography)], 0, width, height);
    return pictureOf([all.slice(0, 4), all.slice(4)], settings.blends);
  }

  function matches(): Stream {
    const outlines = corners.map((points, i) => fitted(points, (i * width) / 2, width / 2, height));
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
  let drawn = "";
  return {
    state: { first, second, picture },
    frame() {
      const wanted = `${settings.view} ${settings.blends}`;
      if (drawn !== wanted) picture.write((settings.view === "matches" ? matches() : panorama()).astype("uint8"));
      drawn = wanted;
      return picture;
    },
    figures: () => ({ Matches: pairs.length, "That agree": inliers, ...error }),
    caption: () => (photographs ? "Your two photographs. Nothing leaves this page." : hint),
    legend: () => (settings.view === "matches" ? LEGEND : []),
  };
}
