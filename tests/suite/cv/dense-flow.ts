import { ArgumentError, ShapeError } from "brooklet";
import * as ours from "brooklet/cv";
import { assert } from "chai";
import { close, failure, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { oracle, photo, upload } from "../../support/oracle.ts";
import { few } from "./common.ts";

const it = group("cv, dense flow", ["slow-on-gpu"]);

const [HEIGHT, WIDTH] = [90, 121];
const USUAL = [0.5, 3, 15, 3, 5, 1.2, 0];

/** Two views of a photograph, between which everything moves by (4, -3). */
const views = (x, y) =>
  Promise.all([0, 1].map((step) => photo({ channels: 1, box: [x - 4 * step, y + 3 * step, WIDTH, HEIGHT] })));

it("calcOpticalFlowFarneback gives OpenCV's field", async (gpu) => {
  const pictures = await views(190, 200);
  const guess = {
    data: new Float32Array(2 * HEIGHT * WIDTH).map((_, i) => (i % 2 ? -2 : 3)),
    shape: [HEIGHT, WIDTH, 2],
  };
  const settings = [
    [0.8, 2, 10, 2, 7, 1.5, 0],
    [0.5, 0, 9, 1, 3, 0, ours.OPTFLOW_USE_INITIAL_FLOW],
    [0.4, 5, 21, 2, 5, 1.1, ours.OPTFLOW_USE_INITIAL_FLOW | ours.OPTFLOW_FARNEBACK_GAUSSIAN],
    USUAL,
  ];
  for (const args of few(gpu, settings, 2)) {
    const { data } = await oracle([...pictures, guess], (cv, prev, next, first, flow) => {
      first.copyTo(flow);
      cv.calcOpticalFlowFarneback(prev, next, flow, ...args);
    });
    const streams = [...pictures, guess].map((picture) => upload(gpu, picture));
    const flow = ours.calcOpticalFlowFarneback(...streams, ...args);
    assert.deepEqual([...flow.shape], guess.shape);
    close(flow, data, 0, 0.01, `${args}: `);
    same(streams[2], guess.data);
  }
});

it("calcOpticalFlowFarneback finds a known motion, and none in a flat image", async (gpu) => {
  const streams = (await views(470, 290)).map((picture) => upload(gpu, picture));
  const flow = ours.calcOpticalFlowFarneback(...streams, null, ...USUAL);
  const inner = flow.domain([15, 15, 0], [HEIGHT - 15, WIDTH - 15, 2]).readSync();
  close(
    inner,
    inner.map((_, i) => (i % 2 ? -3 : 4)),
    0,
    0.1,
  );
  const flat = gpu.full([1, 1], 200, "uint8");
  close(ours.calcOpticalFlowFarneback(flat, [[200]], null, ...USUAL), [0, 0], 0, 1e-6);
});

it("calcOpticalFlowFarneback names what is wrong", async (gpu) => {
  const image = gpu.zeros([4, 4], "uint8");
  for (const [place, value, message, type = ArgumentError] of [
    [0, gpu.zeros([4, 4]), /'prev' must be uint8/],
    [1, gpu.zeros([4, 5], "uint8"), /not the size/, ShapeError],
    [3, 1, /'pyrScale'/],
    [5, 0, /'winsize'/],
    [7, 99, /'polyN'/],
    [8, 1e-3, /'polySigma'/],
    [9, 8, /'flags'/],
    [9, ours.OPTFLOW_USE_INITIAL_FLOW, /'flow' must be a stream/],
  ])
    await failure(
      () => ours.calcOpticalFlowFarneback(...[image, image, null, ...USUAL].with(place, value)),
      type,
      message,
    );
});

it("the flow, the distance transform and CLAHE read nothing back, and leave only their results", async (gpu) => {
  const [prev, next] = (await views(470, 290)).map((picture) => upload(gpu, picture));
  for (const run of [
    () => ours.calcOpticalFlowFarneback(prev, next, null, ...USUAL),
    () => ours.distanceTransform(prev, ours.DIST_L1, 3),
    () => ours.createCLAHE(2, [2, 1]).apply(prev),
  ]) {
    // A first call may probe the device.
    run().dispose();
    const before = gpu.stats();
    run().dispose();
    const { liveBytes, downloadedBytes } = gpu.stats();
    same([liveBytes, downloadedBytes], [before.liveBytes, before.downloadedBytes], `${run}: `);
  }
});
