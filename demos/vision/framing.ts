// Puts an image of any size and aspect into the picture.
import type { Stream } from "brooklet";
import * as cv from "brooklet/cv";
import { sizeOf } from "../common/photographs.ts";

type Bytes = Stream<"uint8">;
type Shape = readonly number[];

/** RGBA bytes of the picture's shape, and the `box` that the image takes up: left, top, right and bottom. */
export interface Framed {
  colour: Bytes;
  box: number[];
}

/** The largest scale at which all of an image fits in `[height, width]`. */
export const scaleToFit = (image: { width: number; height: number }, [height, width]: Shape): number =>
  Math.min(width / image.width, height / image.height);

/** All of an image, in the middle. Its outermost pixels are repeated past the box, where a border would look like an edge. */
export function whole(image: Bytes, shape: Shape): Framed {
  const scale = scaleToFit({ width: image.shape[1], height: image.shape[0] }, shape);
  const [width, height] = sizeOf(image, scale);
  const fitted = cv.resize(image, [width, height], 0, 0, scale < 1 ? cv.INTER_AREA : cv.INTER_LINEAR);
  const left = (shape[1] - width) >> 1;
  const top = (shape[0] - height) >> 1;
  return {
    colour: cv.copyMakeBorder(fitted, top, shape[0] - height - top, left, shape[1] - width - left, cv.BORDER_REPLICATE),
    box: [left, top, left + width, top + height],
  };
}

/** The middle of an image, as large as fills `[height, width]`, and then zoomed, turned and moved. */
export function moved(image: Bytes, [height, width]: Shape, { zoom = 1, angle = 0, dx = 0, dy = 0 }): Framed {
  const centre: [number, number] = [image.shape[1] / 2, image.shape[0] / 2];
  const scale = zoom * Math.max(width / image.shape[1], height / image.shape[0]);
  const matrix = cv.getRotationMatrix2D(centre, angle, scale);
  matrix[0][2] += width / 2 - centre[0] + dx;
  matrix[1][2] += height / 2 - centre[1] + dy;
  return {
    colour: cv.warpAffine(image, matrix, [width, height], cv.INTER_LINEAR, cv.BORDER_REPLICATE),
    box: [0, 0, width, height],
  };
}

/** An image as a swaying camera would see it in its frame number `time`. */
export const swaying = (image: Bytes, shape: Shape, time: number): Framed =>
  moved(image, shape, {
    zoom: 1.3,
    angle: 7 * Math.sin(0.03 * time),
    dx: (shape[0] / 14) * Math.sin(0.041 * time),
    dy: (shape[0] / 24) * Math.sin(0.023 * time),
  });
