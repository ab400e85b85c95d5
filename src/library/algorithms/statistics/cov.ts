import { formatShape, ShapeError, type Stream, sameShape } from "brooklet";
import { matmul } from "../../linalg/matmul.js";
import { checkArity, checkOptions, demandWhole } from "../../shared/checks.js";
import { inDType, isFloat, widen } from "../../shared/dtypes.js";
import { type Data, withStreams } from "../../shared/operands.js";
import { isOptions } from "./reduction.js";

export interface CorrcoefOptions {
  /** By default each row is a variable. Set it to false for a table, whose rows are the observations. */
  readonly rowvar?: boolean;
}

export interface CovOptions extends CorrcoefOptions {
  /** Short for `ddof: 0`. */
  readonly bias?: boolean;
  /** The divisor is the count of observations less this, which is 1 by default. */
  readonly ddof?: number;
  /** How many times each observation occurs. */
  readonly fweights?: Data;
  /** How much each observation is trusted. */
  readonly aweights?: Data;
}

type Float = "float32" | "float64";
type Streams = { x: Stream; y?: Stream; fweights?: Stream; aweights?: Stream };

/** Each variable above its least value. That is exact for integers, and keeps a large mean from hiding the spread. */
function aboveLeast(given: Stream, axis: number, dtype: Float): Stream {
  const x = isFloat(given.dtype) ? inDType(given, dtype) : widen(given);
  if (x.size === 0) return inDType(x, dtype);
  const above = x.sub(x.min(axis, true));
  return inDType(above.dtype === "int32" ? above.astype("uint32") : above, dtype);
}

/** All the variables in one matrix, in which the observations run along `axis`. */
function variablesOf(name: string, { x, y, fweights, aweights }: Streams, axis: number, dtype: Float): Stream {
  const matrices = Object.entries(y ? { x, y } : { x }).map(([what, data]) => {
    if (data.shape.length > 2)
      throw new ShapeError(`${name}: '${what}' must have one or two axes, but its shape is ${formatShape(data.shape)}`);
    return data.shape.length === 2 ? data : data.reshape([1, 1].with(axis, data.size));
  });
  const counts = matrices.map(({ shape }) => shape[axis]);
  if (y && counts[0] !== counts[1])
    throw new ShapeError(`${name}: 'x' has ${counts[0]} observations, but 'y' has ${counts[1]}`);
  // The least value may be far from the rest and have no weight, as a mark for missing data does.
  const shifted = (matrix: Stream): Stream =>
    (fweights || aweights) && isFloat(matrix.dtype) ? inDType(matrix, dtype) : aboveLeast(matrix, axis, dtype);
  return x.device.concatenate(matrices.map(shifted), 1 - axis);
}

function checkWeights(what: string, weights: Stream | undefined, count: number, dtype: Float): Stream | undefined {
  if (!weights) return undefined;
  if (!sameShape(weights.shape, [count]))
    throw new ShapeError(
      `cov: '${what}' has the shape ${formatShape(weights.shape)}, but there are ${count} observations`,
    );
  const floats = weights.astype(dtype);
  if (what === "aweights") return floats.assert(floats.ge(0), "cov: 'aweights' must be numbers from 0 up");
  return floats.assert(floats.ge(0).and(floats.eq(floats.floor())), "cov: 'fweights' must be whole numbers from 0 up");
}

/** The sums of the products of each two variables. */
const products = (data: Stream, axis: number): Stream =>
  matmul(data, data, { transposeA: axis === 0, transposeB: axis === 1 });

function covariance(data: Stream, axis: number, streams: Streams, ddof: number): Stream {
  const count = data.shape[axis];
  const [often, trust] = (["fweights", "aweights"] as const).map((what) =>
    checkWeights(what, streams[what], count, data.dtype as Float),
  );
  const weights = often && trust ? often.mul(trust) : (often ?? trust);
  if (!weights) return products(data.sub(data.mean(axis, true)), axis).div(Math.max(count - ddof, 0));
  const [total, along] = [weights.sum(), weights.expandDims(1 - axis)];
  const centred = (x: Stream): Stream => x.sub(x.mul(along).sum(axis, true).div(total).compute());
  const divisor = total.sub(trust ? weights.mul(trust).sum().div(total).mul(ddof) : ddof);
  // The second mean is the rounding error of the first. Half of each weight on either side keeps the result symmetric.
  return products(centred(centred(data)).mul(along.sqrt()).compute(), axis).div(divisor.maximum(0));
}

function correlation(data: Stream, axis: number): Stream {
  // Each variable is scaled to run from 0 to 1, so that no square overflows or vanishes.
  const scaled = data.size > 0 ? data.div(data.max(axis, true)) : data;
  const sums = products(scaled.sub(scaled.mean(axis, true)), axis);
  const squares = sums.flatten().slice(0, null, sums.shape[0] + 1);
  return sums.div(squares.expandDims(1).mul(squares).sqrt()).clip(-1, 1);
}

function pairwise(name: "cov" | "corrcoef", x: Data, second: unknown, third: CovOptions | undefined): Stream {
  const [y, given = {}] = isOptions(second) && third === undefined ? [undefined, second] : [second, third];
  const kinds = { rowvar: "boolean", bias: "boolean", ddof: "number", fweights: "any", aweights: "any" } as const;
  const options: CovOptions =
    name === "cov"
      ? checkOptions(name, given as CovOptions, kinds)
      : checkOptions(name, given as CorrcoefOptions, { rowvar: "boolean" });
  const { rowvar = true, bias = false, ddof = bias ? 0 : 1, fweights, aweights } = options;
  demandWhole(name, "ddof", ddof, 0);
  const more = Object.entries({ y, fweights, aweights }).filter(([, data]) => data !== undefined && data !== null);
  const run = (streams: Streams): Stream =>
    streams.x.device.scope(() => {
      const dtype = Object.values(streams).some((data) => data.dtype === "float64") ? "float64" : "float32";
      const axis = Number(rowvar);
      const data = variablesOf(name, streams, axis, dtype);
      const matrix = name === "cov" ? covariance(data, axis, streams, ddof) : correlation(data, axis);
      return matrix.squeeze().compute();
    });
  const dtypes = { x: "own", y: "own", fweights: "own", aweights: "own" } as const;
  return withStreams(name, { x, ...Object.fromEntries(more) }, run, dtypes);
}

/** The covariance of each two variables. `y` has more variables, with the same observations. */
export function cov(x: Data, y?: Data | null | CovOptions, options?: CovOptions): Stream {
  checkArity("cov", arguments, 3);
  return pairwise("cov", x, y, options);
}

/** Pearson's correlation of each two variables, from -1 to 1. It is NaN for a variable that never changes. */
export function corrcoef(x: Data, y?: Data | null | CorrcoefOptions, options?: CorrcoefOptions): Stream {
  checkArity("corrcoef", arguments, 3);
  return pairwise("corrcoef", x, y, options);
}
