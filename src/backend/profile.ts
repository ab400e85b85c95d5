// All that depends on the kind of device, for speed. What a device can do at all is in its `Limits`.

export type ProfileName = "software" | "desktop" | "mobile";

/** The part of a profile that a library, or a user's own kernel, may size its work by. */
export interface Tuning {
  /** The fragments that keep the device busy. A large job should not be drawn with fewer. */
  readonly minFragments: number;
  /** The rows of a tile for a kernel such as a matrix product. More rows share more reads, and take more registers. */
  readonly tileRows: number;
  /** Whether a read costs far more than arithmetic, as it does on a CPU. A GPU hides reads behind other fragments. */
  readonly hasSlowReads: boolean;
}

export interface Profile extends Tuning {
  readonly name: ProfileName;
  /** Whether the driver may answer no question until it has drawn all that is queued, as llvmpipe does. */
  readonly isSerial?: boolean;
  /** The texels in a row of a texture, unless the stream is too short or too long for that. */
  readonly textureWidth: number;
  /** The trees that one element of a reduction's pass combines in turn. More mean fewer passes and fewer fragments. */
  readonly foldRounds: number;
  /** The operations in one band of a heavy draw, on WebGL2. */
  readonly bandCost: number;
  /** The loop iterations for one element that no driver of this kind cuts short. */
  readonly loopCap: number;
  /** Whether division, roots and the transcendental functions are taken to be approximate, without a probe. */
  readonly isApproximate: boolean;
}

const HARDWARE = { tileRows: 4, hasSlowReads: false, textureWidth: 256, foldRounds: 16, isApproximate: true };

export const PROFILES: Record<ProfileName, Profile> = {
  software: {
    name: "software",
    isSerial: true,
    minFragments: 2048,
    tileRows: 8,
    hasSlowReads: true,
    textureWidth: 256,
    foldRounds: 16,
    bandCost: 2 ** 31,
    // llvmpipe stops at 65,535 iterations, which up to four elements share.
    loopCap: 16_384,
    isApproximate: false,
  },
  desktop: { ...HARDWARE, name: "desktop", minFragments: 65_536, bandCost: 2 ** 31, loopCap: 2 ** 24 },
  mobile: { ...HARDWARE, name: "mobile", minFragments: 65_536, bandCost: 2 ** 31, loopCap: 2 ** 24 },
};

const SOFTWARE = /llvmpipe|softpipe|lavapipe|swiftshader|software|basic render/i;
const MOBILE = /adreno|mali|immortalis|powervr|videocore|v3d|vivante|xclipse|maleoon|apple (gpu|a\d)/i;

/** The kind of device that a renderer's name suggests. */
export const kindOf = (renderer: string): ProfileName =>
  SOFTWARE.test(renderer) ? "software" : MOBILE.test(renderer) ? "mobile" : "desktop";

export const tuningOf = ({ minFragments, tileRows, hasSlowReads }: Profile): Tuning => ({
  minFragments,
  tileRows,
  hasSlowReads,
});
