// A traced kernel is one kernel for each kind of arguments that it has been called with.

import type { DType } from "../../base/dtype.js";
import { times } from "../../base/times.js";
import { ArgumentError } from "../../errors.js";
import type { Options } from "../../frontend/brook/context.js";
import { BUILT_IN_TYPES, type VectorType, vector } from "../../frontend/brook/types.js";
import type { StoredAs } from "../../frontend/trace/api.js";
import { refuseTest, usesOf } from "../../frontend/trace/inspection.js";
import { declaredBy } from "../../frontend/trace/operations.js";
import type { ArgumentKind, TraceHost } from "../../frontend/trace/recorder.js";
import { type Trace, trace } from "../../frontend/trace/trace.js";
import { roundsToWhole } from "../../frontend/trace/value.js";
import { STORED_AS } from "../../ir/core/kernel.js";
import type { Scalar } from "../../ir/core/nodes.js";
import { describe, describeData, inspect, isHostArray } from "../host/data.js";
import { type Runtime, Stream } from "../stream.js";
import { compiledKernel } from "./compiled.js";
import type { KernelArgument, ParameterInfo } from "./kernel.js";
import type { Invoke, KernelOptions, KernelSource } from "./modifiers.js";
import type { TypedKernel } from "./module.js";

// biome-ignore lint/suspicious/noExplicitAny: a dtype that only the call can tell must fit any stream.
type StreamOf<Value> = Stream<DType extends StoredAs<Value> ? any : StoredAs<Value>>;

/** The kernel of a callback that takes `Values` and returns `Result`. */
export type TracedKernel<Values extends readonly unknown[], Result> = TypedKernel<
  (
    ...args: [...{ [I in keyof Values]: KernelArgument }, ...outputs: (Stream | undefined)[]]
  ) => Result extends readonly unknown[] ? { -readonly [I in keyof Result]: StreamOf<Result[I]> } : StreamOf<Result>
>;

interface Variant extends Trace {
  readonly kernel: KernelSource;
  readonly kinds: readonly ArgumentKind[];
  /** The values of unread arguments that are known to make no difference, as "position value". */
  readonly tried: Set<string>;
}

/** A switch has few values. An argument with more than this is something else, such as a time that a helper ignores. */
const MAX_TRIED = 32;

function typeOf(dtype: DType): VectorType {
  if (dtype === "float16") return BUILT_IN_TYPES.get("half") as VectorType;
  // Bytes are signed, so that a difference does not wrap. A total is checked to fit.
  return vector(dtype === "bool" ? dtype : dtype === "uint8" || dtype === "int64" ? "int" : STORED_AS[dtype]);
}

function kindOf(value: unknown, what: string, type?: VectorType): ArgumentKind {
  if (typeof value === "number") return { type: type ?? vector("int"), isConstant: true, isWeak: !type };
  if (typeof value === "boolean") return { type: type ?? vector("bool"), isConstant: true };
  if (value instanceof Stream) return { type: type ?? typeOf(value.dtype) };
  if (!isHostArray(value))
    throw new ArgumentError(`${what} must be a number, a boolean, a stream or an array, but is ${describeData(value)}`);
  if (!type) return { type: typeOf(inspect(value, what).dtype) };
  return { type, isConstant: type.width > 1 && value.length === type.width && !isHostArray(value[0]) };
}

const HOST: TraceHost = {
  describe,
  capture(data, type) {
    if (data instanceof Stream || isHostArray(data)) return { type: kindOf(data, "a captured array", type).type };
    throw new ArgumentError(`t.stream() needs a stream or an array, but is given ${describeData(data)}`);
  },
};

