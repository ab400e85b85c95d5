import { TraceError } from "../../errors.js";
import type { Options } from "../brook/context.js";
import { type Entry, lowerEntry } from "../brook/entry.js";
import type { ParameterDeclaration, Role, Statement } from "../brook/syntax.js";
import { type VectorType, vector } from "../brook/types.js";
import { type ArgumentKind, type Claim, checked, Recorder, refuse, type TraceHost } from "./recorder.js";
import { fitting, input, recording, runCallback, termOf, valueFor } from "./value.js";

export interface Callback {
  readonly name: string;
  readonly run: unknown;
  readonly isReduce: boolean;
  /** The arguments that are inputs even if they are never read. */
  readonly required: number;
}

export interface Trace {
  readonly entry: Entry;
  /** The parameters before the outputs. */
  readonly inputs: readonly Claim[];
  /** How many of the call's arguments they take. The rest are outputs. */
  readonly taken: number;
  readonly returnsArray: boolean;
  /** The positions of the arguments that the kernel does not read. */
  readonly unread: readonly number[];
  /** What was recorded, to compare with another trace. */
  readonly statements: readonly Statement[];
}

/** Runs a callback on arguments of these kinds, and gives the kernel that it describes. */
export function trace(callback: Callback, kinds: readonly ArgumentKind[], options: Options, host: TraceHost): Trace {
  const { name, run, isReduce, required } = callback;
  const r = new Recorder(options, host);
  const outputs: ParameterDeclaration[] = [];
  const output = (role: Role, type: VectorType): string => {
    const at = r.token(`result ${outputs.length + 1}`);
    outputs.push({ at, type: { at, name: type.name }, role, rank: 0 });
    return at.text;
  };
  const returned = recording(r, () => {
    const args = kinds.map((kind, i) => kind.plain ?? input(r, i, kind));
    if (isReduce) {
      const { type } = kinds[0];
      const total = r.name(output("accumulator", type));
      const pair = [{ node: total, type: vector(type.scalar, type.width) }, termOf(r, args.shift())];
      r.assign(total, fitting(r, runCallback(r, run, [...pair.map((term) => valueFor(r, term)), ...args]), type));
      return undefined;
    }
    const results = runCallback(r, run, args);
    const values = [results ?? []].flat();
    if (values.length === 0) refuse("the callback must return a value, or an array of them");
    for (const value of values) {
      const { node, type } = termOf(r, value);
      r.assign(r.name(output("output", type)), node);
    }
    return results;
  });
  for (const error of r.unread.values()) throw typeof error === "string" ? new TraceError(error) : error;

  // An argument past `required` is an input only if it is read, as a rest or default parameter can be.
  const taken = Math.max(required, kinds.findLastIndex((_, i) => r.inputs.has(i)) + 1);
  const unread = [...kinds.slice(0, taken).keys()].filter((i) => !r.inputs.has(i));
  const sources = new Set([...kinds.slice(0, taken).keys(), ...r.inputs.keys()]);
  const uses = [...sources].map((source) => {
    const { claims } = r.inputFor(source);
    const { type, isConstant, isWeak } = (typeof source === "number" && kinds[source]) || host.capture(source);
    if (claims.size === 0) r.claim(source, isConstant ? "constant" : "input", isWeak ? vector("float") : type);
    return [...claims.values()];
  });
  const inputs = [...uses.map(([first]) => first), ...uses.flatMap((claims) => claims.slice(1))];
  const parameters = [...inputs, ...outputs];
  const entry = checked(options, (module) => {
    const { body } = r.block;
    const lowered = lowerEntry(module, { kind: "function", at: r.token(name), isReduce, parameters, body, tokens: 0 });
    for (const { reason } of module.warnings.values()) console.warn(`${name}: ${reason}`);
    return lowered;
  });
  if (entry.flaw) refuse(entry.flaw.reason.replace("r += x", "(a, b) => a.add(b)"));
  return { entry, inputs, taken, returnsArray: Array.isArray(returned), unread, statements: r.block.body };
}
