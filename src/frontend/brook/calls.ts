import { times } from "../../base/times.js";
import type { PureOp, Scalar } from "../../ir/core/nodes.js";
import { DOMAIN, type Value } from "../../ir/core/nodes.js";
import { normal, uniform } from "../../ops/random.js";
import { OPERATIONS } from "../../ops/table.js";
import type { BuiltIn } from "./built-ins.js";
import { BUILT_INS, elementwise, TWO_RESULT_BUILT_INS } from "./built-ins.js";
import type { Binding, Context, Typed } from "./context.js";
import { asVector, convert, flattenAs, unify, vectorOf, wrap, zip } from "./convert.js";
import { findType, resolveType } from "./declarations.js";
import { assign, lower, lowerAll, lowerPlace, readGather } from "./expressions.js";
import { REPORTED } from "./faults.js";
import { GLSL_FUNCTIONS } from "./glsl-functions.js";
import type { Token } from "./lexer.js";
import { CALL_WORK, LIMITS } from "./limits.js";
import { operate } from "./operate.js";
import { applyOperation } from "./operators.js";
import { element, type Place, placeOfName, read, temporary } from "./place.js";
import { callsPlain, chooseOverload, plainFunctions } from "./plain.js";
import { lowerPrintf } from "./printf.js";
import { interpolate } from "./sample.js";
import { fail, failFatally } from "./source.js";
import { lowerBody } from "./statements.js";
import type { Expression, ExpressionOf, FunctionDefinition, ParameterDeclaration, Role } from "./syntax.js";
import { axesOf, BUILT_IN_TYPES, isAlike, isMatrix, scalarsOf, type Type, vector } from "./types.js";
import { recordWrite } from "./writes.js";

type Call = ExpressionOf<"call">;

/** The instructions that only the engine's own routines may name, with the types of their results. */
const INTRINSICS: Readonly<Record<string, Scalar>> = {
  rare: "bool",
  lowWord: "uint",
  highWord: "uint",
  fromWords: "double",
};

function requireArity({ at, args }: Call, arity: number): void {
  if (args.length === arity) return;
  fail(at, `'${at.text}' takes ${arity} argument${arity === 1 ? "" : "s"}, but is given ${args.length}`);
}

/** The call's value, or nothing if it calls a void kernel. */
export function lowerCall(cx: Context, call: Call): Typed | undefined {
  const { at, args } = call;
  const name = at.text;
  if (call.operation) return lowerBuiltIn(cx, call, elementwise(call.operation));
  const definition = cx.module.functions.get(name);
  if (definition) return inline(cx, call, [definition]);
  if (callsPlain(cx, call)) return inline(cx, call, plainFunctions(cx.module, name));
  // A kernel with an error in its signature still shadows the built-in of the same name.
  if (cx.module.unusable.get(name) === "reported") throw REPORTED;
  const type = BUILT_IN_TYPES.get(name) ?? (BUILT_INS.has(name) ? undefined : cx.module.types.get(name));
  if (type?.kind === "vector") return construct(cx, call, type);
  if (name === "indexof" || name === "shapeof" || name === "instance") return lowerShapeQuery(cx, call);
  const intrinsic = cx.module.options.isRoutine && INTRINSICS[name];
  if (intrinsic) {
    const operands = lowerAll(cx, args).flatMap(({ values }) => values);
    return vectorOf([cx.b.pure(name as PureOp, intrinsic, operands)]);
  }
  if (name === "printf") return lowerPrintf(cx, call);
  if (name === "push") return lowerPush(cx, call);
  if (name === "random" || name === "randomNormal") return lowerRandom(cx, call);

  const splitter = TWO_RESULT_BUILT_INS.get(name);
  if (splitter) {
    requireArity(call, 2);
    const operand = lower(cx, args[0]);
    if (name === "frexp") refuseDoubles(at, [operand]);
    const pairs = unify(cx, at, [operand], "float")[0].map((x) => splitter(cx.b, x));
    assign(cx, args[1].at, lowerPlace(cx, args[1]), vectorOf(pairs.map((pair) => pair[1])));
    return vectorOf(pairs.map((pair) => pair[0]));
  }
  const builtIn = BUILT_INS.get(name === "atan" && args.length === 2 ? "atan2" : name);
  if (builtIn) return lowerBuiltIn(cx, call, builtIn);

  // The names from here on are not reserved.
  const other = findType(cx, name);
  if (other) return construct(cx, call, other);
  if (name === "sample") return lowerSample(cx, call);
  if (name === "sincos") return lowerSinCos(cx, call);
  return lowerBuiltIn(cx, call, GLSL_FUNCTIONS.get(name) ?? cx.unknown(at, "is not a kernel or a built-in function"));
}

