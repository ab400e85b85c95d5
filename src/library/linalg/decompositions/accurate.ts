import type { Stream } from "brooklet";
import { kernelsOf } from "../../shared/kernels.js";
import { matmul } from "../matmul.js";
import pairs from "../residual.br";
import source from "./accurate.br";

const RUN = 64;
/** The most partial sums that are stored at once. */
const MAX_PARTS = 2 ** 22;

/** b − x a. For float32 it is computed to about 48 bits, and rounded only when its terms have cancelled. */
export function accurateResidual(b: Stream, x: Stream, a: Stream): Stream {
  const gpu = a.device;
  if (a.dtype === "float64") return gpu.scope(() => b.sub(matmul(x, a)).compute());
  const { productParts, addParts, subtract } = kernelsOf(gpu, `${pairs}\n${source}`, {
    RUN,
    "MERGE(a, b)": "sumOfPairs(a, b)",
  });
  const [inner, columns] = a.shape;
  const count = Math.ceil(inner / RUN);
  const step = Math.ceil(MAX_PARTS / (count * columns));
  const rowsFrom = (start: number): Stream => {
    const some = x.slice(start, start + step);
    const [rows] = some.shape;
    let parts = productParts.over([rows, count, columns])(some, a);
    while (parts.shape[1] > 1) parts = addParts.over([rows, Math.ceil(parts.shape[1] / RUN), columns])(parts);
    return subtract(b.slice(start, start + step).compute(), parts.reshape([rows, columns, 2]));
  };
  const starts = Array.from({ length: Math.ceil(x.shape[0] / step) }, (_, i) => i * step);
  return gpu.scope(() => gpu.concatenate(starts.map((start) => gpu.scope(() => rowsFrom(start)))).compute());
}

/** x a, as accurately. */
export const accurateProduct = (x: Stream, a: Stream): Stream =>
  accurateResidual(a.device.zeros([x.shape[0], a.shape[1]], a.dtype), x, a).neg();
