// The files behind imread and imwrite in Node. A page gets browser.ts in its place.

import { readFile } from "node:fs/promises";
import type { Shape } from "../../base/shape.js";
import { attempt } from "./failure.js";
import { decodeImage, encodeImage, IMAGE_EXTENSIONS, isImage, loadSharp } from "./images.js";
import { checkTargets, writeAll } from "./write.js";

/** With no count of channels, grey stays grey, and alpha makes four. */
export function readImage(path: string, channels?: number): Promise<{ values: Uint8Array; shape: Shape }> {
  return attempt(`cannot read ${path}`, async () => {
    const bytes = await readFile(path);
    const own = await (await loadSharp())(bytes).metadata();
    const count = channels ?? (own.hasAlpha ? 4 : Math.min(own.channels, 3));
    const { values, height, width } = await decodeImage(bytes, { width: count, dtype: "uint8" });
    return { values: values as Uint8Array, shape: count > 1 ? [height, width, count] : [height, width] };
  });
}

export async function writeImage(path: string, values: Uint8Array, shape: Shape): Promise<void> {
  if (!isImage(path))
    throw new Error(`cannot write ${path}: its name must end in one of ${IMAGE_EXTENSIONS.join(", ")}`);
  await checkTargets([path], []);
  const [height, width, channels = 1] = shape;
  const { bytes } = await attempt(`cannot write ${path}`, () =>
    encodeImage(values, { height, width, channels }, { width: channels, dtype: "uint8" }, path),
  );
  writeAll([{ path, bytes }]);
}
