import { ArgumentError, type DType, formatShape, promoteTypes, ShapeError, type Stream } from "brooklet";
import { checkArity, checkOptions, demand } from "../shared/checks.js";
import { inDType, isFloat } from "../shared/dtypes.js";
import { BROOK_TYPES, kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import source from "./search.br";

/** Searches each `piece` of `sorted` for a row of values, and gives `[pieces, values]` counts. */
export function searchPieces(sorted: Stream, piece: number, values: Stream, isRight: Stream): Stream<"int32"> {
  const { search } = kernelsOf(sorted.device, source, { T: BROOK_TYPES[sorted.dtype] });
  const shape = [Math.ceil(sorted.size / piece), values.size];
  const top = 2 ** (31 - Math.clz32(piece));
  // One piece is searched over one axis, which avoids a repacking pass for rows that do not fill whole texels.
  if (shape[0] === 1) return search(sorted, piece, top, values.reshape([values.size]), isRight).reshape(shape);
  return search.over(shape)(sorted, piece, top, values.reshape([1, -1]), isRight.reshape([1, -1]));
}

/** Where each value would go in `sorted`: before the elements that equal it, or with the side "right" after them. */
export function searchsorted<D extends DType>(
  sorted: Data<D>,
  values: Data<D>,
  options: { readonly side?: "left" | "right" } = {},
): Stream<"int32"> {
  checkArity("searchsorted", arguments, 3);
  const { side = "left" } = checkOptions("searchsorted", options, { side: "string" });
  demand(side === "left" || side === "right", "searchsorted", "side", '"left" or "right"', side);
  return withStreams("searchsorted", { sorted, values }, (given) => search(given.sorted, given.values, side));
}

function search(sorted: Stream, values: Stream, side: "left" | "right"): Stream<"int32"> {
  const { device, shape, size, dtype } = sorted;
  if (shape.length !== 1)
    throw new ShapeError(`searchsorted: 'sorted' must have one axis, but its shape is ${formatShape(shape)}`);
  if (values.dtype !== dtype && (isFloat(values.dtype) || isFloat(dtype)))
    throw new ArgumentError(`searchsorted: 'values' is ${values.dtype}, but 'sorted' is ${dtype}; use astype`);
  if (size === 0) return device.zeros(values.shape, "int32");
  return device.scope(() => {
    const isRight = device.stream(Uint8Array.of(Number(side === "right")));
    const common = promoteTypes(dtype, values.dtype);
    return searchPieces(inDType(sorted, common), size, inDType(values, common), isRight).reshape(values.shape);
  });
}
