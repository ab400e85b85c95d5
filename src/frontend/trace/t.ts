// `t`: variables, control flow, positions and random numbers, with every operation as a function.

import { lowerCondition } from "../brook/expressions.js";
import type { Expression, LoopStatement, Statement } from "../brook/syntax.js";
import { promote, vector } from "../brook/types.js";
import type { Toolkit } from "./api.js";
import { refuseTest, usesOf } from "./inspection.js";
import { call, conditionOf, copy, declaredBy, functionsOf, indexed, TRACED_FUNCTIONS } from "./operations.js";
import { type Recorder, refuse, type Term } from "./recorder.js";
import {
  fitting,
  input,
  literal,
  NO_INDEX,
  operandOf,
  type Recording,
  requireOpen,
  runCallback,
  Symbolic,
  settle,
  termOf,
  traced,
  valueFor,
} from "./value.js";

/** A loop's counter is a value of its body, so that it cannot be used afterwards. */
function block(r: Recorder, callback: unknown, counter?: Term): Statement & { kind: "block" } {
  const body = r.nest(() => {
    if (runCallback(r, callback, counter ? [valueFor(r, counter)] : []) instanceof Symbolic)
      refuse("the body of a t.if or a loop returns a value, which would be lost; set a t.var, or use t.select");
  });
  return { kind: "block", at: r.token(), body };
}

function test(r: Recorder, term: Term): Expression {
  r.check([term], (cx) => lowerCondition(cx, term.node));
  return term.node;
}

/** Takes the loop's source position before `parts` runs the user's callbacks, which change it. */
function loop(r: Recorder, parts: () => Omit<LoopStatement, "kind" | "at" | "testsLast">): void {
  r.add({ kind: "loop", at: r.token(), testsLast: false, ...parts() });
}

const count: Recording = (r, ...args) => {
  const body = args.pop();
  const [use] = usesOf(body);
  if (use?.isTested) refuseTest(`'${use.name}'`);
  const [from, to, by = 1] = args.length > 1 ? args : [0, ...args];
  if (!Number.isFinite(by) || by === 0) refuse("the step of t.for must be a plain number, and not 0; or use t.while");
  const [start, stride] = settle([operandOf(r, from), operandOf(r, by)], "int", "int");
  const type = vector(promote([start.type.scalar, stride.type.scalar]));
  const counter = r.declare(fitting(r, from, type), type);
  const end = termOf(r, to, type.scalar);
  const left = counter.node;
  const condition: Expression = { kind: "binary", at: r.token(by > 0 ? "<" : ">"), left, right: end.node };
  r.check([counter, end], (cx) => lowerCondition(cx, condition));
  const step: Expression = { kind: "assign", at: r.token("+="), left, right: stride.node };
  loop(r, () => ({ condition, step, body: block(r, body, counter) }));
};

const repeat: Recording = (r, goesOn, body) =>
  loop(r, () => {
    let condition: Expression | undefined;
    const prelude = r.nest(() => {
      if (goesOn !== true) condition = test(r, conditionOf(r, runCallback(r, goesOn, [])));
    });
    return { prelude, condition, body: block(r, body) };
  });

const array: Recording = (r, items) => {
  if (!Array.isArray(items) || items.length === 0) refuse("t.array needs an array of its first values");
  const terms = settle(
    items.map((item) => operandOf(r, item)),
    "bool",
  );
  const type = vector(promote(terms.map(({ type }) => type.scalar)), terms[0].type.width);
  if (terms.some((term) => term.type.width !== type.width)) refuse("the values of a t.array must have one width");
  const { length } = items;
  const initial: Expression = { kind: "braces", at: r.token(), items: terms.map(({ node }) => node) };
  const { node } = r.declare(initial, type, literal(r, length, "int").node);
  const declaredIn = r.block;
  const element = (now: Recorder, index: unknown): Expression => {
    requireOpen(now, declaredIn);
    const [chosen, rank] = indexed(r, node, [index]);
    return rank === 1 ? chosen : refuse("the index of a t.array must be one number");
  };
  const at: Recording = (now, index) => valueFor(r, r.declare(element(now, index), type));
  const set: Recording = (now, index, value) => r.assign(element(now, index), fitting(r, value, type));
  return { __proto__: NO_INDEX, length, at: traced("array.at", at, true), set: traced("array.set", set, true) };
};

const shape: Recording = (r, of?: Symbolic) => {
  if (of !== undefined && !(operandOf(r, of) && of.source !== undefined)) refuse("only a stream has a shape");
  const stream = r.name(of ? r.inputFor(of.source).label : "result 1");
  return valueFor(r, r.declare({ kind: "call", at: r.token("shapeof"), args: [stream] }, vector("int", 4)));
};

const random =
  (name: string): Recording =>
  (r, seed, n) => {
    const terms = [seed, n ?? 0].map((value) => termOf(r, value, "uint"));
    if (terms.some(({ type }) => !type.scalar.endsWith("int"))) refuse(`'${name}' needs whole numbers`);
    return valueFor(r, call(r, name, terms));
  };

const printf: Recording = (r, format, ...values) => {
  const at = r.token("printf");
  const args: Expression[] = [{ kind: "string", at, text: `${format}` }, ...values.map((x) => termOf(r, x).node)];
  r.add({ kind: "expression", at, expression: { kind: "call", at, args } });
};

const toolkit = (): unknown => ({
  ...TRACED_FUNCTIONS,
  ...functionsOf({
    var: (r, value) => Object.assign(copy(r, value), { isVariable: true }),
    array,
    if(r, given, then, otherwise) {
      const condition = test(r, conditionOf(r, given));
      const [at, yes, no] = [r.token(), block(r, then), block(r, otherwise ?? (() => {}))];
      if (yes.body.length + no.body.length === 0)
        refuse("this t.if does nothing; set a t.var, not a JavaScript variable");
      r.add({ kind: "if", at, condition, yes, no });
    },
    for: count,
    while: repeat,
    break: (r) => r.add({ kind: "break", at: r.token() }),
    continue: (r) => r.add({ kind: "continue", at: r.token() }),
    position: (r) => valueFor(r, call(r, "instance", [])),
    shape,
    stream: (r, data, type) => input(r, data, r.host.capture(data, type && declaredBy(type))),
    random: random("random"),
    randomNormal: random("randomNormal"),
    printf,
  }),
});

/** What a callback of `gpu.trace` computes with. */
export const t = /* @__PURE__ */ toolkit() as Toolkit;