/** `sincos(x, s, c)` assigns to its last two arguments. */
function lowerSinCos(cx: Context, call: Call): undefined {
  const { at, args } = call;
  requireArity(call, 3);
  const angle = [lower(cx, args[0])];
  for (const [i, operation] of [OPERATIONS.sin, OPERATIONS.cos].entries()) {
    const target = args[i + 1];
    assign(cx, target.at, lowerPlace(cx, target), applyOperation(cx, at, operation, angle));
  }
}

function lowerBuiltIn(cx: Context, call: Call, { arity, lacksDoubles, isRoutine, apply }: BuiltIn): Typed {
  const { at, args } = call;
  requireArity(call, arity);
  const operands = lowerAll(cx, args);
  if (lacksDoubles) refuseDoubles(at, operands);
  // Beside a double, `log(2)` must have all the digits that `log(2.0)` has.
  const isOfIntegers = operands.every(({ values }) => values.every(({ op, type }) => op === "const" && type === "int"));
  const widened = (x: Typed): Typed => ({ ...x, wide: x.values.map((value) => cx.b.convert(value, "double")) });
  return operate(
    cx,
    at,
    isOfIntegers && !lacksDoubles ? operands.map(widened) : operands,
    (given) => apply(cx, at, given),
    !(isRoutine || lacksDoubles),
  );
}

/** Rejects doubles in a built-in that has only a float version, which would silently lose digits. */
function refuseDoubles(at: Token, operands: readonly Typed[]): void {
  if (!operands.some(({ values }) => values[0].type === "double")) return;
  fail(at, `'${at.text}' has no version for double; if float's precision will do, cast the argument to float`);
}

function lowerPush(cx: Context, call: Call): undefined {
  requireArity(call, 1);
  const [arg] = call.args;
  const binding = arg.kind === "name" ? cx.lookup(arg.at) : undefined;
  if (binding?.kind !== "variable" || !binding.writes)
    return fail(arg.at, "'push' needs the name of a 'vout' parameter");
  recordWrite(cx, binding.writes, cx.b.const("bool", 1), read(placeOfName(cx, arg.at, binding)).values);
  return undefined;
}

function lowerRandom(cx: Context, call: Call): Typed {
  const { at, args } = call;
  requireArity(call, 2);
  if (cx.calls[0]?.isReduce)
    fail(at, `'${at.text}' has no meaning in a reduce kernel, which also combines partial results`);
  const operands = args.map((arg) => {
    const value = asVector(arg.at, lower(cx, arg));
    return convert(cx, arg.at, value, vector("uint", value.type.width));
  });
  const position = cx.b.convert(cx.b.source("flat", "int", DOMAIN), "uint");
  const draw = at.text === "random" ? uniform : normal;
  return zip(unify(cx, at, operands, "uint"), (seed, n) => draw(cx.b, seed, n, position));
}

function construct(cx: Context, call: Call, type: Type): Typed {
  const { at, args } = call;
  const given = lowerAll(cx, args);
  if (type.kind === "struct") {
    requireArity(call, type.fields.length);
    return { type, values: given.flatMap((value, i) => convert(cx, args[i].at, value, type.fields[i].type).values) };
  }
  const scalars = scalarsOf(type);
  // Four components make a matrix of two by two.
  const isList = given.length !== 1 || (isMatrix(type) && given[0].type.kind === "vector" && given[0].type.width > 1);
  if (!isList) return convert(cx, at, isMatrix(type) ? given[0] : asVector(args[0].at, given[0]), type, true);
  const values = given.flatMap((part, i) => flattenAs(cx, at, asVector(args[i].at, part), scalars[0]));
  if (values.length !== scalars.length)
    fail(at, `${type.name} needs ${scalars.length} components, but is given ${values.length}`);
  return { type, values: wrap(cx, type, values) };
}

