import { times } from "../../base/times.js";
import type { Builder } from "../../ir/core/builder.js";
import type { PureOp, Scalar, Value } from "../../ir/core/nodes.js";
import { constant, dot } from "../../ops/formulas.js";
import type { Build, Operation } from "../../ops/operation.js";
import { OPERATIONS } from "../../ops/table.js";
import type { Context, Typed } from "./context.js";
import { unify, vectorOf } from "./convert.js";
import type { Token } from "./lexer.js";
import { applyOperation, toBools } from "./operators.js";
import { fail } from "./source.js";

export interface BuiltIn {
  readonly arity: number;
  readonly lacksDoubles?: boolean;
  readonly isRoutine?: boolean;
  readonly apply: (cx: Context, at: Token, args: readonly Typed[]) => Typed;
}

type Components = readonly Value[];

/** A function of each component. */
export function elementwise(
  operation: Pick<Operation, "arity" | "promotion" | "isRoutine" | "lacksDoubles" | "build">,
): BuiltIn {
  return {
    arity: operation.arity,
    lacksDoubles: operation.lacksDoubles,
    isRoutine: operation.isRoutine,
    apply: (cx, at, args) => applyOperation(cx, at, operation, args),
  };
}

/** A built-in that takes its float vectors whole, rather than component by component. */
export const vectorFunction = (arity: number, apply: (b: Builder, ...args: Components[]) => Components): BuiltIn => ({
  arity,
  apply: (cx, at, args) => vectorOf(apply(cx.b, ...unify(cx, at, args, "float"))),
});

const reduceComponents = (op: PureOp): BuiltIn => ({
  arity: 1,
  apply: (cx, at, [x]) => vectorOf([toBools(cx, at, x).values.reduce((all, value) => cx.b.op(op, all, value))]),
});

/** `asfloat`, `asint` and `asuint`: the same 32 bits as another type. */
function reinterpret(type: Scalar): BuiltIn {
  const build: Build = (b, x) =>
    (x.type === "float") === (type === "float") ? b.convert(x, type) : b.pure("bitcast", type, [x]);
  return elementwise({ arity: 1, promotion: "arithmetic", build, lacksDoubles: true });
}

/**
 * Scales a vector by a power of two, if that is needed for its squares neither to overflow nor to underflow. Gives its
 * length as scaled, 1 / scale, and its components.
 */
function rescale(b: Builder, x: Components): [size: Value, inverse: Value, scaled: Components] {
  const [low, high, up, down] = x[0].type === "double" ? [-900, 1022, 600, -514] : [-90, 126, 90, -66];
  const sum = dot(b, x, x);
  const [isSmall, fits] = [low, high].map((exponent) => b.op("lt", sum, 2 ** exponent));
  const factor = (sign: number): Value =>
    b.select(isSmall, constant(b, sum, 2 ** (sign * up)), constant(b, sum, 2 ** (sign * down)));
  const far = x.map((value) => b.op("mul", value, factor(1)));
  const isExtreme = b.op("rare", b.op("or", isSmall, b.op("not", fits)));
  const usual = [sum, constant(b, sum, 1), ...x];
  const [square, inverse, ...scaled] = [dot(b, far, far), factor(-1), ...far].map((value, i) =>
    b.select(isExtreme, value, usual[i]),
  );
  return [b.op("sqrt", square), inverse, scaled];
}

function length(b: Builder, x: Components): Value {
  if (x.length === 1) return b.op("abs", x[0]);
  const [size, inverse] = rescale(b, x);
  return b.op("mul", size, inverse);
}

function normalize(b: Builder, x: Components): Components {
  const [size, , scaled] = rescale(b, x);
  return scaled.map((value) => b.op("div", value, size));
}

const cross: BuiltIn = {
  arity: 2,
  apply(cx, at, args) {
    const { b } = cx;
    const [x, y] = unify(cx, at, args, "float");
    if (x.length !== 3) fail(at, `'cross' takes float3 vectors, but this is ${vectorOf(x).type.name}`);
    const term = (i: number, k: number): Value => b.op("mul", x[i % 3], y[k % 3]);
    return vectorOf(times(3, (i) => b.op("sub", term(i + 1, i + 2), term(i + 2, i + 1))));
  },
};

const fromTable = (): [string, BuiltIn][] =>
  Object.entries<Operation>(OPERATIONS).flatMap(([name, operation]): [string, BuiltIn][] =>
    operation.brook ? [[operation.brook.name ?? name, elementwise({ ...operation, ...operation.brook })]] : [],
  );

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map([
  ...fromTable(),
  ...Object.entries({
    step: elementwise({ ...OPERATIONS.step, build: (b, edge, x) => b.convert(b.op("le", edge, x), "float") }),
    cross,
    dot: {
      arity: 2,
      apply: (cx, at, args) => vectorOf([dot(cx.b, ...(unify(cx, at, args, "int") as [Components, Components]))]),
    },
    length: vectorFunction(1, (b, x) => [length(b, x)]),
    distance: vectorFunction(2, (b, x, y) => [
      length(
        b,
        x.map((value, i) => b.op("sub", value, y[i])),
      ),
    ]),
    normalize: vectorFunction(1, normalize),
    reflect: vectorFunction(2, (b, x, n) =>
      x.map((value, i) => b.op("sub", value, b.op("mul", b.op("mul", dot(b, n, x), 2), n[i]))),
    ),
    any: reduceComponents("or"),
    all: reduceComponents("and"),
    asfloat: reinterpret("float"),
    asint: reinterpret("int"),
    asuint: reinterpret("uint"),
  } satisfies Record<string, BuiltIn>),
]);

/** The built-ins that give two results: one returned, and one written to their second argument. */
export const TWO_RESULT_BUILT_INS: ReadonlyMap<string, (b: Builder, x: Value) => [returned: Value, written: Value]> =
  new Map([
    [
      "modf",
      (b, x) => {
        const integer = b.op("trunc", x);
        return [b.select(b.op("isinf", x), constant(b, x, 0), b.op("sub", x, integer)), integer];
      },
    ],
    [
      "frexp",
      (b, x) => {
        const bits = b.pure("bitcast", "int", [x]);
        const field = b.op("and", b.op("shr", bits, 23), 0xff);
        const isSpecial = b.op("or", b.op("eq", field, 0), b.op("eq", field, 0xff));
        const fraction = b.pure("bitcast", "float", [b.op("or", b.op("and", bits, 0x807fffff), 0x3f000000)]);
        return [b.select(isSpecial, x, fraction), b.select(isSpecial, b.int(0), b.op("sub", field, 126))];
      },
    ],
  ]);
