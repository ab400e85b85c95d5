import * as cv from "brooklet/cv";
import { bySpeed } from "../common/device.ts";

const SAMPLE = new URL("raccoon.jpg", import.meta.url);

/** A path in Node, or a bitmap in a page, as RGBA bytes. A large one is made smaller. */
async function open(gpu, source) {
  const image = typeof source === "string" ? await cv.imread(gpu, source) : gpu.image(source);
  const zoom = Math.min(bySpeed(gpu, 640, 800, 1600) / Math.max(...image.shape), 1);
  const size = [1, 0].map((axis) => Math.ceil(zoom * image.shape[axis]));
  const result = gpu.scope(() => {
    const small = cv.resize(image, size, 0, 0, cv.INTER_AREA);
    return (small.shape[2] === 4 ? small : cv.cvtColor(small, cv.COLOR_RGB2RGBA)).compute();
  });
  image.dispose();
  return result;
}

/** Two views of the sample, of which the second is turned, enlarged and darker. `known` takes it onto the first. */
function viewsOf(photo, { turn, zoom }) {
  const size = [Math.round(340 * zoom), Math.round(270 * zoom)];
  const known = cv.getRotationMatrix2D([size[0] / 2, size[1] / 2], turn, 1 / zoom);
  known[0][2] += 420 - size[0] / 2;
  known[1][2] += 180 - size[1] / 2;
  // The first view starts 60 rows down.
  const inPhoto = [known[0], known[1].with(2, known[1][2] + 60)];
  const turned = cv.warpAffine(photo, inPhoto, size, cv.INTER_LINEAR | cv.WARP_INVERSE_MAP);
  return {
    first: photo.slice([60, 0], [420, 400]).compute(),
    second: cv.multiply(turned, [0.8, 0.8, 0.8, 1]).compute(),
    known: [...known, [0, 0, 1]],
  };
}

/** The `first` and `second` photographs: the visitor's, or views of the sample. */
export async function photographsOf(gpu, settings) {
  if (settings.photographs)
    return { first: await open(gpu, settings.photographs[0]), second: await open(gpu, settings.photographs[1]) };
  const source = globalThis.document
    ? await createImageBitmap(await (await fetch(SAMPLE)).blob())
    : process.getBuiltinModule("node:url").fileURLToPath(SAMPLE);
  const photo = await open(gpu, source);
  const views = gpu.scope(() => viewsOf(photo, settings));
  photo.dispose();
  return views;
}
