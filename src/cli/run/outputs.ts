import type { Shape } from "brooklet";
import { formatShape } from "brooklet";
import { attempt } from "../../platform/files/failure.js";
import { IMAGE_EXTENSIONS, isImage } from "../../platform/files/images.js";
import { writeAll } from "../../platform/files/write.js";
import type { Binding } from "./bindings.js";
import { type Data, type PlainParameter, withVectorAxis } from "./data.js";
import { encodeOutput, imageLayout } from "./images.js";
import { encodeNpy, isNpy } from "./npy.js";
import { showNumber } from "./numbers.js";

/** Throws if the file's format cannot hold the output, so that no work is wasted. */
export function checkFormat({ parameter, text: path }: Binding, shape: Shape): Promise<void> {
  return attempt(`cannot write ${path}`, () => {
    if (parameter.role === "vout" && !isNpy(path))
      throw new Error(`'${parameter.name}' is a vout, a list of any length, so it takes a .npy file`);
    if (isImage(path)) imageLayout(withVectorAxis(shape, parameter), parameter);
    else if (!isNpy(path))
      throw new Error(
        `'${parameter.name}' is an output, so it takes a file that ends in ${IMAGE_EXTENSIONS.join(", ")} or .npy`,
      );
  });
}

/** Writes all the outputs or none, and returns a report line for each. */
export async function saveOutputs(outputs: readonly (Binding & Data)[]): Promise<string[]> {
  const files = [];
  for (const { parameter, text: path, ...data } of outputs) {
    const { bytes, losses } = await attempt(`cannot write ${path}`, () =>
      isNpy(path) ? encodeNpy(data, parameter) : encodeOutput(data, parameter, path),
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
