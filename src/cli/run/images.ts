// Images as the inputs and outputs of a kernel.

import type { Shape } from "brooklet";
import { formatShape } from "brooklet";
import type { ImageSize } from "../../platform/files/images.js";
import { decodeImage, encodeImage } from "../../platform/files/images.js";
import type { Encoded } from "../../platform/files/write.js";
import type { Data, PlainParameter } from "./data.js";
import { withoutVectorAxis, withVectorAxis } from "./data.js";

/** The image size for a stream of this shape. A scalar stream may have the channels as a third axis. */
export function imageLayout(shape: Shape, parameter: PlainParameter): ImageSize {
  const [height, width, channels = 1] = shape;
  const elements = withoutVectorAxis(shape, parameter);
  if (elements.length < 2 || shape.length > 3 || channels > 4 || shape.includes(0)) {
    throw new Error(
      `an image needs a height and a width, but the output's shape is ${formatShape(elements)}; give --shape HEIGHT,WIDTH, or write a .npy file`,
    );
  }
  return { height, width, channels };
}

export async function decodeInput(bytes: Uint8Array, parameter: PlainParameter): Promise<Data> {
  const { values, height, width } = await decodeImage(bytes, parameter);
  return { values, shape: withVectorAxis([height, width], parameter) };
}

export const encodeOutput = ({ values, shape }: Data, parameter: PlainParameter, path: string): Promise<Encoded> =>
  encodeImage(values, imageLayout(shape, parameter), parameter, path);
