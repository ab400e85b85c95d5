import * as cv from "brooklet/cv";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";

export const kernels = await kernelsAt(new URL("vision.br", import.meta.url));
export const frames = 40;
export const hint = "The sample is a photograph in motion. Nothing leaves this page.";

const SAMPLE = new URL("../edges/coffee.png", import.meta.url);

async function play(source) {
  const video = Object.assign(document.createElement("video"), {
    muted: true,
    loop: true,
    playsInline: true,
    ...source,
  });
  await video.play();
  return video;
}

export const controls = {
  view: { label: "View", value: "tracking", options: ["tracking", "edges", "corners"] },
  level: { label: "Threshold", value: 0.3, range: [0.05, 1, 0.05] },
  source: {
    label: "Photograph or video",
    accept: "image/*,video/*",
    read: (file) =>
      file.type.startsWith("video") ? play({ src: URL.createObjectURL(file) }) : createImageBitmap(file),
    live: {
      label: "Use the camera",
      open: async () => play({ srcObject: await navigator.mediaDevices.getUserMedia({ video: true }) }),
    },
    close(source) {
      for (const track of source.srcObject?.getTracks() ?? []) track.stop();
      source.pause?.();
    },
    restarts: true,
  },
};

/** Points are found afresh this often, which is the only time that anything is read back. */
const RENEWAL = 120;

/** The middle of an image, as large as fills `[height, width]`, and moved and turned. */
export function framed(image, [height, width], { zoom = 1, angle = 0, dx = 0, dy = 0 } = {}) {
  const centre = [image.shape[1] / 2, image.shape[0] / 2];
  const matrix = cv.getRotationMatrix2D(
    centre,
    angle,
    zoom * Math.max(width / image.shape[1], height / image.shape[0]),
  );
  matrix[0][2] += width / 2 - centre[0] + dx;
  matrix[1][2] += height / 2 - centre[1] + dy;
  return cv.warpAffine(image, matrix, [width, height], cv.INTER_LINEAR, cv.BORDER_REPLICATE);
}

export const features = (grey, count) => cv.goodFeaturesToTrack(grey, count, 0.01, grey.shape[0] / 22);

export const follow = (before, after, points) =>
  cv.calcOpticalFlowPyrLK(before, after, points, null, [11, 11], 1, [
    cv.TERM_CRITERIA_COUNT | cv.TERM_CRITERIA_EPS,
    6,
    0.03,
  ]);

export async function start(gpu, settings) {
  const [shape, count] = bySpeed(gpu, [[160, 256], 16], [[240, 384], 32], [[640, 1024], 400]);
  const source =
    settings.source ?? (globalThis.document && (await createImageBitmap(await (await fetch(SAMPLE)).blob())));
  const still = source
    ? gpu.image(source)
    : await cv.imread(gpu, process.getBuiltinModule("node:url").fileURLToPath(SAMPLE));
  const [points, behind] = [gpu.zeros([count, 2]), gpu.zeros([count, 2])];
  const state = { still, before: gpu.zeros(shape, "uint8"), points, behind, isFound: gpu.zeros([count], "uint8") };
  const { showEdges, showCorners, tails } = kernels(gpu);
  let [time, age] = [0, 0];

  function track(grey, colour) {
    if (age++ % RENEWAL === 0) {
      const found = features(grey, count);
      for (const list of [points, behind])
        list.write(
          found
            .pad([
              [0, count - found.shape[0]],
              [0, 0],
            ])
            .compute(),
        );
      state.isFound.write(gpu.arange(count).lt(found.shape[0]).compute());
    } else {
      const { nextPts, status } = follow(state.before, grey, points);
      points.write(nextPts);
      behind.write(behind.add(points.sub(behind).mul(0.06)).compute());
      state.isFound.write(state.isFound.and(status).compute());
    }
    state.before.write(grey);
    const lists = [points, behind, state.isFound].map((list) => list.expandDims(0));
    return drawShapes(shape, ...tails.over([2, count])(...lists, gpu.arange(2).expandDims(1), shape[0] / 80), colour);
  }

  return {
    state,
    frame() {
      const sway = (rate, size) => size * Math.sin(rate * time);
      const motion = {
        zoom: 1.3,
        angle: sway(0.03, 7),
        dx: sway(0.041, shape[0] / 14),
        dy: sway(0.023, shape[0] / 24),
      };
      time++;
      const moved = source?.videoWidth ? framed(gpu.image(source), shape) : framed(still, shape, motion);
      const colour = moved.shape[2] === 4 ? moved : cv.cvtColor(moved, cv.COLOR_RGB2RGBA);
      const grey = cv.cvtColor(colour, cv.COLOR_RGBA2GRAY).compute();
      if (settings.view === "tracking") return track(grey, colour);
      age = 0;
      if (settings.view === "corners")
        return showCorners(colour, cv.cornerMinEigenVal(grey, 3).mul(0.3), settings.level);
      const smooth = cv.GaussianBlur(grey, [3, 3], 0);
      return showEdges(cv.Sobel(smooth, cv.CV_16S, 1, 0), cv.Sobel(smooth, cv.CV_16S, 0, 1), settings.level);
    },
  };
}
