import type { Stream } from "brooklet";
import { checkArity, demand } from "../../shared/checks.js";
import { COLOR_RGB2GRAY, COLOR_RGBA2GRAY, NORM_HAMMING, NORM_HAMMING2 } from "../constants.js";
import { checkImage, checkMask, type Image, pairOf } from "../image.js";
import { pixelsOf } from "../kernels.js";
import type { Mask } from "../pixels/arithmetic.js";
import { cvtColor } from "../pixels/cvt-color.js";
import { DESCRIPTOR_BYTES, describeKeypoints } from "./descriptors.js";
import { findKeypoints, isInside, type KeyPoint, marginOf } from "./keypoints.js";
import { MAX_LEVELS, type OrbArguments, type OrbSettings, settingsOf } from "./orb-options.js";
import { type Pyramid, pyramidOf } from "./pyramid.js";

export interface Features {
  readonly keypoints: KeyPoint[];
  /** `[keypoints, 32]`. */
  readonly descriptors: Stream<"uint8">;
}

function greyOf(name: string, image: Image): Image {
  const { channels } = checkImage(name, "image", image, { dtypes: ["uint8"], channels: [1, 3, 4] });
  const bytes = pixelsOf(image).astype("uint8");
  return (channels === 1 ? bytes : cvtColor(bytes, channels === 3 ? COLOR_RGB2GRAY : COLOR_RGBA2GRAY)).compute();
}

/** A keypoint of the user's own needs only `pt`, which may be `[x, y]`. Without an angle or octave, they are 0. */
function checkKeypoint(given: KeyPoint, i: number, { patchSize }: OrbSettings): KeyPoint {
  const { pt, size = patchSize, angle = 0, response = 0, octave = 0, class_id = -1 } = given ?? {};
  const [x, y] = pairOf(pt, ["x", "y"]);
  demand([x, y].every(Number.isFinite), "compute", `keypoints[${i}].pt`, "a finite x and y", pt);
  demand(Number.isFinite(angle), "compute", `keypoints[${i}].angle`, "a finite number", angle);
  const isLevel = Number.isInteger(octave) && octave >= 0 && octave < MAX_LEVELS;
  demand(isLevel, "compute", `keypoints[${i}].octave`, `a whole number from 0 to ${MAX_LEVELS - 1}`, octave);
  return { pt: { x, y }, size, angle, response, octave, class_id };
}

function featuresOf(grey: Image, keypoints: KeyPoint[], pyramid: Pyramid, settings: OrbSettings): Features {
  if (keypoints.length === 0) return { keypoints, descriptors: grey.device.zeros([0, DESCRIPTOR_BYTES], "uint8") };
  return { keypoints, descriptors: describeKeypoints(keypoints, pyramid, settings) };
}

/**
 * Finds corners, and describes each so that it can be found again in a view that is turned or scaled. Images are bytes:
 * grey, RGB or RGBA. The descriptors cannot be compared with OpenCV's, whose pattern of tests is another.
 */
export class ORB {
  private readonly settings: OrbSettings;

  constructor(...args: OrbArguments) {
    this.settings = settingsOf("ORB", args);
  }

  /** The keypoints where `mask` is not 0. It waits for the GPU. */
  detect(image: Image, mask?: Mask): KeyPoint[] {
    checkArity("detect", arguments, 2);
    return this.find("detect", image, mask, (_, keypoints) => keypoints);
  }

  /** Describes keypoints, and drops those within `edgeThreshold` of the image's edge. Nothing is read back. */
  compute(image: Image, keypoints: readonly KeyPoint[]): Features {
    checkArity("compute", arguments, 2);
    checkImage("compute", "image", image);
    demand(Array.isArray(keypoints), "compute", "keypoints", "a list", keypoints);
    const { settings } = this;
    const kept = Array.from(keypoints, (given, i) => checkKeypoint(given, i, settings)).filter(({ pt }) =>
      isInside(pt, image, settings),
    );
    const count = kept.reduce((most, { octave }) => Math.max(most, octave + 1), 0);
    return image.device.scope(() => {
      const grey = greyOf("compute", image);
      return featuresOf(grey, kept, pyramidOf("compute", grey, settings, count, 1), settings);
    });
  }

  /** `detect` and then `compute`, with one pyramid for both. It waits for the GPU. */
  detectAndCompute(image: Image, mask?: Mask): Features {
    checkArity("detectAndCompute", arguments, 2);
    return this.find("detectAndCompute", image, mask, featuresOf);
  }

  /** The norm by which to match its descriptors. */
  defaultNorm(): number {
    return this.settings.WTA_K === 2 ? NORM_HAMMING : NORM_HAMMING2;
  }

  private find<Result>(
    name: string,
    image: Image,
    mask: Mask | undefined,
    finish: (...args: Parameters<typeof featuresOf>) => Result,
  ): Result {
    checkImage(name, "image", image);
    const { settings } = this;
    return image.device.scope(() => {
      const [grey, keep] = [greyOf(name, image), checkMask(name, mask, image)];
      const pyramid = pyramidOf(name, grey, settings, settings.nlevels, 2 * marginOf(settings) + 1);
      return finish(grey, findKeypoints(grey, pyramid, settings, keep), pyramid, settings);
    });
  }
}

/** `new ORB(…)`, by the name that OpenCV has for it in Python. */
export function ORB_create(...args: OrbArguments): ORB {
  return new ORB(settingsOf("ORB_create", args));
}
