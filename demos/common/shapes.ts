import type { Stream } from "brooklet";
import { kernelsAt } from "./files.ts";

const kernels = await kernelsAt(new URL("shapes.br", import.meta.url));
const NIGHT = Uint8Array.of(9, 12, 22, 255);

/** A picture of `[height, width]` with the shapes that shapes.br describes, over RGBA bytes or the night. */
export function drawShapes([height, width]: readonly number[], ends: Stream, styles: Stream, under?: Stream): Stream {
  const gpu = ends.device;
  const { listShapes, skipEmpty, drawShapes } = kernels(gpu);
  const [flatEnds, flatStyles] = [ends, styles].map((stream) => stream.reshape([-1, 4]));
  // The last word is always empty, and ends each list.
  const grid = [height / 16, width / 16, Math.ceil(flatEnds.shape[0] / 16) + 1];
  const lists = skipEmpty.over(grid)(listShapes.over(grid)(flatEnds, flatStyles));
  const tiles = [height / 16, 16, width / 16, 16];
  const ground = under?.reshape([...tiles, 4]) ?? gpu.stream(NIGHT, [1, 1, 1, 1, 4]);
  return drawShapes.tile([1, 8]).over(tiles)(ground, lists, flatEnds, flatStyles).reshape([height, width, 4]);
}
