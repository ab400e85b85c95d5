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
  /** Whether a point is drawn in about the time of a read, so that blending is the quickest way to scatter a sum. */
  readonly hasFastPoints: boolean;
  /** Set where one load reads for several neighbours in a row, through any clamp or wrap, as on the CPU back end. */
  readonly hasVectorLoads?: boolean;
}

export interface Profile extends Tuning {
  readonly name: ProfileName;
  /** Whether the driver may answer no question until it has drawn all that is queued, as llvmpipe does. */
  readonly isSerial?: boolean;
  /** The texels in a row of a texture, unless the stream is too short or too long for that. */
  readonly textureWidth: number;
  /** The trees that one element of a reduction's pass combines in turn, unless the pass `mustFill` the device. */
  readonly foldRounds: number;
  /** The operations in one band of a heavy draw on WebGL2, until the kernel has been timed: see draw/pacer.ts. */
  readonly bandCost: number;
  /** The most loop iterations that a fragment may run with no guard. */
  readonly loopCap: number;
  /** Whether the driver's division, roots and elementary functions are likely to be approximate. */
  readonly isApproximate: boolean;
  /** Whether a branch that no fragment takes costs nothing. llvmpipe runs both arms of each. */
  readonly skipsBranches: boolean;
  /** Whether four elements share a loop whose length depends on data. A CPU then has other work while it waits. */
  readonly masksLanes: boolean;
  /** Whether a product and a sum are one instruction, so that a shader should let them be fused. */
  readonly fuses: boolean;
  /** Whether integers are divided for one fragment at a time, as on a CPU, whose vector instructions lack that. */
  readonly hasSlowDivision?: boolean;
}

const HARDWARE = {
  // A large card holds about this many at once. A phone holds fewer, but needs many in turn to hide its slow memory.
  minFragments: 65_536,
  // A product with 4 × 4 numbers a fragment leaves room for 12 waves on a Radeon, and 1024² of them fill a card.
  tileRows: 4,
  hasSlowReads: false,
  // A GPU stores and draws a texture in square blocks. In a narrow one, neighbouring numbers stay in nearby blocks, and
  // the smallest band is a square.
  textureWidth: 256,
  // Each round waits for memory, and about this many take as long as one more draw would.
  foldRounds: 4,
  loopCap: 2 ** 20,
  isApproximate: true,
  skipsBranches: true,
  masksLanes: false,
  fuses: true,
  hasFastPoints: true,
};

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
    // llvmpipe stops at 65,535 iterations, over all loops.
    loopCap: 60_000,
    isApproximate: false,
    skipsBranches: false,
    masksLanes: true,
    fuses: false,
    hasSlowDivision: true,
    hasFastPoints: false,
  },
  // Windows resets a GPU after two seconds. A weak integrated one, at 50 billion operations a second, takes 0.2 s for
  // such a band, and 0.7 s for one that is stretched to fill it.
  desktop: { ...HARDWARE, name: "desktop", bandCost: 2 ** 33 },
  // About the same times on a cheap phone, at 10 billion.
  mobile: { ...HARDWARE, name: "mobile", bandCost: 2 ** 31 },
};

/** Whether a pass over this many elements must have `minFragments`, even if that takes another pass. */
export const mustFill = ({ hasSlowReads }: Tuning, elements: number): boolean => !hasSlowReads && elements >= 1e6;

const SOFTWARE = /llvmpipe|softpipe|lavapipe|swiftshader|software|basic render/i;
const MOBILE = /adreno|mali|immortalis|powervr|videocore|v3d|vivante|xclipse|maleoon|apple (gpu|a\d)/i;

/** The kind of device that a renderer's name suggests. */
export const kindOf = (renderer: string): ProfileName =>
  SOFTWARE.test(renderer) ? "software" : MOBILE.test(renderer) ? "mobile" : "desktop";

export const tuningOf = ({ minFragments, tileRows, hasSlowReads, hasFastPoints }: Profile): Tuning => ({
  minFragments,
  tileRows,
  hasSlowReads,
  hasFastPoints,
});
