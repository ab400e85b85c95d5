import type { Shape } from "brooklet";
import { isFloat } from "../../shared/dtypes.js";
import type { Contents } from "../arrays.js";
import { textOfNumber } from "../digits.js";
import { encodeLines, matrixShapeOf } from "../text.js";

function headOf(format: string, field: string, comment: string, sizes: readonly number[]): string {
  const comments = comment.split(/\r\n?|\n/).map((line) => `%${line}\n`);
  return `%%MatrixMarket matrix ${format} ${field} general\n${comments.join("")}${sizes.join(" ")}\n`;
}

export function encodeDense(
  name: string,
  contents: Contents,
  comment = "",
  isComplex = false,
): Uint8Array<ArrayBuffer> {
  const { values, shape, dtype } = contents;
  const [height, width] = matrixShapeOf(name, shape, isComplex);
  const field = isComplex ? "complex" : isFloat(dtype) ? "real" : "integer";
  const text = (at: number): string => textOfNumber(values[at], dtype);
  return encodeLines(headOf("array", field, comment, [height, width]), height * width, (i) => {
    const at = (i % height) * width + Math.floor(i / height);
    return isComplex ? `${text(2 * at)} ${text(2 * at + 1)}` : text(at);
  });
}

/** From compressed sparse rows. */
export function encodeSparse(
  shape: Shape,
  [starts, columns, values]: readonly [Int32Array, Int32Array, Float32Array],
  comment = "",
): Uint8Array<ArrayBuffer> {
  let row = 0;
  return encodeLines(headOf("coordinate", "real", comment, [...shape, values.length]), values.length, (i) => {
    while (starts[row + 1] <= i) row++;
    return `${row + 1} ${columns[i] + 1} ${textOfNumber(values[i], "float32")}`;
  });
}
