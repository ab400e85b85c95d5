import { ArgumentError, type Device, type ResultArray, Stream } from "brooklet";
import { type SparseMatrix, sparseMatrix } from "brooklet/linalg";
import { checkArity, checkOptions, demand } from "../../shared/checks.js";
import { float32Of } from "../../shared/lines.js";
import { contentsOf, type Saveable, upload } from "../arrays.js";
import { specialOf } from "../digits.js";
import {
  deliver,
  open,
  READ_KINDS,
  type ReadOptions,
  type Source,
  type Target,
  targetOf,
  type WriteOptions,
} from "../files.js";
import { TEXT_EXTENT } from "../limits.js";
import { decodeMatrixMarket } from "./decode.js";
import { cellOf, checkCells, denseOf } from "./dense.js";
import { encodeDense, encodeSparse } from "./encode.js";

export interface MmreadOptions extends ReadOptions {
  /** `true` gives a stream and `false` a sparse matrix. By default the result is of the file's own kind. */
  readonly dense?: boolean;
  /** In a sparse matrix, reads numbers too small for float32 as 0, instead of refusing them. */
  readonly flushToZero?: boolean;
}

export interface MmwriteOptions extends WriteOptions {
  /** Goes under the file's first line. */
  readonly comment?: string;
  /** Saves a stream's last axis of 2 as complex numbers. */
  readonly complex?: boolean;
}

/** Reads a Matrix Market file: a coordinate file as a sparse matrix of float32, and an array file as a stream. */
export function mmread(gpu: Device, file: Source, options: MmreadOptions & { readonly dense: true }): Promise<Stream>;
export function mmread<Result extends SparseMatrix | Stream = SparseMatrix>(
  gpu: Device,
  file: Source,
  options?: MmreadOptions,
): Promise<Result>;
export async function mmread(gpu: Device, file: Source, options: MmreadOptions = {}): Promise<SparseMatrix | Stream> {
  checkArity("mmread", arguments, 3);
  const kinds = { ...READ_KINDS, dense: "boolean", flushToZero: "boolean" } as const;
  const { dense, dtype, flushToZero } = checkOptions("mmread", options, kinds);
  const { name, bytes, maxBytes } = await open("mmread", gpu, file, TEXT_EXTENT, options);
  const entries = decodeMatrixMarket(name, bytes, {
    takesComplex: true,
    accept({ isDense, field }, height, width) {
      const isStream = dense ?? isDense;
      if (!isStream && (field === "complex" || (dtype ?? "float32") !== "float32"))
        throw new ArgumentError(`${name}: a sparse matrix holds real float32 numbers; { dense: true } gives a stream`);
      checkCells(name, height * (isStream ? width : 1), maxBytes);
    },
    numberOf: (word, fault, { isDense, field }) =>
      (dense ?? isDense) ? cellOf(word, fault, field, dtype) : (specialOf(word) ?? float32Of(word, fault, flushToZero)),
  });
  const { shape, rows, columns, values, isDense } = entries;
  if (dense ?? isDense) return upload(name, gpu, denseOf(entries), dtype);
  return sparseMatrix(gpu, { shape, rows, columns, values });
}

/** Writes a sparse matrix as a coordinate file, or an array as an array file, and gives its bytes. */
export async function mmwrite(
  file: Target,
  a: SparseMatrix | Saveable,
  options: MmwriteOptions = {},
): Promise<ResultArray<"uint8">> {
  checkArity("mmwrite", arguments, 3);
  const kinds = { comment: "string", complex: "boolean", gzip: "boolean" } as const;
  const { comment, complex } = checkOptions("mmwrite", options, kinds);
  const path = targetOf("mmwrite", file, ".mtx");
  if (!((a as SparseMatrix)?.starts instanceof Stream)) {
    const contents = await contentsOf("mmwrite", "a", a as Saveable);
    return deliver(path, encodeDense("mmwrite", contents, comment, complex), options);
  }
  demand(!complex, "mmwrite", "complex", "left out for a sparse matrix", complex);
  const { shape, starts, columns, values } = a as SparseMatrix;
  const arrays = await Promise.all([starts.read(), columns.read(), values.read()]);
  return deliver(path, encodeSparse(shape, arrays, comment), options);
}