function lowerSample(cx: Context, call: Call): Typed {
  const { b } = cx;
  const { at, args } = call;
  if (args.length !== 3) requireArity(call, 2);
  const [source, ...rest] = args;
  const binding = source.kind === "name" ? cx.lookup(source.at) : undefined;
  const lengths = binding ? axesOf(binding.type) : [];
  const gather = binding?.kind === "gather" ? binding : undefined;
  const rank = gather?.rank ?? lengths.length;
  if (!rank) fail(source.at, "'sample' needs the name of a gather or an array");
  const [position, wraps] = lowerAll(cx, rest);
  if (asVector(rest[0].at, position).type.width < rank)
    fail(rest[0].at, `'${source.at.text}' has ${rank} axes, so a position in it needs ${rank} components`);
  if (wraps && wraps.values[0].type !== "bool")
    fail(rest[1].at, "this says whether the edges wrap, so it must be a bool");
  refuseDoubles(at, [position]);
  const isWrapped = convert(cx, at, wraps ?? vectorOf([b.const("bool", 0)]), vector("bool", rank), true).values;
  const axes = isWrapped.map((wraps, axis) => ({
    position: b.convert(position.values[axis], "float"),
    size: gather ? b.source("size", "int", gather.slots[0], axis) : b.int(lengths[axis]),
    wraps,
  }));
  const values = interpolate(b, axes, (indices) => {
    const corner = gather
      ? readGather(cx, source.at, gather, indices)
      : read(indices.reduceRight((outer, index) => element(cx, at, outer, index), lowerPlace(cx, source)));
    refuseDoubles(at, [corner]);
    return asVector(source.at, corner).values.map((value) => b.convert(value, "float"));
  });
  return vectorOf(values);
}

/** The slot of the stream or gather that an expression names. */
function slotOf(cx: Context, node: Expression): number | undefined {
  let root = node;
  while (root.kind === "member") root = root.target;
  const binding = root.kind === "name" ? cx.lookup(root.at) : undefined;
  return binding && "slots" in binding ? binding.slots[0] : binding?.kind === "variable" ? binding.stream : undefined;
}

function lowerShapeQuery(cx: Context, call: Call): Typed {
  const { b } = cx;
  const { at, args } = call;
  const axes = (axis: (index: number) => Value): Typed => vectorOf(times(4, axis));
  requireArity(call, at.text === "instance" ? 0 : 1);
  const binding = args[0]?.kind === "name" ? cx.lookup(args[0].at) : undefined;
  const lengths = binding && at.text === "shapeof" ? axesOf(binding.type) : [];
  if (lengths.length > 0) return axes((axis) => b.int(lengths[axis] ?? 1));
  const isGather = binding && "slots" in binding;
  if (cx.calls[0]?.isReduce && !isGather)
    fail(at, `'${at.text}' has no meaning in a reduce kernel, which also combines partial results`);
  if (at.text === "instance") return axes((axis) => b.source("position", "int", DOMAIN, axis));
  const slot = slotOf(cx, args[0]) ?? fail(args[0].at, `'${at.text}' needs the name of a stream`);
  if (at.text === "shapeof") return axes((axis) => b.source("size", "int", slot, axis));
  if (isGather) fail(args[0].at, "a gather has no position; ask for that of an input or output");
  return axes((axis) => b.convert(b.source("indexof", "int", slot, axis), "float"));
}

/**
 * The callee's binding for a gather, scatter or vout argument, which is passed by reference, or `undefined` if the
 * types do not match. A local array can be passed as a gather or a scatter.
 */
