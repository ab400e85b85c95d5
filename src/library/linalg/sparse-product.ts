// Products of a sparse matrix and a dense one.

import { ArgumentError, formatShape, type Kernels, ShapeError, type Stream } from "brooklet";
import { asFloat32, checkOptions } from "../shared/checks.js";
import { CLIP } from "../shared/dtypes.js";
import { kernelsOf } from "../shared/kernels.js";
import { type Data, withStreams } from "../shared/operands.js";
import { type Ranges, SUM, segmentedReduce } from "../shared/segments.js";
import source from "./sparse-product.br";

/** The streams of a sparse matrix. */
export interface CompressedRows extends Ranges {
  readonly columns: Stream<"int32">;
  readonly values: Stream<"float32">;
}

/** One fragment sums a row of up to this many entries. A longer one would keep all the others waiting. */
const SHORT_ROW = 128;
/** The most terms, of four numbers each, that are stored at once. */
const MAX_TERMS = 2 ** 22;

const kernelsFor = ({ device }: Stream): Kernels => kernelsOf(device, source, { SHORT_ROW });

/** a x, with each row summed by many fragments. */
export const vectorProduct = (a: CompressedRows, x: Stream<"float32">): Stream<"float32"> =>
  segmentedReduce(a.values.size > 0 ? a.values.mul(x.compute().take(a.columns, 0, CLIP)) : a.values, a, SUM);

/** `sofar` + a x, in one draw if the rows are short. */
export function addVectorProduct(sofar: Stream, a: CompressedRows, x: Stream): Stream {
  if (a.longest === 0 || a.longest > SHORT_ROW) return sofar.add(vectorProduct(a, x as Stream<"float32">)).compute();
  return kernelsFor(x).addVectorProduct(a.starts, a.columns, a.values, x, sofar);
}

/** For an `x` of `[rows, groups, 4]`. The terms of each group of columns follow those of the last, as more rows. */
function longRowProduct({ starts, columns, values, longest }: CompressedRows, x: Stream): Stream {
  const gpu = x.device;
  const [height, groups, count] = [starts.size - 1, x.shape[1], values.size];
  const terms = x.transpose([1, 0, 2]).take(columns, 1, CLIP).mul(values.expandDims(1)).reshape([-1, 4]);
  const offsets = gpu.arange(groups).mul(count).expandDims(1);
  const allStarts = offsets
    .add(starts.slice(0, height))
    .flatten()
    .pad([0, 1], "constant", groups * count);
  const sums = segmentedReduce(terms, { starts: allStarts as Stream<"int32">, longest }, { ...SUM, T: "float4" });
  return sums.reshape([groups, height, 4]).transpose([1, 0, 2]).compute();
}

function matrixProduct(a: CompressedRows, b: Stream): Stream {
  const gpu = b.device;
  const [height, [inner, width]] = [a.starts.size - 1, b.shape];
  if (a.values.size === 0 || width === 0) return gpu.zeros([height, width]);
  const groups = Math.ceil(width / 4);
  const x = b
    .pad([
      [0, 0],
      [0, 4 * groups - width],
    ])
    .reshape([inner, groups, 4])
    .compute();
  const unpadded = (sums: Stream): Stream => sums.reshape([height, -1]).slice(null, [null, width]);
  if (a.longest <= SHORT_ROW)
    return unpadded(kernelsFor(b).matrixProduct.over([height, groups])(a.starts, a.columns, a.values, x));
  const step = Math.max(1, Math.floor(Math.min(MAX_TERMS, gpu.info.maxLength / 4) / a.values.size));
  const parts = Array.from({ length: Math.ceil(groups / step) }, (_, i) =>
    gpu.scope(() => longRowProduct(a, x.slice([null, i * step], [null, (i + 1) * step]))),
  );
  return unpadded(gpu.concatenate(parts, 1));
}

/** What `matmul` does with a sparse `a`. */
export function sparseMatmul(
  a: CompressedRows & { readonly shape: readonly number[] },
  given: Data,
  options: { readonly transposeA?: boolean; readonly transposeB?: boolean },
): Stream<"float32"> {
  const { transposeA, transposeB } = checkOptions("matmul", options, { transposeA: "boolean", transposeB: "boolean" });
  if (transposeA)
    throw new ArgumentError(
      "matmul has no 'transposeA' for a sparse matrix; make its transpose by swapping 'rows' and 'columns' in sparseMatrix()",
    );
  return withStreams("matmul", { a: a.values, b: given }, ({ b }) =>
    b.device.scope(() => {
      const x = asFloat32("matmul", "b", transposeB ? b.transpose() : b);
      if (x.shape.length > 2 || x.shape[0] !== a.shape[1]) {
        const right = formatShape(b.shape) + (transposeB ? " transposed" : "");
        throw new ShapeError(`matmul cannot multiply a sparse ${formatShape(a.shape)} by ${right}`);
      }
      return (x.shape.length === 1 ? vectorProduct(a, x) : matrixProduct(a, x)) as Stream<"float32">;
    }),
  );
}
