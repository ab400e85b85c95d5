// The error function. Near 0 it is a series. Elsewhere erfc(x) is exp(-x²) times a slowly changing factor, which is fitted.

import type { DType, Stream } from "brooklet";
import { checkArity } from "../../shared/checks.js";
import type { Floated } from "../statistics/reduction.js";
import { elementwise, exp, isDouble, polynomial, taylor } from "./elementary.js";
import { expm1Series } from "./exponentials.js";

/** Where the series ends, and the fit starts. */
const NEAR = 0.5;

/** (1 + 2x) exp(x²) erfc(x), as a polynomial in (x - 3) / (x + 3), from scripts/fit-erfc.py. */
const FLOAT_FIT = [
  -0.000552905936, 0.00181445951, 0.00240415227, -0.0237508495, 0.0683357498, -0.119276066, 0.129642757, -0.0475621724,
  -0.135621049, 1.25300806,
];
const DOUBLE_FIT = [
  -1.5297562848736167e-8, 2.2844239450311897e-8, 1.1146614262877521e-7, -1.2148571959494376e-7, -6.295479703033587e-7,
  3.4459772809061184e-7, 3.481443986513932e-6, -7.269216796933644e-7, -2.010435477261737e-5, 4.948402609450152e-6,
  0.0001251003468578827, -0.00010515964069906031, -0.0007798324355084428, 0.0018886903450160539, 0.0025293918322334256,
  -0.02377051491791144, 0.06830802734309559, -0.11927366341532929, 0.12964515870278284, -0.0475622943534505,
  -0.13562110612458134, 1.2530080582697296,
];

/** erf(x), for a size below NEAR. */
function series(x: Stream): Stream {
  const coefficients = taylor(0, isDouble(x) ? 13 : 7, (n) => ((-1) ** n * 2) / Math.sqrt(Math.PI) / (2 * n + 1));
  return x.mul(polynomial(x.square(), coefficients));
}

/** erfc(|x|), for a size from NEAR up. */
function tail(x: Stream): Stream {
  // The fit ends where the result rounds to 0.
  const [end, fit, terms] = isDouble(x) ? [27.5, DOUBLE_FIT, 11] : [10.5, FLOAT_FIT, 4];
  const size = x.abs().minimum(end);
  const factor = polynomial(size.sub(3).div(size.add(3)), fit).div(size.add(size).add(1));
  // The exponential would magnify the rounding of x². So x is split into a short part, whose square is exact, and the rest.
  const short = size
    .mul(256)
    .floor()
    .mul(1 / 256);
  const rest = expm1Series(short.sub(size).mul(short.add(size)), terms);
  return exp(short.square().neg()).mul(factor.add(factor.mul(rest)));
}

/** The error function: the chance that a normal number with the variance ½ lies between -x and x. */
export function erf<D extends DType>(x: Stream<D>): Stream<Floated<D>> {
  checkArity("erf", arguments, 1);
  return elementwise("erf", x, (x) => {
    const size = tail(x).rsub(1);
    return x.abs().lt(NEAR).where(series(x), x.lt(0).where(size.neg(), size));
  });
}

/** 1 - erf(x), which keeps its digits where it is tiny. */
export function erfc<D extends DType>(x: Stream<D>): Stream<Floated<D>> {
  checkArity("erfc", arguments, 1);
  return elementwise("erfc", x, (x) => {
    const far = tail(x);
    return x
      .abs()
      .lt(NEAR)
      .where(series(x).rsub(1), x.lt(0).where(far.rsub(2), far));
  });
}
