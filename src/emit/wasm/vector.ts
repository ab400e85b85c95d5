// The pure operations on four lanes. A lane of a bool has all its bits set, or none.

import { isReal, type Scalar, type Value } from "../../ir/core/nodes.js";
import type { Statements, WasmFunction } from "./assembler.js";
import { type Code, i32, type Local, op, shuffle, v128 } from "./instructions.js";
import type { Pins } from "./pins.js";
import { scalarOperation, scalarType, signOf } from "./scalar.js";

/** Four lanes, in one register; or of doubles, in two. */
export type Vector = readonly Code[];

export const LANES = [0, 1, 2, 3];

const shapeOf = (type: Scalar): string => (type === "float" ? "f32x4" : type === "double" ? "f64x2" : "i32x4");

/** The registers of a vector in which every one is the same. */
export const repeated = (type: Scalar, code: Code): Vector => (type === "double" ? [code, code] : [code]);

export const laneOf = (type: Scalar, vector: Vector, lane: number): Code =>
  type === "double"
    ? [op("f64x2.extract_lane", vector[lane >> 1]), lane & 1]
    : [op(`${shapeOf(type)}.extract_lane`, vector[0]), lane];

/** `yes` in the lanes of the mask, and `no` in the others. */
export function blend(mask: Code, yes: Vector, no: Vector): Vector {
  const masks = yes.length === 1 ? [mask] : [shuffle(mask, mask, 0, 0, 1, 1), shuffle(mask, mask, 2, 2, 3, 3)];
  return masks.map((part, i) => op("v128.bitselect", yes[i], no[i], part));
}

/** The low words of four 64-bit lanes. */
const lowWords = ([x, y]: Vector): Code => shuffle(x, y, 0, 2, 4, 6);
const lowHalves = ([x, y]: Vector): Code => shuffle(x, y, 0, 1, 4, 5);
const halves = ([x]: Vector): Vector => [x, shuffle(x, x, 2, 3, 2, 3)];

/** Adding it to a whole double leaves that number, modulo 2³², in the low word of the sum. */
const SHIFTER = 1.5 * 2 ** 52;

export class VectorOperations {
  readonly #constants = new Map<string, Local>();
  /** V8 takes several instructions to make a constant, so that is done once, before any loop. */
  readonly #start: Statements;

  constructor(
    readonly f: WasmFunction,
    readonly pins: Pins,
  ) {
    this.#start = f.reserve();
  }

  constantOf(lanes: Int8Array | Int32Array | Float32Array | Float64Array): Local {
    const key = `${new Int32Array(lanes.buffer)}`;
    const local = this.#constants.get(key) ?? this.f.at(this.#start, () => this.f.let("v128", v128(lanes)));
    this.#constants.set(key, local);
    this.f.at(this.#start, () => this.pins.pin(local));
    return local;
  }

  constant(type: Scalar, number: number): Local {
    if (type === "double") return this.constantOf(Float64Array.of(number, number));
    if (type === "float") return this.constantOf(new Float32Array(4).fill(number));
    return this.constantOf(new Int32Array(4).fill(type === "bool" ? -number : number));
  }

  splat(type: Scalar, scalar: Code): Code {
    return op(`${shapeOf(type)}.splat`, type === "bool" ? op("i32.sub", i32(0), scalar) : scalar);
  }

  /** `argument` gives the lanes of an argument, and `uniform` its one number if they all have the same. */
  apply(value: Value, argument: (arg: Value) => Vector, uniform: (arg: Value) => Code | undefined): Vector {
    const { op: name, type, args } = value;
    const from = args[0].type;
    const on = shapeOf(from);
    const x = argument(args[0]);
    if (name === "shl" || name === "shr") {
      const count = uniform(args[1]);
      if (!count) return [this.#eachLane(value, args.map(argument))];
      return [op(`i32x4.${name}${name === "shr" ? signOf(type) : ""}`, x[0], count)];
    }
    const [y, z] = args.slice(1).map(argument);
    const each = (instruction: string): Vector => x.map((part, i) => op(`${on}.${instruction}`, part, y?.[i] ?? []));
    switch (name) {
      case "opaque":
      case "rare":
      case "bitcast":
        return x;
      case "lowWord":
        return [lowWords(x)];
      case "highWord":
        return [shuffle(x[0], x[1], 1, 3, 5, 7)];
      case "fromWords":
        return [shuffle(x[0], y[0], 0, 4, 1, 5), shuffle(x[0], y[0], 2, 6, 3, 7)];
      case "select":
        return blend(x[0], y, z);
      case "convert":
        return this.#convert(x, from, type);
      case "and":
      case "or":
      case "xor":
      case "not":
        return [op(`v128.${name}`, x[0], y ?? [])];
      case "lt":
      case "le":
      case "eq":
      case "ne": {
        const tests = each(name[0] === "l" ? name + signOf(from) : name);
        return from === "double" ? [lowWords(tests)] : tests;
      }
      case "min":
      case "max":
        if (!isReal(type)) return each(name + signOf(type));
        // It gives its first operand if either is NaN.
        return x.map((part, i) => {
          const chosen = op(`${on}.p${name}`, y[i], part);
          const isNumber = args[1].op === "const" && !Number.isNaN(args[1].data);
          return isNumber ? chosen : op("v128.bitselect", chosen, part, op(`${on}.eq`, y[i], y[i]));
        });
      case "mulhi":
        return [shuffle(op("i64x2.extmul_low_i32x4_u", x, y), op("i64x2.extmul_high_i32x4_u", x, y), 1, 3, 5, 7)];
      case "abs":
        return type === "uint" ? x : each(name);
      case "div":
      case "quotient":
        return isReal(type) ? each(name) : [this.#quotient(type, x, y)];
      default:
        return each(name);
    }
  }

  #convert(x: Vector, from: Scalar, to: Scalar): Vector {
    if (to === "double") {
      const name = from === "float" ? "f64x2.promote_low_f32x4" : `f64x2.convert_low_i32x4${signOf(from)}`;
      return halves(x).map((half) => op(name, half));
    }
    if (from === "double") {
      const name = to === "float" ? "f32x4.demote_f64x2_zero" : `i32x4.trunc_sat_f64x2${signOf(to)}_zero`;
      return [lowHalves(x.map((half) => op(name, half)))];
    }
    if (to === "float") return [op(`f32x4.convert_i32x4${signOf(from)}`, x[0])];
    return from === "float" ? [op(`i32x4.trunc_sat_f32x4${signOf(to)}`, x[0])] : x;
  }

  /** There is no such instruction, but doubles divide 32-bit integers exactly. An infinity's or NaN's low word is 0. */
  #quotient(type: Scalar, x: Vector, y: Vector): Code {
    const [dividends, divisors] = [x, y].map((vector) => this.#convert(vector, type, "double"));
    const wholes = dividends.map((half, i) => op("f64x2.trunc", op("f64x2.div", half, divisors[i])));
    return lowWords(wholes.map((half) => op("f64x2.add", half, this.constant("double", SHIFTER))));
  }

  /** For an operation on integers that has no vector instruction. */
  #eachLane(value: Value, args: readonly Vector[]): Code {
    const results = LANES.map((lane) =>
      scalarOperation(
        value,
        args.map((arg) => this.f.let(scalarType(value.type), laneOf(value.type, arg, lane))),
      ),
    );
    return results.reduce<Code>((vector, result, lane) => [op("i32x4.replace_lane", vector, result), lane], args[0]);
  }
}
