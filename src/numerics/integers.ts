// Rewrites a block to use only floats and bools, for GLSL ES 1.00. An integer known to fit 24 bits becomes one float,
// which costs nothing. Any other becomes two 16-bit halves, with the routines of integers.br.

import { times } from "../base/times.js";
import type { Ranges } from "../ir/analysis/ranges.js";
import { type Block, DOMAIN, type Op, type Scalar, type Value } from "../ir/core/nodes.js";
import { call } from "../ir/core/rewrite.js";
import { isPure } from "../ir/core/semantics.js";
import { type Parts, Splitter } from "../ir/core/splitter.js";
import { prune } from "../ir/passes/prune.js";
import { bitwise } from "./bitwise.js";
import source from "./integers.br";
import { routineLibrary } from "./library.js";

const routines = /* @__PURE__ */ routineLibrary(source, "integers.br", Infinity);

const DIRECT = new Set<Op>(["add", "sub", "mul", "neg", "abs"]);
const COMPARISONS = new Set<Op>(["lt", "le", "eq", "ne"]);

const isInteger = ({ type }: Value): boolean => type === "int" || type === "uint";

class IntegerEmulator extends Splitter {
  /**
   * The original halves of each float that was decoded from bits,
   * so that one which is only copied keeps its exact bits.
   */
  readonly #bits = new Map<Value, Parts>();

  /** `isWord` says, for each slot, whether a texel is the four bytes of one 32-bit scalar. */
  constructor(
    readonly ranges: Ranges,
    readonly isWord: readonly boolean[],
    readonly hasExactExp2: boolean,
  ) {
    super();
  }

  split(block: Block, yieldsWord: readonly boolean[]): Block {
    this.run(block);
    const yields = block.yields.flatMap((value, i) =>
      yieldsWord[i] ? this.#call("toBytes", this.#pair(value)) : [this.#single(value)],
    );
    return prune(this.b.finish(yields));
  }

  protected typesOf(phi: Value): Scalar[] {
    return !isInteger(phi) ? [phi.type] : this.#fits(phi) ? ["float"] : ["float", "float"];
  }

  protected override into(value: Value, phi: Value): Parts {
    return this.#fits(phi) ? [this.#single(value)] : this.#pair(value);
  }

  protected lower(value: Value): Parts {
    const parts = isPure(value.op) ? this.#operate(value) : this.#read(value);
    if (parts.length === 1 || !this.#fits(value)) return parts;
    return [this.#joined(parts, value)];
  }

  #fits(value: Value, bits = 24): boolean {
    return !isInteger(value) || this.ranges.of(value).every((end) => Math.abs(end) < 2 ** bits);
  }

  #call(name: string, ...args: Parts[]): Value[] {
    return call(this.b, routines(name) as Block, args.flat());
  }

