// Homographies are found on the host, so one device is enough.
import { ArgumentError, createDevice, ShapeError } from "brooklet";
import * as cv from "brooklet/cv";
import { expect, test } from "vitest";
import { close, failure, range, same, seeded } from "./support/check.ts";
import { cornerError, distance, project } from "./support/homography.ts";
import { oracle } from "./support/oracle.ts";

const CORNERS = [
  [0, 0],
  [640, 0],
  [640, 480],
  [0, 480],
];

/** Pairs under a random homography, of which the first `wrong` are unrelated. */
function scene(seed, count, { noise = 0, wrong = 0 } = {}) {
  const next = seeded(seed);
  const about = (size) => size * (2 * next() - 1);
  const [angle, zoom] = [about(3), 2 ** about(1)];
  const [cos, sin] = [zoom * Math.cos(angle), zoom * Math.sin(angle)];
  const known = [
    [cos, -sin, about(300)],
    [sin, cos, about(300)],
    [about(4e-4), about(4e-4), 1],
  ];
  const anywhere = () => [640 * next(), 480 * next()];
  const src = range(count, anywhere);
  const dst = src.map((point, i) => project(known, i < wrong ? anywhere() : point).map((x) => x + about(noise)));
  return { known, src, dst };
}

const pictureOf = (points) => ({ data: Float32Array.from(points.flat()), shape: [points.length, 1, 2] });
const rowsOf = (mat) => range(3, (row) => [...mat.data64F.slice(3 * row, 3 * row + 3)]);

test("exact pairs give back their homography, by every route", () => {
  for (let seed = 0; seed < 20; seed++) {
    const { known, src, dst } = scene(seed, 4 + seed);
    const four = cv.getPerspectiveTransform(src.slice(0, 4), dst.slice(0, 4));
    for (const found of [four, ...[0, cv.RANSAC].map((method) => cv.findHomography(src, dst, method).retval)])
      close(found.flat(), known.flat(), 1e-6, 1e-9, `seed ${seed}`);
  }
});

test("least squares, four points and RANSAC's inliers agree with OpenCV", async () => {
  for (let seed = 0; seed < 4; seed++) {
    const { known, src, dst } = scene(seed, 80, { noise: 0.5, wrong: 30 });
    const theirs = async (start, end, work) =>
      (
        await oracle(
          [src, dst].map((all) => pictureOf(all.slice(start, end))),
          work,
        )
      ).retval;
    const fit = await theirs(30, 80, (cv, a, b, _, own) => rowsOf(own(cv.findHomography(a, b, 0))));
    expect(cornerError(cv.findHomography(src.slice(30), dst.slice(30)).retval, fit, CORNERS)).toBeLessThan(1e-3);
    const images = CORNERS.map((corner) => project(known, corner));
    const four = await oracle([CORNERS, images].map(pictureOf), (cv, a, b, _, own) =>
      rowsOf(own(cv.getPerspectiveTransform(a, b))),
    );
    expect(cornerError(cv.getPerspectiveTransform(CORNERS, images), four.retval, CORNERS)).toBeLessThan(1e-3);
    const mask = await theirs(
      0,
      80,
      (cv, a, b, mask, own) => own(cv.findHomography(a, b, cv.RANSAC, 3, mask)) && [...mask.data],
    );
    same(cv.findHomography(src, dst, cv.RANSAC).mask, mask);
  }
});

test("RANSAC withstands 70% of wrong pairs, marks just those within its threshold, and repeats itself", () => {
  for (let seed = 0; seed < 5; seed++) {
    const { known, src, dst } = scene(seed, 300, { noise: 0.5, wrong: 210 });
    const { retval, mask } = cv.findHomography(src, dst, cv.RANSAC, 2);
    expect(cornerError(retval, known, CORNERS)).toBeLessThan(1);
    same(
      mask,
      src.map((point, i) => distance(project(retval, point), dst[i]) <= 2),
    );
    expect(cv.findHomography(src, dst, cv.RANSAC, 2).retval).toEqual(retval);
  }
});