/** `given` is the callback, after the types of its parameters if they are declared. @internal */
export function tracedKernel(
  runtime: Runtime,
  debugging: Options,
  isReduce: boolean,
  given: readonly unknown[],
): KernelSource {
  runtime.engine.requireOpen();
  const [declared, run] = Array.isArray(given[0]) ? (given as [unknown[], unknown]) : [undefined, given[0]];
  if (typeof run !== "function" || given.length > (declared ? 2 : 1))
    throw new ArgumentError("trace() needs a function, or an array of types and then a function");
  const types = declared?.map((type) => (type === undefined ? type : declaredBy(type))) ?? [];
  const name = run.name || "traced";
  const required = Math.max(types.length, run.length - +isReduce, +isReduce);
  if (declared && types.length < required)
    throw new ArgumentError(`${name} needs ${required} types, but is given ${types.length}; undefined leaves one open`);
  const variants = new Map<string, Variant>();
  const uses = usesOf(run);
  const record = (kinds: readonly ArgumentKind[]): Trace =>
    trace({ name, run, isReduce, required }, kinds, debugging, HOST);
  let latest: Variant | undefined;

  const variantFor = (kinds: readonly ArgumentKind[]): Variant => {
    let key = "";
    for (const { type, isConstant, isWeak, losesFraction } of kinds)
      key += type.name + (losesFraction ? "~" : isWeak ? "?" : isConstant ? "=" : ",");
    latest = variants.get(key);
    if (!latest) {
      for (const [i, use] of uses.slice(0, kinds.length + +isReduce).entries())
        if (kinds[i - +isReduce]?.isConstant ? use.isTested : use.isCompared) refuseTest(`'${use.name}'`);
      const made = record(kinds);
      latest = { ...made, kernel: compiledKernel(runtime, made.entry), kinds, tried: new Set() };
      variants.set(key, latest);
    }
    return latest;
  };

  /** An argument that is passed on and never read may have been tested by a helper. Its real value then shows that. */
  const tryUnread = ({ unread, kinds, statements, tried }: Variant, args: readonly unknown[]): void => {
    const recordsSame = (given: readonly ArgumentKind[]): boolean =>
      JSON.stringify(record(given).statements) === JSON.stringify(statements);
    for (const i of unread) {
      if (uses[i + +isReduce]?.isMentioned === false || tried.size >= MAX_TRIED) continue;
      for (const plain of typeof args[i] === "number" ? [args[i]] : [0, 1]) {
        if (tried.has(`${i} ${plain}`)) continue;
        // A callback that draws random numbers, say, differs from run to run whatever its arguments.
        if (!recordsSame(kinds.with(i, { ...kinds[i], plain })) && recordsSame(kinds)) refuseTest(`argument ${i + 1}`);
        tried.add(`${i} ${plain}`);
      }
    }
  };

  const choose = (args: readonly unknown[]): Variant => {
    runtime.engine.requireOpen();
    if (args.length < required)
      throw new ArgumentError(`${name} takes at least ${required} arguments, but is given ${args.length}`);
    const gap = declared ? required : args.indexOf(undefined, required);
    const kinds = (gap < 0 ? args : args.slice(0, gap)).map((arg, i) =>
      kindOf(arg, `${name}: 'argument ${i + 1}'`, types[i]),
    );
    // A mask is reduced as integers, so that it can be counted.
    if (isReduce) kinds[0] = { type: types[0] ?? (kinds[0].type.scalar === "bool" ? vector("int") : kinds[0].type) };
    // A number is first taken as whole, so that a kernel of floats is the same for 2 as for 2.5.
    for (;;) {
      const variant = variantFor(kinds);
      const fraction = variant.inputs.find(
        ({ source, type }) =>
          typeof source === "number" &&
          kinds[source].isWeak &&
          /int$/.test(type.name) &&
          !Number.isInteger(args[source]),
      );
      if (!fraction) return variant;
      const source = fraction.source as number;
      const losesFraction = roundsToWhole(args[source] as number);
      kinds[source] = { type: vector("float"), isConstant: true, isWeak: true, losesFraction };
    }
  };

  /** Before any call, the arguments are taken to be floats, or ints if the callback needs those. */
  const described = (): Variant => {
    const assuming = (scalar: Scalar): Variant =>
      variantFor(times(required, (i) => ({ type: types[i] ?? vector(scalar), isConstant: isReduce && i > 0 })));
    try {
      return latest ?? assuming("float");
    } catch {
      return assuming("int");
    }
  };

  /** The parameters that a caller passes, so without captured streams and second uses of one argument. */
  const parameters = (): ParameterInfo[] => {
    const { kernel, taken, inputs } = described();
    return kernel.parameters().toSpliced(taken, inputs.length - taken);
  };

  const bind = (options: KernelOptions): Invoke => {
    const bound = new Map<Variant, Invoke>();
    return (args, intercept) => {
      const variant = choose(args);
      tryUnread(variant, args);
      const { inputs, taken, entry, returnsArray } = variant;
      const outputs = entry.parameters.length - inputs.length;
      if (args.length > taken + outputs)
        throw new ArgumentError(`${name} takes at most ${taken + outputs} arguments, but is given ${args.length}`);
      // With no other input, a parameter may be there only to give the shape. A minifier may drop it, since it is
      // never read, and its argument must not then be taken for an output.
      if (
        !declared &&
        !entry.parameters.some(({ role }) => role === "input") &&
        args.slice(taken).some((arg) => arg !== undefined)
      ) {
        throw new ArgumentError(
          `${name} reads ${taken} argument(s), and cannot tell whether the rest are outputs or unread inputs; declare a type or undefined for each parameter, as in gpu.trace([t.float, undefined], …), or use target.write(${name}(…))`,
        );
      }
      const invoke = bound.get(variant) ?? variant.kernel.bind(options);
      bound.set(variant, invoke);
      const supplied = inputs.map(({ source }) => (typeof source === "number" ? args[source] : source));
      const result = invoke([...supplied, ...args.slice(taken)], intercept);
      return returnsArray && outputs === 1 ? [result] : result;
    };
  };
  return { name, isReduce, hasWriters: false, parameters, glsl: (options) => described().kernel.glsl(options), bind };
}
