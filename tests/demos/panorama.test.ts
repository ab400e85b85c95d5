// @module-tag slow
import { readFileSync } from "node:fs";
import { createDevice } from "brooklet";
import { imread } from "brooklet/cv";
import { afterAll, expect, test } from "vitest";
import * as panorama from "../../demos/panorama/demo.ts";
import { register } from "../../demos/panorama/register.ts";
import known from "../reference/panorama.json";
import { cornerError } from "../support/homography.ts";

const cpu = await createDevice({ backend: "cpu" });
afterAll(() => cpu.dispose());

test("a known homography is recovered within a pixel, and photographs that do not overlap are refused", async () => {
  const paths = [
    "demos/jobs/data/raccoon-left.jpg",
    "demos/jobs/data/raccoon-right.jpg",
    "tests/reference/photos/camera.jpg",
  ];
  const [left, right, other] = await Promise.all(paths.map((path) => imread(cpu, path)));
  expect(cornerError(register(left, right).homography, known.homography, known.overlap)).toBeLessThan(1);
  expect(() => register(left, other)).toThrow(/do not seem to overlap/);
  expect(() => register(left, cpu.zeros([99, 99, 3], "uint8"))).toThrow(/do not seem to overlap: only 0/);
  for (const zoom of [0.7, 1.5]) {
    const sample = panorama.start(cpu, { turn: 30, zoom }, () => {});
    expect(sample.figures()["Error, pixels"]).toBeLessThan(1);
  }
});

test("it reads two files, and names the one that is no photograph", async () => {
  const { read } = panorama.controls.photographs;
  const files = ["left", "right"].map((side) => new File([readFileSync(`demos/jobs/data/raccoon-${side}.jpg`)], side));
  const figures = panorama.start(cpu, { photographs: await read(files) }, () => {}).figures();
  expect(Object.keys(figures)).toEqual(["Matches", "That agree"]);
  expect(figures["That agree"]).toBeGreaterThan(100);
  await expect(read(files.slice(1))).rejects.toThrow("choose two photographs at once");
  await expect(read([files[0], new File(["no"], "notes.jpg")])).rejects.toThrow(/^notes.jpg: .*image format/);
});