test("a mirror, far and tiny coordinates, and an origin that goes to infinity are recovered", () => {
  const { src } = scene(1, 12);
  const cases = [
    [
      [
        [-1, 0, 5],
        [0, 1, 0],
        [0, 0, 1],
      ],
      src,
      1e-9,
    ],
    [
      [
        [0, 1, 5],
        [-1, 0, 9],
        [0, 0, 1],
      ],
      src.map(([x, y]) => [x + 5e5, y + 4e6]),
      1e-5,
    ],
    [
      [
        [2, 0, 0],
        [0, 3, 0],
        [0, 0, 1],
      ],
      src.map((point) => point.map((x) => x * 1e-30)),
      1e-39,
    ],
    [
      [
        [0, 0, 900],
        [0, 900, 0],
        [1, 0, 0],
      ],
      src.map(([x, y]) => [x + 100, y]),
      1e-7,
    ],
  ];
  for (const [known, points, tolerance] of cases)
    for (const method of [0, cv.RANSAC]) {
      const { retval } = cv.findHomography(
        points,
        points.map((point) => project(known, point)),
        method,
      );
      expect(cornerError(retval, known, points)).toBeLessThan(tolerance);
    }
});

test("points come in any of OpenCV's forms, and the result feeds warpPerspective", async () => {
  using gpu = await createDevice({ backend: "cpu" });
  const moved = CORNERS.map(([x, y]) => [x + 1, y]);
  const forms = [
    (p) => p.map(([x, y]) => ({ x, y })),
    (p) => Float32Array.from(p.flat()),
    (p) => p.map((point) => Float32Array.from(point)),
    (p) => p.map((point) => [point]),
  ];
  for (const form of [...forms, (p) => gpu.stream(p).expandDims(1)]) {
    const { retval } = cv.findHomography(form(CORNERS), moved);
    same(cv.warpPerspective(gpu.stream([[1, 2, 3]]), retval, null), [0, 1, 2]);
  }
  const shift = [
    [2, 0, 2],
    [0, 2, 0],
    [0, 0, 2],
  ];
  for (const form of forms) expect(cv.perspectiveTransform(form(CORNERS), shift)).toEqual(form(moved));
  const space = [
    [1, 0, 0, 1],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 1, 0],
  ];
  expect(
    cv.perspectiveTransform(
      [
        [1, 4, 2],
        [1, 1, 0],
      ],
      space,
    ),
  ).toEqual([
    [1, 2, 1],
    [0, 0, 0],
  ]);
  same(cv.perspectiveTransform(gpu.stream([[1, 4, 2]]), space), [1, 2, 1]);
  expect(cv.perspectiveTransform(gpu.zeros([0, 2]), shift).readSync()).toHaveLength(0);
});

test("too few points, points on a line and bad arguments are named", async () => {
  const { src, dst } = scene(1, 9);
  const line = range(9, (i) => [Math.fround(100 + 10.1 * i), Math.fround(7 + 3.3 * i)]);
  for (const method of [0, cv.RANSAC]) {
    for (const count of [0, 3])
      await failure(
        () => cv.findHomography(src.slice(0, count), dst.slice(0, count), method),
        cv.DegeneratePointsError,
        /at least 4/,
      );
    const degenerate = [
      [line, dst],
      [src, line],
      [line, line],
      [line.with(0, [0, 90]), line.with(0, [0, 90])],
      [src, range(9, () => [1, 1])],
    ];
    for (const pair of degenerate)
      await failure(() => cv.findHomography(...pair, method), cv.DegeneratePointsError, /no 3 lie on one line/);
  }
  await failure(
    () => cv.getPerspectiveTransform(CORNERS, line.slice(0, 4)),
    cv.DegeneratePointsError,
    /'dst' lie on one line/,
  );
  await failure(() => cv.getPerspectiveTransform(src, dst), ShapeError, /4 points, but has 9/);
  await failure(() => cv.findHomography(src, dst.slice(1)), ShapeError, /9 points, but 'dstPoints' has 8/);
  await failure(() => cv.findHomography(src.with(2, [1, Number.NaN]), dst), ArgumentError, /srcPoints\[2\].*finite/);
  await failure(() => cv.findHomography(src, dst, cv.LMEDS), ArgumentError, /LMEDS is not supported/);
  await failure(() => cv.findHomography(src, dst, cv.RANSAC, 3, 100, 1), ArgumentError, /confidence/);
  await failure(
    () =>
      cv.perspectiveTransform(src, [
        [1, 0, 0],
        [0, 1, 0],
      ]),
    ArgumentError,
    /3 rows of 3/,
  );
  await failure(
    () => cv.perspectiveTransform([[1, 2, 3]], [1, 0, 0, 0, 1, 0, 0, 0, 1]),
    ArgumentError,
    /2 coordinates/,
  );
});