function passThrough(given: Binding, role: Role, rank: number, type: Type): Binding | undefined {
  if ("slots" in given)
    return given.kind === role && given.rank === rank && isAlike(given.type, type) ? given : undefined;
  if (role === "vout")
    return given.kind === "variable" && given.writes && isAlike(given.type, type) ? given : undefined;
  let [inner, axes] = [given.type, 0];
  for (; inner.kind === "array" && !inner.order; axes++) inner = inner.element;
  if (axes !== rank || !isAlike(inner, type)) return undefined;
  if (role === "scatter") return given;
  return given.kind === "variable" ? { ...given, isConst: true, isGathered: true } : { ...given, isGathered: true };
}

/** An argument that has been evaluated. */
type Evaluated = readonly [place: Place, value: Typed];

/** Evaluates an argument before its parameter is known, unless it can only be passed by reference. */
function evaluate(cx: Context, arg: Expression): Evaluated | undefined {
  if (arg.kind === "name") {
    const binding = cx.lookup(arg.at);
    if ("slots" in binding || axesOf(binding.type).length > 0) return undefined;
  }
  const place = /^(name|member|index)$/.test(arg.kind) && lowerPlace(cx, arg);
  const value = place ? read(place) : lower(cx, arg);
  return [place || temporary(value), value];
}

/** Binds a parameter for one inlined call. For `out` and `reduce`, also returns where the caller gets the result. */
function bind(
  cx: Context,
  { at, role, rank, type: typeName }: ParameterDeclaration,
  arg: Expression,
  evaluated?: Evaluated,
): [Binding, Place?] {
  const type = resolveType(cx, typeName);
  if (role === "gather" || role === "scatter" || role === "vout") {
    const given = arg.kind === "name" ? cx.lookup(arg.at) : undefined;
    const passed = given && passThrough(given, role, rank, type);
    return passed
      ? [passed]
      : fail(
          arg.at,
          `'${at.text}' needs the name of a ${role} declared as ${type.name} ${at.text}${"[]".repeat(rank) || "<>"}`,
        );
  }
  const isWritten = role === "output" || role === "accumulator";
  const target = isWritten ? (evaluated?.[0] ?? lowerPlace(cx, arg)) : undefined;
  const given =
    role === "output"
      ? undefined
      : convert(cx, arg.at, target ? read(target) : (evaluated?.[1] ?? lower(cx, arg)), type);
  const stream = role === "constant" ? undefined : (slotOf(cx, arg) ?? DOMAIN);
  return [{ kind: "variable", type, variables: cx.variables(type, given?.values), stream }, target];
}

function inline(cx: Context, call: Call, definitions: readonly FunctionDefinition[]): Typed | undefined {
  const { at, args } = call;
  const overloads = definitions.filter(({ parameters }) => parameters.length === args.length);
  const evaluated = overloads.length > 1 ? args.map((arg) => evaluate(cx, arg)) : [];
  const types = evaluated.map((each) => each?.[1].type);
  const definition = overloads.length > 1 ? chooseOverload(cx, at, overloads, types) : (overloads[0] ?? definitions[0]);
  const { parameters } = definition;
  if (cx.calls.includes(definition)) fail(at, `'${at.text}' calls itself, and a GPU has no recursion`);
  if (cx.calls.length > LIMITS.callDepth)
    failFatally(at, `calls are nested deeper than the limit of ${LIMITS.callDepth}`);
  requireArity(call, parameters.length);
  cx.spend(at, CALL_WORK + definitions.length - 1);
  const bound = cx.module.faults.all(parameters, (parameter, i) => bind(cx, parameter, args[i], evaluated[i]));
  const result = cx.scoped(() => {
    for (const [i, [binding]] of bound.entries()) cx.scope.declare(parameters[i].at, binding);
    const returns = definition.returns && resolveType(cx, definition.returns);
    cx.module.called.add(definition);
    return lowerBody(cx, definition, returns);
  }, cx.module.globals);
  for (const [i, [binding, target]] of bound.entries()) {
    if (target) assign(cx, args[i].at, target, read(placeOfName(cx, args[i].at, binding)));
  }
  return result;
}
