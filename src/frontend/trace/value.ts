// The values that a callback computes with, and the rule that gives a JavaScript number its type.

import { TraceError } from "../../errors.js";
import type { Scalar } from "../../ir/core/nodes.js";
import { ROUND } from "../../ir/core/semantics.js";
import type { Typed } from "../brook/context.js";
import { lower } from "../brook/expressions.js";
import type { Expression } from "../brook/syntax.js";
import { promote, type VectorType, vector } from "../brook/types.js";
import { type ArgumentKind, type Recorder, refuse, type Term, type TracedBlock } from "./recorder.js";

/** An operand that has yet to be recorded, since its type may depend on what it meets. */
export interface PendingTerm {
  readonly type: VectorType;
  /** Set for a weak operand, which takes the type of the others: 1 for a number, and 1 more for each operation on those. */
  readonly weakDepth?: number;
  /** Whether it is a number with a fraction that float32 would round away. */
  readonly losesFraction?: boolean;
  /** Only a weak operand heeds `scalar`. */
  term(scalar: Scalar): Term;
}

let current: Recorder | undefined;

/** Runs `work` with every traced operation going to `recorder`. */
export function recording<T>(recorder: Recorder, work: () => T): T {
  const outer = current;
  current = recorder;
  try {
    return work();
  } finally {
    current = outer;
  }
}

export function runCallback(r: Recorder, callback: unknown, args: readonly unknown[]): unknown {
  if (typeof callback !== "function") refuse(`expected a function, () => …, but got ${r.host.describe(callback)}`);
  let result: unknown;
  try {
    result = callback(...args);
  } catch (error) {
    // An arrow function cannot be given a `this` that would explain, so the text has to tell.
    if (error instanceof TypeError && /\.thread\b/.test(`${callback}`))
      refuse(`a traced callback has no this.thread; write t.position().x, or use createKernel from "brooklet/gpu.js"`);
    throw error;
  }
  if (!(result instanceof Promise)) return result;
  // The rest of the async callback will fail too, and must not be an unhandled rejection.
  result.catch(() => {});
  return refuse("a traced callback cannot be async; await what it needs first");
}

/** A value that the kernel will compute. */
export class Symbolic {
  readonly block: TracedBlock;
  /** For an argument or a captured stream: what `Recorder.claim` knows it by. */
  declare source?: unknown;
  declare isVariable?: boolean;

  constructor(
    r: Recorder,
    readonly operand: PendingTerm,
  ) {
    this.block = r.block;
  }

  get [Symbol.toStringTag](): string {
    return "traced value";
  }
}

export const exact = (term: Term): PendingTerm => ({ type: term.type, term: () => term });

/** Notes a bool, which must be read before the callback ends. */
function watch(r: Recorder, value: Symbolic): Symbolic {
  if (value.operand.type.scalar !== "bool" || value.isVariable) return value;
  const reason =
    "a comparison or bool is never used. JavaScript's if, ?:, &&, || and ! cannot see its value; write t.if(c, () => …), t.select(c, a, b), c.and(d), c.or(d) or c.not()";
  // Taking a stack is slow, and only the oldest is thrown.
  r.unread.set(value, r.unread.size < 64 ? new TraceError(reason) : reason);
  return value;
}

// biome-ignore lint/suspicious/noExplicitAny: each operation checks its own arguments.
export type Recording = (r: Recorder, ...args: any[]) => unknown;

/** Makes a function of `t`, which also serves as a method of its first argument. */
export const traced = (name: string, work: Recording, isLocated = name === "for" || name === "while") =>
  function (this: unknown, ...args: unknown[]): unknown {
    const r = current ?? refuse(`'${name}' works only while a callback of gpu.trace() runs, and never after an await`);
    // A stack trace is slow, so it is taken only where the kernel may report a source position.
    if (isLocated || r.options.checks) r.locate(new Error().stack);
    try {
      const operands = this instanceof Symbolic ? [this, ...args] : args;
      // One that has a rest parameter counts its own operands.
      const most = work.length - 1;
      if ((most > 0 || name === "position") && !["at", "printf"].includes(name) && operands.length > most)
        refuse(`'${name}' takes ${most} operand(s), but is given ${operands.length}`);
      const result = work(r, ...operands);
      return result instanceof Symbolic ? watch(r, result) : result;
    } catch (error) {
      if (!(error instanceof TraceError) || error === r.mistake) throw error;
      // A stack trace has few frames, so the error is made again here, close to the user's line.
      r.mistake = new TraceError(error.message);
      throw r.mistake;
    }
  };

export const refuseIndex = traced("[]", () =>
  refuse(
    "a traced value is not an array, an index or text; write a.at(i) for a[i], a.set(i, x) for a[i] = x, t.shape(a).x for a.length, v.x for v[0], and t.stream(a).at(i) for an outside array",
  ),
);

