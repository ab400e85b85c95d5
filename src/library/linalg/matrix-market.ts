import type { Device, Stream } from "brooklet";
import { cellsOf, decodeMatrixMarket } from "../io/matrix-market/decode.js";
import { checkArity, checkDevice, checkOptions } from "../shared/checks.js";
import { checkFloat32Range } from "../shared/float32.js";
import { float32Of } from "../shared/lines.js";
import { requireRoom, type SparseMatrix, sparseMatrix } from "./sparse.js";

const NAME = "readMatrixMarket";

export interface MatrixMarketOptions {
  /** Gives a stream in place of a sparse matrix. A single column is then a vector, as a right-hand side must be. */
  readonly dense?: boolean;
  /** Reads numbers too small for float32 as 0, instead of refusing them. */
  readonly flushToZero?: boolean;
}

/** Reads the text or bytes of a real Matrix Market file. `mmread` of `brooklet/io` also takes paths and gzipped files. */
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options?: MatrixMarketOptions & { readonly dense?: false },
): SparseMatrix;
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options: MatrixMarketOptions & { readonly dense: true },
): Stream<"float32">;
export function readMatrixMarket(
  gpu: Device,
  file: string | Uint8Array,
  options: MatrixMarketOptions = {},
): SparseMatrix | Stream<"float32"> {
  checkArity(NAME, arguments, 3);
  checkDevice(NAME, gpu);
  const { dense, flushToZero } = checkOptions(NAME, options, { dense: "boolean", flushToZero: "boolean" });
  const entries = decodeMatrixMarket(NAME, file, {
    accept: (_, height, width, count) => requireRoom(NAME, gpu, [height, width, dense ? height * width : count]),
    numberOf: (word, fault) => float32Of(word, fault, flushToZero),
  });
  const { shape, rows, columns, values } = entries;
  if (!dense) return sparseMatrix(gpu, { shape, rows, columns, values });
  const cells = cellsOf(entries);
  checkFloat32Range(NAME, "entries", cells);
  return gpu.stream(new Float32Array(cells), shape[1] === 1 ? [shape[0]] : shape);
}
