import { formatShape, LimitError, type Stream } from "brooklet";
import { scatterAdd } from "brooklet/algorithms";
import { checkArity } from "../shared/checks.js";
import { segmentIdsOf } from "../shared/segments.js";
import { checkSparse, type SparseMatrix } from "./sparse.js";

/** A sparse matrix as a `[rows, columns]` stream, with zeros where it has no entry. */
export function toDense(a: SparseMatrix): Stream<"float32"> {
  checkArity("toDense", arguments, 1);
  checkSparse("toDense", a);
  const { shape, starts, columns, values } = a;
  const [gpu, size] = [values.device, shape[0] * shape[1]];
  if (size > gpu.info.maxLength)
    throw new LimitError(
      `toDense: the shape ${formatShape(shape)} has ${size} numbers, past this device's limit of ${gpu.info.maxLength}`,
    );
  return gpu.scope(() => {
    if (values.size === 0) return gpu.zeros(shape);
    const places = segmentIdsOf(starts, values.size).mul(shape[1]).add(columns);
    return scatterAdd(gpu.zeros([size]), places, values, { mode: "drop" }).reshape(shape);
  });
}