const refuseIfIndex = (key: PropertyKey): false => /^\d|iterator/.test(String(key)) && (refuseIndex() as never);

/**
 * A prototype that refuses a[0], which would be undefined and so make a kernel of NaNs, and a[0] = x, which the kernel
 * would leave out. Only a property that an object lacks gets this far.
 */
export const NO_INDEX: object = new Proxy(
  {},
  {
    get: (...args) => refuseIfIndex(args[1]) || Reflect.get(...args),
    set: (...args) => refuseIfIndex(args[1]) || Reflect.set(...args),
  },
);

Object.setPrototypeOf(Symbolic.prototype, NO_INDEX);

Object.assign(Symbolic.prototype, {
  // In a[i], this is how JavaScript makes a property's name of i.
  toString: refuseIndex,
  valueOf: traced("valueOf", () =>
    refuse(
      "a traced value has no number yet, so JavaScript's operators and Math cannot take it; write x.add(y), x.mul(y), x.gt(y), x.sqrt() and so on, and t.for for a loop",
    ),
  ),
});

export function literal(r: Recorder, value: number, scalar: Scalar): Term {
  if (scalar.endsWith("int") && ROUND[scalar](value) !== value)
    refuse(`${value} is out of range of ${scalar}; convert the other side, with t.float() for one`);
  return { node: { kind: "literal", at: r.token(), scalar, value }, type: vector(scalar) };
}

export function requireOpen(r: Recorder, { recorder, isOpen }: TracedBlock): void {
  if (recorder !== r) refuse("this value belongs to another trace; pass it as an argument instead");
  if (!isOpen)
    refuse("this value was made inside a t.if or a loop, and is used outside it; set a t.var that is made before it");
}

export const roundsToWhole = (value: number): boolean =>
  !Number.isInteger(value) && Number.isInteger(Math.fround(value));

export function operandOf(r: Recorder, value: unknown): PendingTerm {
  if (value instanceof Symbolic) {
    requireOpen(r, value.block);
    r.unread.delete(value);
    return value.operand;
  }
  if (typeof value === "boolean") return exact(literal(r, +value, "bool"));
  if (typeof value !== "number")
    refuse(
      `expected a number or a traced value, but got ${r.host.describe(value)}. A vector is made by t.float2(x, y) and so on, and an outside stream or array is read by t.stream(s)`,
    );
  const type = vector(Number.isInteger(value) ? "int" : "float");
  return { type, weakDepth: 1, losesFraction: roundsToWhole(value), term: (scalar) => literal(r, value, scalar) };
}

/** Gives weak operands the type of the others, or `alone` if there are none. A fraction is never made an integer. */
export function settle(operands: readonly PendingTerm[], least: Scalar = "int", alone: Scalar = "float"): Term[] {
  const fixed = operands.filter(({ weakDepth }) => !weakDepth).map(({ type }) => type.scalar);
  return operands.map(({ type, term }) => term(promote([least, type.scalar, ...(fixed[0] ? fixed : [alone])])));
}

/** One value. If it is weak, it takes the type `scalar` where it can. */
export const termOf = (r: Recorder, value: unknown, scalar: Scalar = "float"): Term =>
  settle([operandOf(r, value)], "int", scalar)[0];

/** A value that a variable of this type can hold with nothing lost. */
export function fitting(r: Recorder, value: unknown, { name, scalar, width }: VectorType): Expression {
  const { node, type } = termOf(r, value, scalar);
  if (promote([scalar, type.scalar]) !== scalar || (type.width > 1 && type.width !== width))
    refuse(`expected ${name}, but this is ${type.name}; if that is meant, convert it with t.${name}()`);
  return node;
}

/** Records an expression over `terms`. */
export function compute(r: Recorder, node: Expression, terms: readonly Term[]): Term {
  return r.declare(node, (r.check(terms, (cx) => lower(cx, node)) as Typed<VectorType>).type);
}

export const valueFor = (r: Recorder, term: Term): Symbolic => new Symbolic(r, exact(term));

/** An argument, or a captured stream. It becomes a parameter when it is first read. */
export function input(r: Recorder, source: unknown, kind: ArgumentKind): Symbolic {
  const { type, isConstant, isWeak, losesFraction } = kind;
  const term = (scalar: Scalar): Term => {
    const node = r.claim(source, isConstant ? "constant" : "input", isWeak ? vector(scalar) : type);
    return { node, type: vector(isWeak ? scalar : type.scalar, type.width) };
  };
  const value = new Symbolic(r, { type, weakDepth: Number(isWeak ?? 0), losesFraction, term });
  value.source = source;
  return watch(r, value);
}
