// The two photographs to join: the visitor's, or two views of the sample.
import type { Device, Stream } from "brooklet";
import * as cv from "brooklet/cv";
import { bySpeed } from "../common/device.ts";
import { decode, type Photograph, photographAt, upload } from "../common/photographs.ts";

export interface Pair {
  first: Stream<"uint8">;
  second: Stream<"uint8">;
  /** For the sample, the true homography that takes the second onto the first. */
  known?: number[][];
}

const sample = await photographAt(new URL("raccoon.jpg", import.meta.url));

export async function readPhotographs(files: File[]): Promise<Photograph[]> {
  if (files.length !== 2) throw new Error("choose two photographs at once");
  return Promise.all(
    files.map((file) =>
      decode(file).catch(({ message }: Error) => {
        throw new Error(`${file.name}: ${message}`);
      }),
    ),
  );
}

/** Large photographs are made smaller, which leaves enough corners to match. */
export function pairOf(gpu: Device, photographs: Photograph[]): Pair {
  const longest = bySpeed(gpu, 640, 800, 1600);
  const [first, second] = photographs.map((one) => upload(gpu, one, longest / Math.max(one.width, one.height)));
  return { first, second };
}

/** Two views of the sample, of which the second is turned, enlarged and darker. */
export function samplePair(gpu: Device, turn: number, zoom: number): Pair {
  const photo = gpu.image(sample);
  const width = Math.round(340 * zoom);
  const height = Math.round(270 * zoom);
  const known = cv.getRotationMatrix2D([width / 2, height / 2], turn, 1 / zoom);
  known[0][2] += 420 - width / 2;
  known[1][2] += 180 - height / 2;
  // The first view starts 60 rows down.
  const inPhoto = [known[0], known[1].with(2, known[1][2] + 60)];
  const turned = cv.warpAffine(photo, inPhoto, [width, height], cv.INTER_LINEAR | cv.WARP_INVERSE_MAP);
  return {
    first: photo.slice([60, 0], [420, 400]).compute(),
    second: cv.multiply(turned, [0.8, 0.8, 0.8, 1]).astype("uint8").compute(),
    known: [...known, [0, 0, 1]],
  };
}
