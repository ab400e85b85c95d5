import { checkArity, checkOptions, demand, demandOneOf } from "../../shared/checks.js";
import { checkChoice } from "../choices.js";
import { ORB_FAST_SCORE, ORB_HARRIS_SCORE } from "./constants.js";

export interface OrbOptions {
  /** The most keypoints. Default: 500. */
  readonly nfeatures?: number;
  /** How many times smaller each level of the pyramid is than the last. Default: 1.2. */
  readonly scaleFactor?: number;
  /** The levels of the pyramid. Default: 8. */
  readonly nlevels?: number;
  /** The width of each level's margin, which has no keypoints. Default: 31. */
  readonly edgeThreshold?: number;
  /** The level that is the image itself. Those before it are enlarged. Default: 0. */
  readonly firstLevel?: number;
  /** The pixels in each test of a descriptor. 3 and 4 give two bits a test, for NORM_HAMMING2. Default: 2. */
  readonly WTA_K?: number;
  /** What ranks the corners: ORB_HARRIS_SCORE, the default, or ORB_FAST_SCORE. */
  readonly scoreType?: number;
  /** The width of the patch that is described. Default: 31. */
  readonly patchSize?: number;
  /** By how many levels of grey a corner must differ from the ring around it. Default: 20. */
  readonly fastThreshold?: number;
}

export type OrbSettings = Required<OrbOptions>;

/** The options in OpenCV's order, or one object of them. */
export type OrbArguments =
  | [options: OrbOptions]
  | [
      nfeatures?: number,
      scaleFactor?: number,
      nlevels?: number,
      edgeThreshold?: number,
      firstLevel?: number,
      WTA_K?: number,
      scoreType?: number,
      patchSize?: number,
      fastThreshold?: number,
    ];

const DEFAULTS: OrbSettings = {
  nfeatures: 500,
  scaleFactor: 1.2,
  nlevels: 8,
  edgeThreshold: 31,
  firstLevel: 0,
  WTA_K: 2,
  scoreType: ORB_HARRIS_SCORE,
  patchSize: 31,
  fastThreshold: 20,
};

export const MAX_LEVELS = 64;
/** The moments of a patch this wide fit an int. */
const MAX_PATCH = 255;

export function settingsOf(name: string, args: OrbArguments): OrbSettings {
  const keys = Object.keys(DEFAULTS) as (keyof OrbSettings)[];
  const isNamed = typeof args[0] === "object";
  checkArity(name, args, isNamed ? 1 : keys.length);
  const given = (isNamed ? args[0] : Object.fromEntries(keys.map((key, i) => [key, args[i]]))) as OrbOptions;
  checkOptions(
    name,
    given,
    Object.fromEntries(keys.map((key) => [key, "number"])) as Record<keyof OrbOptions, "number">,
  );
  const settings = Object.fromEntries(keys.map((key) => [key, given[key] ?? DEFAULTS[key]])) as OrbSettings;
  const within = (key: keyof OrbSettings, low: number, high: number): void => {
    const value = settings[key];
    demand(
      Number.isInteger(value) && value >= low && value <= high,
      name,
      key,
      `a whole number from ${low} to ${high}`,
      value,
    );
  };
  const { scaleFactor, nlevels, WTA_K, scoreType } = settings;
  within("nfeatures", 0, 2 ** 31 - 1);
  demand(scaleFactor > 1 && scaleFactor < Infinity, name, "scaleFactor", "a number above 1", scaleFactor);
  within("nlevels", 1, MAX_LEVELS);
  within("edgeThreshold", 0, 2 ** 24);
  within("firstLevel", 0, nlevels - 1);
  demandOneOf(name, "WTA_K", WTA_K, [2, 3, 4]);
  checkChoice(name, "scoreType", scoreType, { ORB_HARRIS_SCORE, ORB_FAST_SCORE });
  within("patchSize", 2, MAX_PATCH);
  within("fastThreshold", 0, 255);
  return settings;
}
