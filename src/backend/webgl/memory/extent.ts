// The sizes of the textures that hold a buffer of a given length.

import type { Paging } from "../../../emit/glsl/printer.js";

/** The pages of a buffer. Their width is a power of two, so that a texel's number splits with no division. */
export interface Extent {
  readonly shift: number;
  readonly width: number;
  readonly height: number;
  readonly pages: number;
  /** Makes it a stack: one page, this many layers deep, whose texel `STACK * i + k` is texel `i` of layer `k`. */
  readonly depth?: number;
}

export interface Geometry extends Paging {
  readonly maxSize: number;
  /** The width that the device draws fastest. */
  readonly bestWidth: number;
}

/** A gigabyte of floats, which is as much as drivers will allocate in one piece. */
const MAX_TEXELS = 2 ** 26;
/** Small pages waste less of the last one. But with no array textures, each page that a gather reads takes a sampler. */
const SIDE = { layered: 2048, plain: 4096 };
export const MAX_PAGES = 2 ** 16;

export function geometryOf(maxSize: number, maxLayers: number, bestWidth = maxSize): Geometry {
  const side = Math.min(maxSize, maxLayers > 1 ? SIDE.layered : SIDE.plain);
  return { maxSize, bestWidth, side, layers: Math.min(2 ** Math.floor(Math.log2(maxLayers)), MAX_TEXELS / side ** 2) };
}

/**
 * The same count always gives the same extent, so streams of one size line up texel for texel. A small texture
 * is wide rather than square, because a software rasteriser gives each thread tiles of 64².
 */
export function extentOf(texels: number, { maxSize, bestWidth, side }: Geometry): Extent {
  if (texels > Math.min(maxSize ** 2, MAX_TEXELS))
    return { shift: Math.log2(side), width: side, height: side, pages: Math.ceil(texels / side ** 2) };
  const bits = 32 - Math.clz32(texels - 1);
  const maxShift = 31 - Math.clz32(maxSize);
  const shift = Math.max(
    Math.min(Math.max((bits + 1) >> 1, bits - 4), Math.log2(bestWidth), maxShift),
    bits - maxShift,
  );
  const width = 1 << shift;
  return { shift, width, height: Math.ceil(texels / width), pages: 1 };
}
