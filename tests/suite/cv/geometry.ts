import { ArgumentError, LimitError } from "brooklet";
import * as ours from "brooklet/cv";
import { close, failure, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, oracle, randomImage } from "../../support/oracle.ts";
import { BYTES, checker, GREY, KINDS, large, point, samples, size, some } from "./common.ts";

const it = group("cv, geometry", ["slow-on-gpu"]);
const SOME = [
  [1, 1],
  [2, 3],
  [13, 17],
];
const levelsOf = (interpolation) => ({ levels: Number(interpolation % 16 > 0) });

group("cv, in brief", ["slow-on-gpu"])("resize and warpAffine interpolate", ["core"], (gpu) => {
  const image = gpu.stream(Uint8Array.of(0, 100), [1, 2]);
  same(ours.resize(image, [4, 1]), [0, 25, 75, 100]);
  same(ours.warpAffine(image, [1, 0, 0.5, 0, 1, 0], [3, 1]), [0, 50, 50]);
});

it("resize, by each method, up and down", async (gpu) => {
  const check = checker(gpu, ours);
  for (const method of [0, 1, 2, 3]) {
    for (const dsize of [size(1), size(7, 5), size(40, 9), size(70, 53)])
      await check(samples(KINDS.slice(1), SOME), "resize", [dsize, 0, 0, method], levelsOf(method));
    for (const factor of [0.5, 1 / 3, 1.7])
      await check(samples(GREY, [[14, 19]]), "resize", [size(0), factor, factor, method], levelsOf(method));
  }
});

it("flip, pyrDown and pyrUp", async (gpu) => {
  const check = checker(gpu, ours);
  for (const code of [-1, 0, 1]) await check(samples(BYTES, SOME), "flip", [code]);
  for (const name of ["pyrDown", "pyrUp"]) await check(samples(), name, []);
  await check(randomImage(1, [13, 17]), "pyrDown", [size(8, 6), ours.BORDER_REFLECT]);
  await check(large(), "pyrDown", []);
  await check(large(), "resize", [size(500, 270)], { levels: 1 });
  await check(randomImage(1, [13, 17]), "pyrUp", [size(33, 25)]);
});

const TURN = ours.getRotationMatrix2D([7.5, 6], 33, 1.3);
const TILT = [
  [0.9, 0.13, -2],
  [-0.07, 1.1, 1.5],
  [0.003, -0.002, 1],
];

it("warpAffine and warpPerspective", async (gpu) => {
  close(
    TURN.flat(),
    (await oracle([], (cv, dst, own) => own(cv.getRotationMatrix2D(point(7.5, 6), 33, 1.3)).copyTo(dst))).data,
    1e-12,
  );
  const check = checker(gpu, ours);
  for (const [name, matrix] of [
    ["warpAffine", TURN],
    ["warpPerspective", TILT],
  ]) {
    await check(samples(KINDS.slice(0, 3), SOME), name, [matrix, size(37, 29), 1, 0, [9, 200, 30, 0.5]], { levels: 1 });
    for (const [flags, border] of some(
      gpu,
      [
        [0, 1],
        [2, 0],
        [17, 2],
        [0, 3],
        [2, 4],
      ],
      name === "warpAffine" ? 3 : 1,
    ))
      await check(
        samples([KINDS[border % 2 ? 3 : 0]], SOME),
        name,
        [matrix, size(37, 29), flags, border],
        levelsOf(flags),
      );
  }
  // Far from the origin, float32 alone would put some places in the wrong 32nd.
  await check(
    randomImage(1, [20, 4000]),
    "warpPerspective",
    [
      [
        [1.01, 0.1, 3],
        [0.001, 0.9, 0],
        [1e-5, 2e-4, 1],
      ],
      size(4000, 12),
    ],
    { levels: 1 },
  );
});

it("remap", async (gpu) => {
  for (const picture of await samples(some(gpu, KINDS.slice(1, 3)), SOME))
    for (const [interpolation, border] of [
      [0, 0],
      [1, 4],
      [2, 1],
    ]) {
      const maps = [1, 2].map((seed) => randomImage(seed, [9, 11], 1, "float32", [-4, 22]));
      const theirs = (cv, src, x, y, dst) => cv.remap(src, dst, x, y, interpolation, border);
      await agree(
        gpu,
        [picture, ...maps],
        (src, x, y) => ours.remap(src, x, y, interpolation, border),
        theirs,
        levelsOf(interpolation),
      );
    }
  same(
    ours.remap(gpu.stream([5, 7], [1, 2]), gpu.stream([0.5, 0, NaN, 0], [1, 2, 2]), null, ours.INTER_LINEAR),
    [6, 0],
  );
});

it("a size or a method that cannot be had is named", async (gpu) => {
  const image = gpu.zeros([4, 4], "uint8");
  await failure(
    () => ours.resize(image, [2, 2], 0, 0, ours.INTER_LANCZOS4),
    ArgumentError,
    /INTER_LANCZOS4 is not supported/,
  );
  await failure(() => ours.resize(image, [0, 0]), ArgumentError, /'fx' and 'fy'/);
  await failure(() => ours.resize(image, [1e6, 1e6]), LimitError, /1000000 × 1000000/);
  await failure(() => ours.warpAffine(image, TILT, [4, 4]), ArgumentError, /2 rows of 3/);
  await failure(() => ours.pyrDown(image, [4, 4]), ArgumentError, /about half/);
});
