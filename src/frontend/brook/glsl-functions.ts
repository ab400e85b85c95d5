// The built-in functions that come from GLSL and Cg. Unlike Brook's own, each gives way to any function or type of the
// source that has its name.

import type { Builder } from "../../ir/core/builder.js";
import { constant, dot } from "../../ops/formulas.js";
import { OPERATIONS } from "../../ops/table.js";
import { BUILT_INS, type BuiltIn, elementwise, vectorFunction } from "./built-ins.js";
import type { Typed } from "./context.js";
import { asVector, vectorOf } from "./convert.js";
import { determinant, fromRows, type Grid, inverse, multiply, rowsOf, transpose } from "./matrices.js";
import { binaryOperator, choose } from "./operators.js";
import { fail } from "./source.js";
import type { MatrixType, Order } from "./types.js";

const own = (name: string): BuiltIn => BUILT_INS.get(name) as BuiltIn;

/** A `lerp`, or with bools for weights a choice. */
const mix: BuiltIn = {
  ...own("lerp"),
  apply(cx, at, args) {
    const isChoice = args[2].values[0].type === "bool";
    return isChoice ? choose(cx, at, asVector(at, args[2]), args[1], args[0]) : own("lerp").apply(cx, at, args);
  },
};

/** Snell's law. Where the ray is wholly reflected, it gives zero. */
const refract = vectorFunction(3, (b, ray, normal, [ratio]) => {
  const one = constant(b, ratio, 1);
  const cosine = dot(b, normal, ray);
  const square = b.op(
    "sub",
    one,
    b.op("mul", b.op("mul", ratio, ratio), b.op("sub", one, b.op("mul", cosine, cosine))),
  );
  const along = b.op("add", b.op("mul", ratio, cosine), b.op("sqrt", b.op("abs", square)));
  return ray.map((x, i) =>
    b.select(
      b.op("lt", square, 0),
      constant(b, x, 0),
      b.op("sub", b.op("mul", ratio, x), b.op("mul", along, normal[i])),
    ),
  );
});

const faceforward = vectorFunction(3, (b, normal, ray, reference) =>
  normal.map((x) => b.select(b.op("lt", dot(b, reference, ray), 0), x, b.op("neg", x))),
);

/** Cg's product: by a scalar, of two vectors as in `dot`, or of matrices. */
const mul: BuiltIn = {
  ...own("dot"),
  apply(cx, at, args) {
    const [x, y] = args;
    if (args.some(({ values }) => values.length === 1)) return binaryOperator(cx, at, "*", x, y);
    return args.every(({ type }) => type.kind === "vector") ? own("dot").apply(cx, at, args) : multiply(cx.b, at, x, y);
  },
};

const matrixFunction = (isSquare: boolean, apply: (b: Builder, rows: Grid, order: Order) => Typed): BuiltIn => ({
  arity: 1,
  lacksDoubles: true,
  apply({ b }, at, [x]) {
    const rows = rowsOf(at, x);
    if (isSquare && rows.length !== rows[0].length)
      fail(at, `'${at.text}' needs a square matrix, but this is ${x.type.name}`);
    return apply(b, rows, (x.type as MatrixType).order);
  },
});

export const GLSL_FUNCTIONS: ReadonlyMap<string, BuiltIn> = new Map(
  Object.entries({
    mix,
    refract,
    faceforward,
    mul,
    matrixCompMult: elementwise(OPERATIONS.mul),
    transpose: matrixFunction(false, (_, rows, order) => fromRows(transpose(rows), order)),
    determinant: matrixFunction(true, (b, rows) => vectorOf([determinant(b, rows)])),
    inverse: matrixFunction(true, (b, rows, order) => fromRows(inverse(b, rows), order)),
    fract: own("frac"),
    frc: own("frac"),
    len: own("length"),
    fabs: elementwise({ ...OPERATIONS.abs, promotion: "floating" }),
    inversesqrt: own("rsqrt"),
    roundEven: elementwise({ ...OPERATIONS.rint, promotion: "floating" }),
    floatBitsToInt: own("asint"),
    floatBitsToUint: own("asuint"),
    intBitsToFloat: own("asfloat"),
    uintBitsToFloat: own("asfloat"),
    lessThan: elementwise(OPERATIONS.lt),
    lessThanEqual: elementwise(OPERATIONS.le),
    greaterThan: elementwise(OPERATIONS.gt),
    greaterThanEqual: elementwise(OPERATIONS.ge),
    equal: elementwise(OPERATIONS.eq),
    notEqual: elementwise(OPERATIONS.ne),
    not: elementwise(OPERATIONS.not),
  }),
);
