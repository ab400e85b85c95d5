import type { Shape } from "brooklet";
import { formatShape } from "brooklet";
import { attempt } from "../../platform/files/failure.js";
import { IMAGE_EXTENSIONS, isImage } from "../../platform/files/images.js";
import { writeAll } from "../../platform/files/write.js";
import { ARRAY_EXTENSIONS, arrayFormatOf } from "./array-files.js";
import type { Binding } from "./bindings.js";
import { type Data, type PlainParameter, type Sound, withVectorAxis } from "./data.js";
import { encodeOutput, imageLayout } from "./images.js";
import { showNumber } from "./numbers.js";

/** Throws if the file's format cannot hold the output, so that no work is wasted. */
export function checkFormat({ parameter, text: path }: Binding, shape: Shape, sound?: Sound): Promise<void> {
  return attempt(`cannot write ${path}`, async () => {
    const isList = parameter.role === "vout";
    if (arrayFormatOf(path))
      return (await import("./write-array.js")).checkArrayFile(
        path,
        withVectorAxis(isList ? [0] : shape, parameter),
        sound,
      );
    if (isList)
      throw new Error(
        `'${parameter.name}' is a vout, a list of any length, so it takes a .npy file, or another that is no image`,
      );
    if (!isImage(path))
      throw new Error(
        `'${parameter.name}' is an output, so it takes a file that ends in ${[...IMAGE_EXTENSIONS, ...ARRAY_EXTENSIONS].join(", ")}`,
      );
    imageLayout(withVectorAxis(shape, parameter), parameter);
  });
}

/** Writes all the outputs or none, and returns a report line for each. */
export async function saveOutputs(outputs: readonly (Binding & Data)[]): Promise<string[]> {
  const files = [];
  for (const { parameter, text: path, ...data } of outputs) {
    const { bytes, losses } = await attempt(`cannot write ${path}`, async () =>
      isImage(path)
        ? encodeOutput(data, parameter, path)
        : { bytes: await (await import("./write-array.js")).encodeArray(data, parameter, path), losses: [] },
    );
    const notes = losses.length > 0 ? ` (${losses.join("; ")})` : "";
    files.push({ path, bytes, line: `wrote: ${path} ${formatShape(data.shape)}${notes}` });
  }
  writeAll(files);
  return files.map(({ line }) => line);
}

/** A result in row-major order, written as the command line takes numbers. */
export function showResult({ values }: Data, parameter: PlainParameter): string {
  return `${parameter.name} = ${Array.from(values, (value) => showNumber(value, parameter)).join(", ")}`;
}
