// The operations that are both functions of `t` and methods of a value.

import type { Scalar } from "../../ir/core/nodes.js";
import { methodsOf } from "../../ops/methods.js";
import { type Operation, PROMOTIONS } from "../../ops/operation.js";
import { OPERATIONS, type OperationName } from "../../ops/table.js";
import { BUILT_INS, TWO_RESULT_BUILT_INS } from "../brook/built-ins.js";
import type { Expression } from "../brook/syntax.js";
import { BUILT_IN_TYPES, promote, type VectorType, vector } from "../brook/types.js";
import { type Recorder, refuse, type Term, type TracedBlock } from "./recorder.js";
import {
  compute,
  fitting,
  operandOf,
  type PendingTerm,
  type Recording,
  refuseIndex,
  Symbolic,
  settle,
  termOf,
  traced,
  valueFor,
} from "./value.js";

/** These can compute in any type, so on numbers alone they leave the choice to whatever takes the result. */
const KEEPS_WEAK: ReadonlySet<OperationName> = new Set([
  ...(["add", "sub", "mul", "div", "neg", "abs", "square", "sqrt"] as const),
  ...(["minimum", "maximum", "fmin", "fmax", "clamp", "clip"] as const),
]);
/** The built-ins of Brook that make no sense on scalars. */
const ON_VECTORS = new Set(["dot", "length", "distance", "normalize", "reflect"]);
const VECTOR_HINT = "a stream of vectors must be declared, as in gpu.trace([t.float2], …)";
/** Bounds the recursion that gives a chain of weak operations its type. */
const MAX_WEAK_DEPTH = 256;

/** Records a call of one of Brook's functions, or of an `operation` of the table. */
export const call = (r: Recorder, name: string, terms: readonly Term[], operation?: Operation): Term =>
  compute(r, { kind: "call", at: r.token(name), args: terms.map(({ node }) => node), operation }, terms);

/** Records `build` now; or if every operand is a number with no type yet, once the result's type is asked for. */
function deferred(
  r: Recorder,
  operands: readonly PendingTerm[],
  least: Scalar,
  build: (alone?: Scalar) => Term,
): Symbolic {
  const weakDepth = 1 + Math.max(...operands.map((operand) => operand.weakDepth || Infinity));
  if (weakDepth > MAX_WEAK_DEPTH) return valueFor(r, build());
  r.spend();
  const made = new Map<Scalar, [Term, TracedBlock]>();
  const term = (scalar: Scalar): Term => {
    let known = made.get(scalar);
    if (!known?.[1].isOpen) known = [build(scalar), r.block];
    made.set(scalar, known);
    return known[0];
  };
  return new Symbolic(r, {
    type: vector(promote([least, ...operands.map(({ type }) => type.scalar)])),
    weakDepth,
    term,
  });
}

function miscounted(_: Recorder, name: string, arity: number, given: number): never {
  return refuse(`'${name}' takes ${arity} operand(s), but is given ${given}`);
}

/** The operands of an operation that gives a bool, in types that make it exact, as it is on streams. */
function settleTest({ promotion }: Operation, operands: readonly PendingTerm[]): Term[] {
  // Each side is only compared with 0, so a number need not fit the other's type.
  if (promotion === "logical") return operands.flatMap((operand) => settle([operand]));
  const hasInteger = operands.some(({ type, weakDepth }) => !weakDepth && type.scalar.endsWith("int"));
  return settle(operands, hasInteger && operands.some(({ losesFraction }) => losesFraction) ? "double" : "int");
}

const ELEMENTWISE = methodsOf<Recorder, Symbolic>({
  miscounted,
  apply(r, name, args, asked) {
    const operation: Operation = OPERATIONS[name];
    const { least, takesFloats, givesBool } = PROMOTIONS[operation.promotion];
    const operands = args.map((arg) => operandOf(r, arg));
    if (givesBool) return valueFor(r, call(r, name, settleTest(operation, operands), operation));
    const lowest = least === "float" ? "float" : "int";
    const record = (alone?: Scalar): Term => call(r, name, settle(operands, lowest, alone), operation);
    if (KEEPS_WEAK.has(asked)) return deferred(r, operands, lowest, record);
    return valueFor(r, record(takesFloats ? "float" : "int"));
  },
});

/** A built-in of Brook that is not in the table, since it takes whole vectors or raw bits. */
const builtIn =
  (name: string, arity: number): Recording =>
  (r, ...args) => {
    if (args.length !== arity) miscounted(r, name, arity, args.length);
    const operands = args.map((arg) => operandOf(r, arg));
    if (ON_VECTORS.has(name) && operands.every(({ type }) => type.width === 1))
      refuse(`'${name}' needs a vector; ${VECTOR_HINT}`);
    return valueFor(r, call(r, name, settle(operands, "int", name === "asfloat" ? "int" : "float")));
  };

/** A plain boolean is refused, since it most likely comes from `===` on traced values. */
export function conditionOf(r: Recorder, value: unknown): Term {
  if (typeof value === "boolean")
    refuse("this condition is a plain boolean; write x.eq(y) for x === y, or use JavaScript's own if");
  return termOf(r, value);
}

