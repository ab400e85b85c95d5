// Copies between host arrays and buffers. The layout is the same on both sides, so no number is touched.

import type { ArrayOf } from "../../../base/dtype.js";
import { partOf, type Texture, type Textures } from "./textures.js";

/** Transfers up to this size go through one padded copy, which is quicker than a second call. */
const SMALL_BYTES = 64 * 1024;
/** ANGLE on Vulkan keeps its staging memory for transfers up to this size, and maps it afresh for larger ones. */
const STRIP_BYTES = 4 * 2 ** 20;

/** Whole rows of one page. */
export interface Strip {
  readonly page: number;
  readonly top: number;
  readonly rows: number;
  /** The host's data for these rows. */
  readonly part: ArrayOf;
  /** Stands in for `part` where that does not fill the rows. */
  readonly padded?: ArrayOf;
}

/** Splits a transfer into strips that need no copy, and the rest. */
export function* strips({ format, width, height }: Texture, data: ArrayOf): Generator<Strip> {
  const { BYTES_PER_ELEMENT } = format.array;
  const perRow = width * 4;
  const rowBytes = perRow * BYTES_PER_ELEMENT;
  const all = Math.ceil(data.byteLength / rowBytes);
  const whole = data.byteLength <= SMALL_BYTES ? all : Math.floor(data.byteLength / rowBytes);
  for (let row = 0; row < all; ) {
    const top = row % height;
    const rows = Math.min(Math.ceil(STRIP_BYTES / rowBytes), height - top, Math.max(whole - row, 1));
    const length = Math.min(rows * rowBytes, data.byteLength - row * rowBytes) / BYTES_PER_ELEMENT;
    const part = new format.array(data.buffer as ArrayBuffer, data.byteOffset + row * rowBytes, length);
    const padded = length < rows * perRow ? new format.array(rows * perRow) : undefined;
    yield { page: (row - top) / height, top, rows, part, padded };
    row += rows;
  }
}

export function write(textures: Textures, texture: Texture, data: ArrayOf): void {
  const { gl, state } = textures;
  const { format, width, layers } = texture;
  for (const { page, top, rows, part, padded } of strips(texture, data)) {
    textures.bind(0, texture, partOf(texture, page));
    state.activate(0);
    padded?.set(part);
    const pixels = [gl[format.channels], gl[format.type], padded ?? part] as const;
    if (layers) gl.texSubImage3D(gl.TEXTURE_2D_ARRAY, 0, 0, top, page % layers, width, rows, 1, ...pixels);
    else gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, top, width, rows, ...pixels);
  }
}

export function read(textures: Textures, texture: Texture, into: ArrayOf): void {
  const { gl } = textures;
  const { format, width } = texture;
  for (const { page, top, rows, part, padded } of strips(texture, into)) {
    textures.into([texture], page, () =>
      gl.readPixels(0, top, width, rows, gl[format.channels], gl[format.type], padded ?? part),
    );
    if (padded) part.set(padded.subarray(0, part.length));
  }
}

/** Reads all of a small texture in one transfer, and gives its spare row. */
export function readWithSpareRow(textures: Textures, texture: Texture, into: ArrayOf): ArrayOf {
  const { gl } = textures;
  const { format, width, height } = texture;
  const all = new format.array(4 * width * (height + 1));
  textures.into([texture], 0, () => gl.readPixels(0, 0, width, height + 1, gl[format.channels], gl[format.type], all));
  new Uint8Array(into.buffer, into.byteOffset, into.byteLength).set(new Uint8Array(all.buffer, 0, into.byteLength));
  return all.subarray(4 * width * height);
}
