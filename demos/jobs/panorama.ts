// Joins two overlapping photographs: npx tsx panorama.ts [webgl2 | webgl1 | cpu]
import { fileURLToPath } from "node:url";
import { type BackendName, createDevice, type Stream } from "brooklet";
import * as cv from "brooklet/cv";
import { save } from "brooklet/io";

const gpu = await createDevice({ backend: process.argv[2] as BackendName | undefined });
const read = (name: string) => cv.imread(gpu, fileURLToPath(new URL(`data/${name}`, import.meta.url)));
const left = await read("raccoon-left.jpg");
const right = await read("raccoon-right.jpg");

// Match: seek corners up to the edges, where the views overlap. Keep a corner's nearest only if the next is clearly further.
const orb = new cv.ORB({ nfeatures: 2000, edgeThreshold: 16 });
const [from, to] = [right, left].map((image) => orb.detectAndCompute(image));
const matches = new cv.BFMatcher(cv.NORM_HAMMING)
  .knnMatch(from.descriptors, to.descriptors, 2)
  .filter(([best, next]) => best.distance < 0.75 * next.distance)
  .map(([best]) => best);

// Register: find the homography that takes the right view onto the left.
const { retval: homography, mask } = cv.findHomography(
  matches.map((match) => from.keypoints[match.queryIdx].pt),
  matches.map((match) => to.keypoints[match.trainIdx].pt),
  cv.RANSAC,
);
console.log(`${matches.length} matches, of which ${mask.filter(Boolean).length} agree`);

// Warp: the panorama is as high as the left view, and reaches as far as the right one.
const [height, width] = right.shape;
const corners = cv.perspectiveTransform(
  [0, width].flatMap((x) => [0, height].map((y) => ({ x, y }))),
  homography,
);
const size = [Math.ceil(Math.max(...corners.map(({ x }) => x))), left.shape[0]] as const;
const warped = (image: Stream) => cv.warpPerspective(image.astype("float32"), homography, size);
const widened = (image: Stream) =>
  image.astype("float32").pad([
    [0, 0],
    [0, size[0] - left.shape[1]],
    [0, 0],
  ]);

// Blend: even out the exposures, and weigh each pixel by its distance from its view's edge.
const ramp = (length: number) => gpu.arange(length).minimum(gpu.arange(length).flip());
const weightOf = ({ shape }: Stream) =>
  ramp(shape[0])
    .reshape([-1, 1, 1])
    .minimum(ramp(shape[1]).reshape([1, -1, 1]));
const a = widened(left);
const b = warped(right);
const weightA = widened(weightOf(left).add(1));
const weightB = warped(weightOf(right)).expandDims(2);
const overlap = weightA.mul(weightB);
const gain = await a.mul(overlap).sum().div(b.mul(overlap).sum()).item();
const panorama = a.mul(weightA).add(b.mul(weightB).mul(gain)).div(weightA.add(weightB).maximum(1e-6));
console.log(`the right view is brightened ${gain.toFixed(2)} times; the panorama is ${size.join(" × ")}`);

await cv.imwrite("panorama.png", panorama);
await save("homography.npy", gpu.stream(homography, null, "float64"));
gpu.dispose();
