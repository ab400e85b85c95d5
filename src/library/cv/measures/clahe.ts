// Contrast-limited adaptive histogram equalisation: each tile gets a table of its own, and a pixel mixes the nearest four.

import { LimitError, type Stream } from "brooklet";
import { cumsum } from "brooklet/algorithms";
import { checkArity } from "../../shared/checks.js";
import { UNCHECKED } from "../../shared/dtypes.js";
import { checkImage, checkNumbers, checkSize, depthOf, type Image, type Size } from "../image.js";
import { emptyOutput, imageKernels, pixelsOf } from "../kernels.js";
import source from "./clahe.br";
import { countBinsByRow } from "./count.js";

/** Evens out the contrast of an image, tile by tile. It holds only its settings, so there is nothing to free. */
export interface CLAHE {
  /** Takes one channel of 8 or 16 bits. */
  apply(src: Image): Image<"uint8" | "uint16">;
  getClipLimit(): number;
  setClipLimit(clipLimit: number): void;
  getTilesGridSize(): [width: number, height: number];
  setTilesGridSize(tileGridSize: Size): void;
  collectGarbage(): void;
}

/** The most entries in all the tiles' tables: 32 × 32 tiles at 16 bits. */
const MAX_ENTRIES = 2 ** 26;

function equalise(src: Image, clipLimit: number, [across, down]: readonly number[]): Image<"uint8" | "uint16"> {
  const name = "CLAHE.apply";
  const { width, height } = checkImage(name, "src", src, { dtypes: ["uint8", "uint16"], channels: [1] });
  const { dtype, high } = depthOf(src);
  const [levels, tiles] = [high + 1, across * down];
  if (tiles * levels > MAX_ENTRIES)
    throw new LimitError(
      `${name}: a ${dtype} image can have at most ${MAX_ENTRIES / levels} tiles, not ${across} × ${down}`,
    );
  // Unless both sides divide evenly, OpenCV extends both, by reflection.
  const extra = Number(width % across !== 0 || height % down !== 0);
  const [tileWidth, tileHeight] = [Math.floor(width / across) + extra, Math.floor(height / down) + extra];
  const area = tileWidth * tileHeight;
  const limit = clipLimit > 0 ? Math.min(Math.max(Math.floor((clipLimit * area) / levels), 1), area) : area;
  const { tables, blend } = imageKernels(src, source, { LEVELS: levels });
  return src.device.scope(() => {
    const pixels = pixelsOf(src).astype(dtype).compute();
    const margins = [down * tileHeight - height, across * tileWidth - width].map((after) => [0, after]);
    const byTile = (extra ? pixels.pad(margins, "reflect") : pixels)
      .reshape([down, tileHeight, across, tileWidth])
      .transpose([0, 2, 1, 3])
      .reshape([tiles, area]);
    const sums = cumsum(countBinsByRow(byTile, levels).minimum(limit), { axis: 1, ...UNCHECKED }) as Stream;
    const table = tables.over([tiles, levels])(sums, area, high / Math.fround(area));
    const result = emptyOutput(src, [height, width], dtype);
    return blend(pixels, table, [across, down], [1 / tileWidth, 1 / tileHeight], result);
  });
}

/**
 * `tileGridSize` is the number of tiles across and down. No level counts for more than `clipLimit` times its even share
 * of a tile, which bounds the gain in contrast. A limit of 0 is none.
 */
export function createCLAHE(clipLimit = 40, tileGridSize: Size = [8, 8]): CLAHE {
  checkArity("createCLAHE", arguments, 2);
  checkNumbers("createCLAHE", { clipLimit });
  let [limit, grid] = [clipLimit, checkSize("createCLAHE", "tileGridSize", tileGridSize)];
  return {
    apply(src) {
      checkArity("CLAHE.apply", arguments, 1);
      return equalise(src, limit, grid);
    },
    getClipLimit: () => limit,
    setClipLimit(clipLimit) {
      checkNumbers("CLAHE.setClipLimit", { clipLimit });
      limit = clipLimit;
    },
    getTilesGridSize: () => [...grid],
    setTilesGridSize(tileGridSize) {
      grid = checkSize("CLAHE.setTilesGridSize", "tileGridSize", tileGridSize);
    },
    collectGarbage() {},
  };
}
