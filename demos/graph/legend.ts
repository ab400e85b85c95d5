// The key to the colours. They come from the kernels that colour the picture, so the two cannot differ.
import type { Device } from "brooklet";
import { kernels } from "./layout.ts";

export type Legend = [colour: string, text: string][];

/** Past this many distances, the key is one gradient. */
const MAX_SWATCHES = 8;

export async function legendOf(gpu: Device, farthest: number, hasUnreached: boolean): Promise<Legend> {
  const { tintOf, swatch } = kernels(gpu);
  const count = Math.min(farthest + 1, MAX_SWATCHES);
  const distances = Int32Array.from({ length: count + 1 }, (_, i) => i - 1);
  const bytes = await gpu.scope(() => swatch(tintOf(distances, count - 1)).read());
  const [grey, ...colours] = Array.from(distances, (_, i) => `rgb(${bytes.subarray(4 * i, 4 * i + 3).join(" ")})`);
  const legend: Legend =
    farthest < MAX_SWATCHES
      ? colours.map((colour, distance) => [colour, ["chosen", "1 edge away"][distance] ?? String(distance)])
      : [[`linear-gradient(to right, ${colours.join(", ")})`, `0 to ${farthest} edges away`]];
  return hasUnreached ? [...legend, [grey, "no path"]] : legend;
}
