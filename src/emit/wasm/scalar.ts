// The pure operations on one number. A bool is 0 or 1.

import { isReal, type Scalar, type Value } from "../../ir/core/nodes.js";
import { type Code, f32, f64, i32, op, type ValueType } from "./instructions.js";

export const scalarType = (type: Scalar): ValueType => (type === "float" ? "f32" : type === "double" ? "f64" : "i32");

export const literal = (type: Scalar, number: number): Code =>
  (type === "float" ? f32 : type === "double" ? f64 : i32)(number);

/** The end of an instruction's name, where it depends on whether integers have a sign. */
export const signOf = (type: Scalar): string => (isReal(type) ? "" : type === "int" ? "_s" : "_u");

const select = (condition: Code, yes: Code, no: Code): Code => op("select", yes, no, condition);

function convert(x: Code, from: Scalar, to: Scalar): Code {
  if (!isReal(to)) return isReal(from) ? op(`i32.trunc_sat_${scalarType(from)}${signOf(to)}`, x) : x;
  if (isReal(from)) return op(to === "float" ? "f32.demote_f64" : "f64.promote_f32", x);
  return op(`${scalarType(to)}.convert_i32${signOf(from)}`, x);
}

/** WebAssembly's own traps on a division by 0, and on the least int over -1. */
function divide({ op: name, type, args }: Value, x: Code, y: Code): Code {
  const isQuotient = name === "div" || name === "quotient";
  const instruction = `i32.${isQuotient ? "div" : "rem"}${signOf(type)}`;
  if (args[1].op === "const" && args[1].data > 0) return op(instruction, x, y);
  const isSafe = type === "int" ? op("i32.gt_u", op("i32.add", y, i32(1)), i32(1)) : y;
  return select(isSafe, op(instruction, x, select(isSafe, y, i32(1))), isQuotient ? op("i32.mul", x, y) : i32(0));
}

/** Each argument is a variable or a literal, so it may be read twice. */
export function scalarOperation(value: Value, [x, y, z]: readonly Code[]): Code {
  const { op: name, type, args } = value;
  const from = args[0].type;
  const on = scalarType(from);
  const less = (a: Code, b: Code): Code => op(`${on}.lt${signOf(from)}`, a, b);
  switch (name) {
    case "opaque":
    case "rare":
      return x;
    case "select":
      return select(x, y, z);
    case "convert":
      return convert(x, from, type);
    case "bitcast":
      return op(type === "float" ? "f32.reinterpret_i32" : "i32.reinterpret_f32", x);
    case "lowWord":
    case "highWord":
      return [op("i32x4.extract_lane", op("f64x2.splat", x)), Number(name === "highWord")];
    case "fromWords":
      return [op("f64x2.extract_lane", [op("i32x4.replace_lane", op("i32x4.splat", x), y), 1]), 0];
    case "mulhi": {
      const [a, b, half] = [x, y, i32(32)].map((word) => op("i64.extend_i32_u", word));
      return op("i32.wrap_i64", op("i64.shr_u", op("i64.mul", a, b), half));
    }
    case "min":
    case "max": {
      const wins = name === "min" ? less(x, y) : less(y, x);
      return select(isReal(type) ? op("i32.or", wins, op(`${on}.ne`, y, y)) : wins, x, y);
    }
    case "lt":
    case "le":
    case "shr":
      return op(`${on}.${name}${signOf(from)}`, x, y);
  }
  if (!isReal(from)) {
    if (name === "not") return op("i32.xor", x, i32(type === "bool" ? 1 : -1));
    if (name === "neg") return op("i32.sub", i32(0), x);
    if (name === "abs") return select(less(x, i32(0)), op("i32.sub", i32(0), x), x);
    if (name === "div" || name === "rem" || name === "quotient" || name === "rest") return divide(value, x, y);
  }
  return op(`${on}.${name}`, x, y ?? []);
}
