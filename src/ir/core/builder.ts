import { order, simplify } from "./algebra.js";
import {
  type Block,
  DOMAIN,
  isEffect,
  type Op,
  type PureOp,
  type Scalar,
  type SourceOp,
  type Step,
  type Value,
} from "./nodes.js";
import { evaluate, isPure, ROUND } from "./semantics.js";

interface Scope {
  readonly steps: Step[];
  readonly depth: number;
  readonly isLoop: boolean;
}

const TESTS = new Set<PureOp>(["lt", "le", "eq", "ne", "isnan", "isinf"]);

/** A number for each function that has been called, which tells its calls from those of others. */
const functionNumbers = new WeakMap<Block, number>();
let functionCount = 0;

/** Makes IR. As it goes it folds constants, shares equal values and lifts invariant ones out of loops. */
export class Builder {
  readonly #scopes: Scope[] = [{ steps: [], depth: 0, isLoop: false }];
  /** The scope of each value, by id. */
  readonly #scopeOf: Scope[] = [];
  readonly #known = new Map<string, Value>();

  /** How many values have been made. */
  get size(): number {
    return this.#scopeOf.length;
  }

  /** How many blocks are open. */
  get depth(): number {
    return this.#scopes.length - 1;
  }

  const(type: Scalar, number: number): Value {
    const data = ROUND[type](number);
    const key = `${type} ${Object.is(data, -0) ? "-0" : data}`;
    let value = this.#known.get(key);
    if (!value) {
      value = this.#create(this.#scopes[0], "const", type, [], 0, data);
      this.#known.set(key, value);
    }
    return value;
  }

  int(number: number): Value {
    return this.const("int", number);
  }

  source(op: SourceOp, type: Scalar, slot: number, data = 0, args: readonly Value[] = []): Value {
    return this.#intern(op, type, args, slot, data);
  }

  /** A test gives a bool; any other operation has its first argument's type. A number takes that type too. */
  op(op: PureOp, first: Value, second?: Value | number): Value {
    const rest = typeof second === "number" ? [this.const(first.type, second)] : second ? [second] : [];
    return this.pure(op, TESTS.has(op) ? "bool" : first.type, [first, ...rest]);
  }

  select(condition: Value, yes: Value, no: Value): Value {
    return this.pure("select", yes.type, [condition, yes, no]);
  }

  /** The value number `index`, or the first if there is none with that number. */
  pick(index: Value, values: readonly Value[]): Value {
    return values.reduce((other, value, k) => this.select(this.op("eq", index, k), value, other));
  }

  clamp(value: Value, low: Value | number, high: Value | number): Value {
    return this.op("min", this.op("max", value, low), high);
  }

  convert(value: Value, type: Scalar): Value {
    if (value.type === type) return value;
    if (type === "bool") return this.op("ne", value, 0);
    if (value.type === "bool") return this.select(value, this.const(type, 1), this.const(type, 0));
    // A double holds any other scalar exactly, so a GPU need not emulate one that is only passed through.
    const source = value.op === "convert" && value.type === "double" && value.args[0];
    if (source && (type === "float" || type === source.type)) return this.convert(source, type);
    return this.pure("convert", type, [value]);
  }

  pure(op: PureOp, type: Scalar, operands: readonly Value[], mark = 0): Value {
    if (op !== "opaque" && operands.every((arg) => arg.op === "const")) {
      const numbers = operands.map((arg) => arg.data);
      return this.const(type, evaluate(op, type, operands[0].type, numbers));
    }
    const args = order(op, operands);
    return simplify(this, op, type, args) ?? this.#intern(op, type, args, 0, mark);
  }

  /** The same operation as `value`, on other arguments. */
  copy(value: Value, args: readonly Value[]): Value {
    const { op, type, slot, data, body } = value;
    if (isEffect(value)) return this.effect(op, data, args);
    if (op === "lookup" && args[0].op === "const") return args[1 + args[0].data];
    return isPure(op) ? this.pure(op, type, args, data) : this.#intern(op, type, args, slot, data, body);
  }

  /** A call of a function that is not inlined. Its results must have one type. */
  call(body: Block, args: readonly Value[]): Value {
    const number = functionNumbers.get(body) ?? functionCount++;
    functionNumbers.set(body, number);
    return this.#intern("call", body.yields[0].type, args, DOMAIN, number, body);
  }

  /** Unlike any other value, it is neither shared nor moved. */
  effect(op: Op, data: number, args: readonly Value[]): Value {
    const isNever = (op === "report" || op === "fail") && args[0].op === "const" && !args[0].data;
    if (isNever) return this.int(0);
    const scope = this.#scopes[this.depth];
    const value = this.#create(scope, op, "int", args, 0, data);
    scope.steps.push(value);
    return value;
  }

  /** A value that a branch or loop defines, visible from the open block at `depth` inward. */
  phi(type: Scalar, depth = this.depth): Value {
    return this.#create(this.#scopes[depth], "phi", type, [], 0, 0);
  }

  /** Collects the steps that `build` makes, for an arm or a loop body. */
  block(isLoop: boolean, build: () => readonly Value[]): Block {
    const scope: Scope = { steps: [], depth: this.#scopes.length, isLoop };
    this.#scopes.push(scope);
    try {
      return { yields: build(), steps: scope.steps };
    } finally {
      this.#scopes.pop();
    }
  }

  branch(condition: Value, yes: Block, no: Block): Value[] {
    const results = yes.yields.map((value) => this.phi(value.type));
    this.add({ kind: "branch", condition, arms: [yes, no], results });
    return results;
  }

  /** The values of `build`, which runs only if the condition holds; otherwise `fallback`, or zeros. */
  when(condition: Value, build: () => readonly Value[], fallback?: readonly Value[]): Value[] {
    const arm = this.block(false, build);
    const yields = fallback ?? arm.yields.map((value) => this.const(value.type, 0));
    return this.branch(condition, arm, { steps: [], yields });
  }

  add(step: Exclude<Step, Value>): void {
    this.#scopes[this.depth].steps.push(step);
  }

  finish(yields: readonly Value[]): Block {
    return { steps: this.#scopes[0].steps, yields };
  }

  #intern(op: Op, type: Scalar, args: readonly Value[], slot: number, data: number, body?: Block): Value {
    const key = `${op} ${type} ${slot} ${data} ${args.map((arg) => arg.id)}`;
    const known = this.#known.get(key);
    if (known && this.#isOpen(this.#scopeOf[known.id])) return known;
    const scope = this.#scopeFor(args);
    const value = this.#create(scope, op, type, args, slot, data, body);
    scope.steps.push(value);
    this.#known.set(key, value);
    return value;
  }

  #isOpen(scope: Scope): boolean {
    return this.#scopes[scope.depth] === scope;
  }

  /** The open block, or the one before the outermost loop that changes none of `args`. */
  #scopeFor(args: readonly Value[]): Scope {
    if (args.length === 0) return this.#scopes[0];
    let depth = Math.max(...args.map((arg) => this.#scopeOf[arg.id].depth));
    while (depth < this.depth && !this.#scopes[depth + 1].isLoop) depth++;
    return this.#scopes[depth];
  }

  #create(scope: Scope, op: Op, type: Scalar, args: readonly Value[], slot: number, data: number, body?: Block): Value {
    return { kind: "value", id: this.#scopeOf.push(scope) - 1, op, type, args, slot, data, body };
  }
}
