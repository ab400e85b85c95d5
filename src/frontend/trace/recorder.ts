// A trace is recorded as Brook's syntax tree, with a variable for each value. So the two front ends share their
// typing, their control flow and their shaders. Each expression is also lowered at once, on its own, to find its type
// and to throw any mistake from the line that made it.

import { CompileError, LimitError, TraceError } from "../../errors.js";
import { Context, Module, type Options } from "../brook/context.js";
import { Faults } from "../brook/faults.js";
import type { Token } from "../brook/lexer.js";
import { LIMITS } from "../brook/limits.js";
import type { Site } from "../brook/source.js";
import type { Expression, ParameterDeclaration, Role, Statement } from "../brook/syntax.js";
import type { VectorType } from "../brook/types.js";

/** The most operations that one callback may record. */
const MAX_OPERATIONS = 20_000;

export interface Term {
  readonly node: Expression;
  readonly type: VectorType;
}

/** The statements of a callback. Its values can be used only while it is open. */
export interface TracedBlock {
  readonly body: Statement[];
  readonly recorder: Recorder;
  isOpen: boolean;
}

/** A parameter, and its argument: a position in the call, or a stream that the callback captured. */
export interface Claim extends ParameterDeclaration {
  readonly source: unknown;
}

/** What the runtime knows of an argument. */
export interface ArgumentKind {
  readonly type: VectorType;
  readonly isConstant?: boolean;
  /** A number with no declared type. `type` is then int if it can be taken as one, or else float. */
  readonly isWeak?: boolean;
  /** Whether it is a weak number with a fraction that float32 would round away. */
  readonly losesFraction?: boolean;
  /** A number to give the callback in place of a traced value, to see if that changes what it records. */
  readonly plain?: number;
}

/** An argument that the callback uses. It can be several parameters, such as an input and a gather. */
interface Input {
  readonly label: string;
  readonly claims: Map<string, Claim>;
}

/** What a trace needs from the runtime. */
export interface TraceHost {
  /** The kind of a stream or array that a callback reads from outside. */
  capture(data: unknown, type?: VectorType): ArgumentKind;
  describe(value: unknown): string;
}

export function refuse(reason: string): never {
  throw new TraceError(reason);
}

/** Runs part of the Brook front end, and throws its first error as a trace's. */
export function checked<T>(options: Options, work: (module: Module) => T): T {
  const faults = new Faults();
  try {
    return faults.check(() => work(new Module(options, false, faults)));
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { reason } = error.diagnostics[0];
    const named = reason.replace("'instance'", "'position'").replace("'shapeof'", "'shape'");
    throw new (reason.includes("the limit") ? LimitError : TraceError)(named);
  }
}

/** The state of one run of a callback. */
export class Recorder {
  block: TracedBlock = { body: [], recorder: this, isOpen: true };
  /** The arguments that the callback uses, by position, and the streams that it captured. */
  readonly inputs = new Map<unknown, Input>();
  /** The bools that nothing has read yet. The oldest have an error whose stack shows where they were made. */
  readonly unread = new Map<object, Error | string>();
  mistake?: Error;
  #site!: Site;
  #operations = 0;
  #depth = 0;
  #captures = 0;

  constructor(
    readonly options: Options,
    readonly host: TraceHost,
  ) {
    this.locate();
  }

  /** Places what is recorded next, at the caller of the function that took the stack. */
  locate(stack = ""): void {
    const [, file = "the callback", line = 1, column = 1] = [...stack.matchAll(/([^\s(@]+):(\d+):(\d+)/g)][1] ?? [];
    this.#site = { source: { file, text: "", starts: [1 - +column], shift: +line - 1 }, offset: 0 };
  }

  token(text = ""): Token {
    return { ...this.#site, kind: "name", text };
  }

  name(text: string): Expression {
    return { kind: "name", at: this.token(text) };
  }

  /** Counts one operation. */
  spend(): void {
    if (++this.#operations <= MAX_OPERATIONS) return;
    throw new LimitError(
      `the callback is over the limit of ${MAX_OPERATIONS} operations; a JavaScript loop is unrolled, so use t.for or t.while`,
    );
  }

  add(statement: Statement): void {
    this.spend();
    this.block.body.push(statement);
  }

  /** A new variable that starts as `initial`, or an array of `length` of them. */
  declare(initial: Expression, type: VectorType, length?: Expression): Term {
    const node = this.name(`#${this.#operations}`);
    const { at } = node;
    const declarators = [{ at, sizes: length ? [length] : [], initial }];
    this.add({ kind: "declaration", at, type: { at, name: type.name }, isConst: false, declarators });
    return { node, type };
  }

  assign(left: Expression, right: Expression): void {
    const at = this.token("=");
    this.add({ kind: "expression", at, expression: { kind: "assign", at, left, right } });
  }

  /** The result of `lower` where the terms are in scope. What Brook would warn of is an error here. */
  check<T>(terms: readonly Term[], lower: (cx: Context) => T): T {
    return checked({}, (module) => {
      const cx = new Context(module);
      for (const { node, type } of terms) {
        if (node.kind === "name" && !cx.scope.find(node.at.text))
          cx.scope.declare(node.at, { kind: "variable", type, variables: cx.variables(type) });
      }
      const result = lower(cx);
      for (const { reason } of module.warnings.values()) refuse(reason.replace("is truncated to", "does not match"));
      return result;
    });
  }

  /** The statements that `build` records. */
  nest(build: () => void): Statement[] {
    if (this.#depth === LIMITS.nesting)
      throw new LimitError(`blocks are nested deeper than the limit of ${LIMITS.nesting}`);
    const outer = this.block;
    const inner: TracedBlock = { body: [], recorder: this, isOpen: true };
    this.block = inner;
    this.#depth++;
    try {
      build();
    } finally {
      inner.isOpen = false;
      this.block = outer;
      this.#depth--;
    }
    return inner.body;
  }

  inputFor(source: unknown): Input {
    const label = typeof source === "number" ? `argument ${source + 1}` : `captured stream ${this.#captures + 1}`;
    const input = this.inputs.get(source) ?? { label, claims: new Map() };
    if (typeof source !== "number" && !this.inputs.has(source)) this.#captures++;
    this.inputs.set(source, input);
    return input;
  }

  /** The parameter through which the kernel reads an argument in one way. */
  claim(source: unknown, role: Role, { name }: VectorType, rank = 0): Expression {
    const { label, claims } = this.inputFor(source);
    const key = `${role} ${name} ${rank}`;
    const at = this.token(claims.size > 0 ? `${label}, use ${claims.size + 1}` : label);
    const claim = claims.get(key) ?? { at, type: { at, name }, role, rank, source };
    claims.set(key, claim);
    return this.name(claim.at.text);
  }
}
