// WebGL1's dialect, which has no integers. Only a WebGL1 device loads it.

import type { DType } from "../../../base/dtype.js";
import { times } from "../../../base/times.js";
import { CODECS } from "../../../emit/glsl/codecs.js";
import { Glsl100, MAX_COUNTED } from "../../../emit/glsl/es100.js";
import type { Es100Uniform } from "../../../emit/glsl/printer.js";
import { stepCost } from "../../../ir/analysis/cost.js";
import { FULL, Ranges } from "../../../ir/analysis/ranges.js";
import type { Builder } from "../../../ir/core/builder.js";
import { Flow } from "../../../ir/core/flow.js";
import { isReal, type Step, type Value } from "../../../ir/core/nodes.js";
import { emulateIntegers } from "../../../numerics/integers.js";
import type { Band } from "../draw/bands.js";
import { FORMATS, type Format, formatsOf } from "../memory/formats.js";
import type { Texture } from "../memory/textures.js";
import type { Dialect } from "./dialect.js";
import type { Widen } from "./launch-ranges.js";
import { MAX_VECTORISED_COST } from "./tiling.js";
import { cutUniformChains } from "./uniform-chains.js";

// WebGL1 has no sized formats.
const FLOATS: Format = { ...FORMATS.float, internal: "RGBA" };
const BYTES: Format = { ...FORMATS.byte, internal: "RGBA" };
const WORD: Format = { ...BYTES, id: 6, codec: CODECS.word };

/** It is 77 if floats have all their 24 bits. */
const lastBit = (b: Builder): Value => b.op("sub", b.op("opaque", b.const("float", 2 ** 24 - 1)), 2 ** 24 - 78);

/** Counts the exponents of a float for which exp2 equals doubling. */
function exactPowers(b: Builder): Value {
  const flow = new Flow(b);
  const [n, power, count] = [-126, 2 ** -126, 0].map((start) => {
    const variable = { type: "float" } as const;
    flow.set(variable, b.const("float", start));
    return variable;
  });
  flow.loop("", () => {
    flow.exit(b.op("lt", b.const("float", 127), flow.get(n)));
    const isExact = b.op("eq", b.op("exp2", b.op("opaque", flow.get(n))), flow.get(power));
    flow.set(count, b.op("add", flow.get(count), b.convert(isExact, "float")));
    flow.set(power, b.op("mul", flow.get(power), 2));
    flow.set(n, b.op("add", flow.get(n), 1));
  });
  return flow.get(count);
}

const CONSTANT_BITS = [4, 8, 12, 16, 20, 23];

/** Calls whose numbers are about as large get one range, and so one program. */
const roughly: Widen = (number, { op, type }) => {
  if (isReal(type) || type === "bool") return undefined;
  if (op !== "constant") {
    const high = 2 ** Math.ceil(Math.log2(Math.max(number, 1)));
    return [high >>> 1, Math.min(high, FULL.int[1])];
  }
  const bits = CONSTANT_BITS.find((bits) => Math.abs(number) <= 2 ** bits);
  return bits === undefined ? undefined : [number < 0 ? -(2 ** bits) : 0, 2 ** bits];
};

const BITWISE = new Set<Value["op"]>(["and", "or", "xor"]);

/** These take a long routine, unless a constant shortens it. */
function emulatedCost(step: Step): number {
  if (step.kind !== "value" || step.type === "bool") return stepCost(step);
  const isLong = step.op === "bitcast" || (BITWISE.has(step.op) && step.args[1].op !== "const");
  return isLong ? MAX_VECTORISED_COST / 4 : stepCost(step);
}

/** WebGL1 cannot draw with no attribute. */
function bindCorners(gl: WebGL2RenderingContext, made?: WebGLBuffer): WebGLBuffer {
  const corners = made ?? gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, corners);
  if (!made) gl.bufferData(gl.ARRAY_BUFFER, Float32Array.of(0, 0, 2, 0, 0, 2), gl.STATIC_DRAW);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  return corners;
}

const NOT_FINITE = { infinity: Infinity, minusInfinity: -Infinity, nan: Number.NaN };

function uniformValue(kind: Es100Uniform, { width, height, hasSpareRow }: Texture, band: Band): number {
  if (kind === "across") return 1 / width;
  if (kind === "down") return 1 / (hasSpareRow ? height + 1 : height);
  return kind === "infinity" || kind === "minusInfinity" || kind === "nan" ? NOT_FINITE[kind] : band[kind];
}

export const ES100: Dialect = {
  Printer: Glsl100,
  maxIterations: MAX_COUNTED,
  // Some drivers draw floats without listing the second.
  floatExtensions: ["OES_texture_float", "WEBGL_color_buffer_float"],
  integerTest: [BYTES, lastBit, 77],
  exactPowersTest: [BYTES, exactPowers, 254],
  formats(floatTextures) {
    const float = floatTextures ? FLOATS : WORD;
    return formatsOf(float, float, WORD, WORD, BYTES);
  },
  roughly,
  stepCost: emulatedCost,
  bindCorners,
  uniformValue,
  lower({ body, planes, dtypes }, { formats, profile, hasExactExp2 = false }, { ranges = () => undefined }) {
    const isWord = (dtype: DType): boolean => formats[dtype].codec.scalars === 1;
    const yieldsWord = planes.flatMap(({ dtype, scalars }) => times(scalars, () => isWord(dtype)));
    const floats = emulateIntegers(body, new Ranges(body, ranges), dtypes.map(isWord), yieldsWord, hasExactExp2);
    // A GPU may compute what depends only on uniforms once for many fragments, so there it is left as it is.
    return profile.name === "software" ? cutUniformChains(floats) : floats;
  },
};
