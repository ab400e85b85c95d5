// WebGL1's dialect, which has no integers. Only a WebGL1 device loads it.

import type { DType } from "../../../base/dtype.js";
import { times } from "../../../base/times.js";
import { Glsl100, MAX_COUNTED } from "../../../emit/glsl/es100.js";
import { Ranges } from "../../../ir/analysis/ranges.js";
import { emulateIntegers } from "../../../numerics/integers.js";
import type { Dialect } from "./dialect.js";

export const ES100: Dialect = {
  Printer: Glsl100,
  maxIterations: MAX_COUNTED,
  lower({ body, planes, dtypes }, { formats, hasExactExp2 = false }, ranges = () => undefined) {
    const isWord = (dtype: DType): boolean => formats[dtype].codec.scalars === 1;
    const yieldsWord = planes.flatMap(({ dtype, scalars }) => times(scalars, () => isWord(dtype)));
    return emulateIntegers(body, new Ranges(body, ranges), dtypes.map(isWord), yieldsWord, hasExactExp2);
  },
};
