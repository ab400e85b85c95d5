// Lays a graph out by forces, and draws it so that all of it is in view.
import type { Stream } from "brooklet";
import { random } from "brooklet/algorithms";
import type { Graph } from "brooklet/graph";
import { pictureShape } from "../common/device.ts";
import { kernelsAt } from "../common/files.ts";
import { drawShapes } from "../common/shapes.ts";

export const kernels = await kernelsAt(new URL("layout.br", import.meta.url));

/** More lines than this would only hide each other, so a larger graph shows an even sample of its edges. */
const MAX_LINES = 16_000;
const SHAPES_PER_TILE = 2048;
const NO_HAND = [0, 0, 0];

export interface Layout {
  /** Each vertex's `[x, y]`. */
  places: Stream;
  /** How many of the edges are drawn. */
  lineCount: number;
  push(x: number, y: number): void;
  step(): void;
  draw(tints: Stream, ranks: Stream, chosen: number): Stream;
  /** The vertex that is nearest to a place in the picture. */
  vertexAt(x: number, y: number): Promise<number>;
  dispose(): void;
}

export function layOut({ vertices, edges, incoming }: Graph): Layout {
  const gpu = edges.device;
  const { fit, settle, lines, dots } = kernels(gpu);
  const [height, width] = pictureShape(gpu);
  const radius = Math.sqrt(vertices);
  const { places, shown } = gpu.scope(() => ({
    places: random(gpu, [vertices, 2], { seed: 1, low: -radius, high: radius }).compute(),
    shown: edges.stretch([Math.min(edges.shape[0], MAX_LINES), 2]).compute(),
  }));
  const lineCount = shown.shape[0];
  // The view is found on the device, so a frame reads nothing back.
  const currentView = (): Stream => fit(places.min(0), places.max(0), [width, height]).reshape([1, 3]);
  let time = 0;
  let hand = NO_HAND;
  return {
    places,
    lineCount,
    push(x, y) {
      hand = [x * width, y * height, 8 * radius];
    },
    step() {
      const heat = 0.15 + radius / (10 + time++);
      const view = currentView();
      for (let i = 0; i < 2; i++) settle(places, places, incoming.starts, incoming.sources, heat, view, hand, places);
      hand = NO_HAND;
    },
    draw(tints, ranks, chosen) {
      const view = currentView();
      const opacity = Math.min(0.4, Math.max(0.04, (2 * height) / lineCount));
      const [lineEnds, lineStyles] = lines(shown, places, tints, view, opacity);
      const [dotEnds, dotStyles] = dots.over([vertices + 1])(places, tints, ranks, view, chosen, height);
      const web = drawShapes([height, width], lineEnds, lineStyles, undefined, SHAPES_PER_TILE);
      return drawShapes([height, width], dotEnds, dotStyles, web, SHAPES_PER_TILE);
    },
    vertexAt: (x, y) =>
      gpu.scope(() => {
        const view = currentView();
        const pixels = places.mul(view.take(0, 1)).add(view.take([1, 2], 1));
        const offsets = pixels.sub([x * width, y * height]);
        return offsets.square().sum(1).argmin().item();
      }),
    dispose() {
      places.dispose();
      shown.dispose();
    },
  };
}