  #signed(parts: Parts, value: Value): Parts {
    return this.ranges.of(value)[0] < 0 ? this.#call("signed_halves", parts) : parts;
  }

  /** A driver that saw a sum in the high half would multiply it out, and round its large terms. */
  #joined(halves: Parts, value: Value): Value {
    const [low, high] = this.#signed(halves, value);
    const isSum = high.op === "add" || high.op === "sub";
    return this.#call("value", [low, isSum ? this.b.op("opaque", high) : high])[0];
  }

  /** A value as one float. An integer that does not fit 24 bits is rounded. */
  #single(value: Value): Value {
    const parts = this.partsOf(value);
    return parts.length === 1 ? parts[0] : this.#joined(parts, value);
  }

  /** The halves of an integer, or of a float's bits. */
  #pair(value: Value): Parts {
    const parts = this.partsOf(value);
    if (!isInteger(value)) return this.#bits.get(parts[0]) ?? this.#call("toBits", parts);
    if (parts.length === 2) return parts;
    const [low, high] = this.ranges.of(value);
    return low >= 0 && high < 2 ** 16 ? [parts[0], this.b.const("float", 0)] : this.#call("widen", parts);
  }

  #fromBits(halves: Parts): Parts {
    const parts = this.#call("fromBits", halves, [this.b.const("bool", Number(this.hasExactExp2))]);
    this.#bits.set(parts[0], halves);
    return parts;
  }

  #read(value: Value): Parts {
    const { b } = this;
    const { op, type, slot, data, args } = value;
    const float = (number: number): Value => b.const("float", number);
    if (op === "const") {
      if (!isInteger(value)) return [b.const(type, data)];
      return (this.#fits(value) ? [data] : [data & 0xffff, data >>> 16]).map(float);
    }
    if (op === "fetch")
      return [
        b.source(
          op,
          "float",
          slot,
          0,
          args.flatMap((arg) => this.partsOf(arg)),
        ),
      ];
    if (op === "channel") {
      const channel = (k: number): Value => b.source(op, "float", 0, k, this.partsOf(args[0]));
      if (!this.isWord[args[0].slot]) return [channel(data)];
      const halves = this.#call("fromBytes", times(4, channel));
      return isInteger(value) ? halves : this.#fromBits(halves);
    }
    if (op === "fragment") {
      const [column, row, width] = times(3, (part) => b.source(op, "float", DOMAIN, part));
      const start = b.op("mul", row, width);
      const [low, ...high] = this.#fits(value) ? [start] : this.#call("widen", [start]);
      return [b.op("add", low, column), ...high];
    }
    // What is left is a uniform. One that does not fit a float is read twice, with an argument that picks the half.
    const uniform = { ...value, type: isInteger(value) ? "float" : type };
    return this.#fits(value) ? [b.copy(uniform, [])] : times(2, (half) => b.copy(uniform, [float(half)]));
  }

  #operate(value: Value): Parts {
    const { b } = this;
    const { op, type, args } = value;
    const [x, y] = args;
    const singles = (): Value[] => args.map((arg) => this.#single(arg));
    const pairs = (): Parts[] => args.map((arg) => this.#pair(arg));
    const ordered = (): Parts[] => args.map((arg) => this.#signed(this.#pair(arg), arg));
    const choose = (test: Value, yes: Parts, no: Parts): Parts => yes.map((part, i) => b.select(test, part, no[i]));
    const direct = (): Parts => [b.copy({ ...value, type: isInteger(value) ? "float" : type }, singles())];

    if (op === "select") {
      const [test] = this.partsOf(x);
      const [yes, no] = args.slice(1).map((arm) => this.into(arm, value));
      const parts = choose(test, yes, no);
      const bits = [yes, no].map(([arm]) => this.#bits.get(arm));
      if (bits[0] && bits[1]) this.#bits.set(parts[0], choose(test, bits[0], bits[1]));
      return parts;
    }
    if (op === "bitcast") return isInteger(value) ? this.#pair(x) : this.#fromBits(this.#pair(x));
    if (!isInteger(x)) return isInteger(value) ? this.#call("truncate", singles()) : direct();
    if (op === "convert") return !isInteger(value) || (this.#fits(value) && this.#fits(x)) ? singles() : this.#pair(x);

    const fit = args.map((arg) => this.#fits(arg));
    const allFit = this.#fits(value) && !fit.includes(false);
    if (COMPARISONS.has(op)) {
      // Signed division tests its operands' signs. Knowing them drops its slow half.
      if (op === "lt" && y.op === "const" && y.data === 0 && this.ranges.of(x)[0] >= 0) return [b.const("bool", 0)];
      // If either side fits a float exactly, rounding the other cannot change the comparison.
      return fit.includes(true) ? direct() : this.#call(op, ...ordered());
    }
    if (op === "min" || op === "max") {
      if (this.#fits(value)) return direct();
      const [first, second] = op === "min" ? pairs() : pairs().reverse();
      return choose(this.#call("lt", ...ordered())[0], first, second);
    }
    if (DIRECT.has(op) && allFit) return direct();
    if (op === "abs") return choose(b.op("lt", this.#single(x), 0), this.#call("neg", this.#pair(x)), this.#pair(x));
    if (op === "not" && allFit) return [b.op("sub", b.const("float", -1), this.#single(x))];
    if ((op === "shl" || op === "shr") && allFit && y.op === "const") {
      const scaled = b.op("mul", this.#single(x), 2 ** (op === "shl" ? y.data & 31 : -(y.data & 31)));
      return [op === "shl" ? scaled : b.op("floor", scaled)];
    }
    if (op === "shr") return this.#call(op, ordered()[0], this.#pair(y));
    if (op === "and" || op === "or" || op === "xor") {
      if (allFit && y.op === "const") return [bitwise(b, op, this.#single(x), this.#single(y), 32)];
      const [first, second] = pairs();
      return first.map((half, i) => bitwise(b, op, half, second[i], 16));
    }
    if (op === "div" || op === "quotient" || op === "rem" || op === "rest") {
      const isSmall = this.#fits(x, 23) && fit[1];
      const both = isSmall ? this.#call("divideSmall", singles()) : this.#call("divide", ...pairs());
      return op === "div" || op === "quotient" ? both.slice(0, both.length / 2) : both.slice(both.length / 2);
    }
    return this.#call(op, ...pairs());
  }
}

/** Replaces a block's integers by floats. Each result that `yieldsWord` marks is output as its four bytes. */
export function emulateIntegers(
  block: Block,
  ranges: Ranges,
  isWord: readonly boolean[],
  yieldsWord: readonly boolean[],
  hasExactExp2: boolean,
): Block {
  return new IntegerEmulator(ranges, isWord, hasExactExp2).split(block, yieldsWord);
}
