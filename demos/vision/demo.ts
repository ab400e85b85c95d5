// Edges, corners and tracked points, on a photograph, a video or the camera.
import type { Device, Stream } from "brooklet";
import * as cv from "brooklet/cv";
import type { Controls, Progress, Settings, Simulation } from "../common/demo.ts";
import { bySpeed } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { decode, photographAt, upload } from "../common/photographs.ts";
import { drawShapes } from "../common/shapes.ts";
import { type Framed, scaleToFit, swaying, whole } from "./framing.ts";
import { createTracker } from "./tracker.ts";

export const kernels = await kernelsAt(new URL("vision.br", import.meta.url));
export const frames = 40;
export const hint = "The sample is a photograph in motion. Nothing leaves this page.";

const sample = await photographAt(new URL("../edges/coffee.png", import.meta.url));

/** A photograph's file, or the latest frame of a video, which page.ts supplies. With neither, the sample is shown. */
type Source = Blob | ImageBitmap | undefined;

export const controls = {
  view: { label: "View", value: "tracking", options: ["tracking", "edges", "corners"] },
  level: { label: "Threshold", value: 0.3, range: [0.05, 1, 0.05], when: { view: ["edges", "corners"] } },
  source: {
    label: "Photograph or video",
    value: undefined as Source,
    accept: "image/*,video/*",
    read: async ([file]) => file,
    restarts: true,
  },
} satisfies Controls;

export async function start(gpu: Device, settings: Settings<typeof controls>, progress: Progress): Promise<Simulation> {
  const shape = bySpeed(gpu, [240, 384], [320, 512], [640, 1024]);
  const count = bySpeed(gpu, 24, 32, 400);
  const { showEdges, showCorners, tails, letterbox } = kernels(gpu);

  const file = settings.source instanceof Blob ? settings.source : undefined;
  if (file) progress("Reading the photograph");
  const photograph = file ? await decode(file) : sample;
  const still = upload(gpu, photograph, file ? scaleToFit(photograph, shape) : 1);
  const tracker = createTracker(gpu, shape, count);
  let time = 0;

  function nextImage(): Framed {
    const { source } = settings;
    if (file) return whole(still, shape);
    if (source && !(source instanceof Blob)) return whole(gpu.image(source), shape);
    return swaying(still, shape, time++);
  }

  function tracks(colour: Stream, grey: Stream<"uint8">): Stream {
    tracker.step(grey);
    const { points, behind, isFollowed } = tracker.state;
    const lists = [points, behind, isFollowed].map((list) => list.expandDims(0));
    const [ends, styles] = tails.over([2, count])(...lists, gpu.arange(2).expandDims(1), shape[0] / 80);
    return drawShapes(shape, ends, styles, colour);
  }

  function analyse(colour: Stream<"uint8">): Stream {
    const grey = cv.cvtColor(colour, cv.COLOR_RGBA2GRAY).compute();
    if (settings.view === "tracking") return tracks(colour, grey);
    tracker.reset();
    if (settings.view === "corners") return showCorners(colour, cv.cornerMinEigenVal(grey, 3).mul(0.3), settings.level);
    const smooth = cv.GaussianBlur(grey, [3, 3], 0);
    return showEdges(cv.Sobel(smooth, cv.CV_16S, 1, 0), cv.Sobel(smooth, cv.CV_16S, 0, 1), settings.level);
  }

  return {
    state: { still, ...tracker.state },
    frame() {
      const { colour, box } = nextImage();
      return letterbox(analyse(colour), box);
    },
    figures: async (): Promise<Record<string, number>> =>
      settings.view === "tracking" ? { "Points followed": await tracker.check() } : {},
    caption() {
      if (file)
        return `Your photograph of ${photograph.width} × ${photograph.height} pixels. Nothing leaves this page.`;
      return settings.source ? "Your video. Nothing leaves this page." : hint;
    },
  };
}
