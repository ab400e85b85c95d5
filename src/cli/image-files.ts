// The files behind imread and imwrite in Node. A page gets no-image-files.ts in its place.

import { readFile } from "node:fs/promises";
import type { Shape } from "../index.js";
import type { Parameter } from "./data.js";
import { attempt } from "./failure.js";
import { checkTargets, writeAll } from "./files.js";
import { decodeImage, encodeImage, IMAGE_EXTENSIONS, isImage, loadSharp } from "./image.js";

const bytesOf = (width: number): Parameter => ({ width, dtype: "uint8", scalar: "uint" }) as Parameter;

/** With no count of channels, grey stays grey, and alpha makes four. */
export function readImage(path: string, channels?: number): Promise<{ values: Uint8Array; shape: Shape }> {
  return attempt(`cannot read ${path}`, async () => {
    const bytes = await readFile(path);
    const own = await (await loadSharp())(bytes).metadata();
    const { values, shape } = await decodeImage(
      bytes,
      bytesOf(channels ?? (own.hasAlpha ? 4 : Math.min(own.channels, 3))),
    );
    return { values: values as Uint8Array, shape };
  });
}

export async function writeImage(path: string, values: Uint8Array, shape: Shape): Promise<void> {
  if (!isImage(path))
    throw new Error(`cannot write ${path}: its name must end in one of ${IMAGE_EXTENSIONS.join(", ")}`);
  await checkTargets([path], []);
  const { bytes } = await attempt(`cannot write ${path}`, () => encodeImage({ values, shape }, bytesOf(1), path));
  writeAll([{ path, bytes }]);
}
