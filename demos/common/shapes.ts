// Draws rods and balls, for the demos whose pictures are made of those. shapes.br says how.
import type { Stream } from "brooklet";
import { kernelsAt } from "./files.ts";

const kernels = await kernelsAt(new URL("shapes.br", import.meta.url));
const NIGHT = Uint8Array.of(9, 12, 22, 255);
const TILE = 16;
const SHAPES_PER_WORD = 16;

/**
 * A picture of `[height, width]` with the shapes that shapes.br describes, over the RGBA bytes `under` or the night.
 * A tile of 16 × 16 pixels shows only its first `mostPerTile` shapes.
 */
export function drawShapes(
  [height, width]: readonly number[],
  ends: Stream,
  styles: Stream,
  under?: Stream,
  mostPerTile = 96,
): Stream {
  const gpu = ends.device;
  const { listShapes, skipEmpty, drawShapes } = kernels(gpu);
  const flatEnds = ends.reshape([-1, 4]);
  const flatStyles = styles.reshape([-1, 4]);
  // The last word is always empty, and ends each list.
  const grid = [height / TILE, width / TILE, Math.ceil(flatEnds.shape[0] / SHAPES_PER_WORD) + 1];
  const lists = skipEmpty.over(grid)(listShapes.over(grid)(flatEnds, flatStyles));
  const tiles = [height / TILE, TILE, width / TILE, TILE];
  const ground = under?.reshape([...tiles, 4]) ?? gpu.stream(NIGHT, [1, 1, 1, 1, 4]);
  const pixels = drawShapes.tile([1, 8]).over(tiles)(ground, lists, flatEnds, flatStyles, mostPerTile);
  return pixels.reshape([height, width, 4]);
}