const select: Recording = (r, test, yes, no) => {
  const given = conditionOf(r, test);
  // The choice may be recorded later, when a variable has changed.
  const condition = r.declare(given.node, given.type);
  const arms = [yes, no].map((arm) => operandOf(r, arm));
  const record = (alone?: Scalar): Term => {
    const terms = settle(arms, "bool", alone);
    const [yes, no] = terms.map(({ node }) => node);
    return compute(r, { kind: "choice", at: r.token("?"), condition: condition.node, yes, no }, [condition, ...terms]);
  };
  return given.type.width > 1 ? valueFor(r, record()) : deferred(r, arms, "int", record);
};

const split =
  (name: string): Recording =>
  (r, value) => {
    const x = termOf(r, value);
    const scalar = name === "frexp" ? "int" : promote(["float", x.type.scalar]);
    const second = r.declare(termOf(r, 0).node, vector(scalar, x.type.width));
    return [call(r, name, [x, second]), second].map((term) => valueFor(r, term));
  };

const construct =
  ({ name, scalar }: VectorType): Recording =>
  (r, ...parts) => {
    const terms = parts.map((part) => termOf(r, part, scalar));
    return valueFor(r, call(r, name, terms));
  };

/** Indices in the order of the axes, or one vector that starts from the last axis. */
export function indexed(r: Recorder, root: Expression, indices: readonly unknown[]): [Expression, rank: number] {
  const terms = indices.map((index) => termOf(r, index, "int"));
  const rank = terms.reduce((sum, { type }) => sum + type.width, 0);
  if (rank < 1 || rank > 4 || (terms.length > 1 && rank > terms.length))
    refuse("an element is chosen by one to four numbers, or by one vector");
  const at = r.token();
  return [terms.reduce((target, { node }): Expression => ({ kind: "index", at, target, index: node }), root), rank];
}

const at: Recording = (r, value: Symbolic, ...indices) => {
  const { type } = operandOf(r, value);
  const { source } = value;
  if (source === undefined) refuse("only a stream has at(): an argument, or the result of t.stream()");
  // The parameter depends on the number of axes, so its name is filled in afterwards.
  const root = r.name("");
  const [node, rank] = indexed(r, root, indices);
  Object.assign(root, { at: r.claim(source, "gather", type, rank).at });
  return valueFor(r, r.declare(node, vector(type.scalar, type.width)));
};

function swizzle(r: Recorder, value: Symbolic, letters: string): [Expression, Term] {
  const term = termOf(r, value);
  if (term.type.width === 1) refuse(`${term.type.name} has no '.${letters}'; ${VECTOR_HINT}`);
  return [{ kind: "member", at: r.token(letters), target: term.node }, term];
}

const set: Recording = (r, variable: Symbolic, first, second) => {
  if (!variable.isVariable) refuse("only a t.var can be set");
  let { node, type } = termOf(r, variable);
  const isPart = typeof first === "string";
  if (isPart) {
    const [part, whole] = swizzle(r, variable, first);
    node = part;
    type = compute(r, part, [whole]).type;
  }
  r.assign(node, fitting(r, isPart ? second : first, type));
};

/** The value as it is now. */
export function copy(r: Recorder, value: unknown): Symbolic {
  const { node, type } = termOf(r, value);
  return valueFor(r, r.declare(node, type));
}

export const functionsOf = (works: Record<string, Recording>): Record<string, ReturnType<typeof traced>> =>
  Object.fromEntries(Object.entries(works).map(([name, work]) => [name, traced(name, work)]));

export const TRACED_FUNCTIONS = functionsOf({
  ...Object.fromEntries<Recording>([
    ...[...BUILT_INS].map(([name, { arity }]) => [name, builtIn(name, arity)] as const),
    ...[...TWO_RESULT_BUILT_INS.keys()].map((name) => [name, split(name)] as const),
    ...[...BUILT_IN_TYPES].map(([name, type]) => [name, construct(type)] as const),
  ]),
  ...ELEMENTWISE,
  min: ELEMENTWISE.fmin,
  max: ELEMENTWISE.fmax,
  select,
  where: select,
});

Object.assign(Symbolic.prototype, TRACED_FUNCTIONS, functionsOf({ at, set, get: copy }));

// `a.length` is the method that measures a vector, so `i < a.length` would silently be false.
TRACED_FUNCTIONS.length.valueOf = refuseIndex as never;

for (const letters of ["xyzw", "rgba"]) {
  const names = [...letters];
  for (const name of names) {
    if (name.length < 4) names.push(...[...letters].map((letter) => name + letter));
    const get = traced(name, (r, value) => {
      const [node, term] = swizzle(r, value, name);
      return valueFor(r, compute(r, node, [term]));
    });
    Object.defineProperty(Symbolic.prototype, name, { get });
  }
}

/** The type that a conversion such as `t.float2` declares. */
export const declaredBy = (conversion: unknown): VectorType =>
  [...BUILT_IN_TYPES.values()].find(({ name }) => TRACED_FUNCTIONS[name] === conversion) ??
  refuse("a type must be one such as t.float, t.int2 or t.fixed4");
