// Jobs in which a result draws on many elements.

import { matmul } from "brooklet/linalg";
import { positiveNoise } from "../noise.js";
import { brookKernel, type HandWritten, type Pair, singlePass } from "./pair.js";
import type { Draw, RawGl } from "./raw-gl.js";

export const TOTAL = "reduce void total(float x<>, reduce float r<>) { r += x; }";

const sumOf = (x: Float32Array): number => x.reduce((sum, term) => sum + term, 0);

/** Adds blocks of `across` × `down` texels a pass, in any order, over data that is padded with zeros. */
export function handWrittenSum(raw: RawGl, x: Float32Array, across: number, down: number): HandWritten {
  const side = 2 ** Math.ceil(Math.log2(x.length / 4) / 2);
  const levels = [raw.texture(side, side, x)];
  const passes: Draw[] = [];
  for (let [width, height] = [side, side]; width * height > 1; ) {
    const [w, h] = [Math.min(across, width), Math.min(width === 1 ? across * down : down, height)];
    const fetches = Array.from(
      { length: w * h },
      (_, i) => `texelFetch(t0, q + ivec2(${i % w}, ${Math.floor(i / w)}), 0)`,
    );
    passes.push(raw.shader(`ivec2 q = p * ivec2(${w}, ${h}); result = ${fetches.join(" + ")};`));
    [width, height] = [width / w, height / h];
    levels.push(raw.texture(width, height));
  }
  return {
    start: () => passes.reduce((level, pass, i) => pass(levels[i + 1], level), levels[0]),
    unpack: (texels) => [sumOf(texels)],
    textures: levels,
  };
}

export const BLUR = `kernel void blur(float g[][], out float r<>) {
  float2 p = indexof(r).xy;
  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++) r += (2 - abs(x)) * (2 - abs(y)) / 16.0 * g[p + float2(x, y)];
}`;

/** Four results from nine fetches, where a row of the image is a row of the texture. */
export function blurShader(raw: RawGl, side: number): Draw {
  const last = side / 4 - 1;
  const row = `vec4 row(int x, int y) {
    vec4 middle = texelFetch(t0, ivec2(x, y), 0);
    vec4 left = texelFetch(t0, ivec2(max(x - 1, 0), y), 0), right = texelFetch(t0, ivec2(min(x + 1, ${last}), y), 0);
    return vec4(x == 0 ? middle.x : left.w, middle.xyz) + 2.0 * middle + vec4(middle.yzw, x == ${last} ? middle.w : right.x);
  }`;
  const main = `result = (row(p.x, max(p.y - 1, 0)) + 2.0 * row(p.x, p.y) + row(p.x, min(p.y + 1, ${side - 1}))) * 0.0625;`;
  return raw.shader(main, row);
}

/** A fragment gives four results of a row, from five fetches for every four terms. */
function productShader(raw: RawGl, side: number): Draw {
  const terms = [0, 1, 2, 3].map((k) => `s[${k}] * texelFetch(t1, ivec2(p.x, 4 * i + ${k}), 0)`);
  return raw.shader(`result = vec4(0);
    for (int i = 0; i < ${side / 4}; i++) {
      vec4 s = texelFetch(t0, ivec2(i, p.y), 0);
      result += ${terms.join(" + ")};
    }`);
}

/** Hand-written GLSL over square matrices, each row of which is a row of its texture. */
const overRows =
  (shader: (raw: RawGl, side: number) => Draw, side: number, ...matrices: Float32Array[]) =>
  (raw: RawGl): HandWritten => {
    const textures = matrices.map((data) => raw.texture(side / 4, side, data));
    return singlePass(raw, shader(raw, side), [side / 4, side], textures);
  };

export const COLLECTIVES: Readonly<Record<string, Pair>> = {
  sum: {
    bound: "memory",
    sizes: [2 ** 22, 2 ** 24, 2 ** 26],
    tolerance: 1e-6,
    make(size) {
      const x = positiveNoise(size, 3);
      return {
        inputs: [[x, [size]]],
        onDevice: brookKernel(TOTAL),
        byHand: [4, 8].map((side) => (raw) => handWrittenSum(raw, x, side, side)),
        expected: () => sumOf(x),
      };
    },
  },
  "3×3 stencil": {
    bound: "memory",
    sizes: [2 ** 22, 2 ** 24, 2 ** 26],
    tolerance: 1e-6,
    make(size) {
      const side = Math.sqrt(size);
      const g = positiveNoise(size, 4);
      const clamp = (i: number): number => Math.min(Math.max(i, 0), side - 1);
      const at = (y: number, x: number): number => g[clamp(y) * side + clamp(x)];
      const row = (y: number, x: number): number => at(y, x - 1) + 2 * at(y, x) + at(y, x + 1);
      const blur = (y: number, x: number): number => (row(y - 1, x) + 2 * row(y, x) + row(y + 1, x)) / 16;
      return {
        inputs: [[g, [side, side]]],
        onDevice: brookKernel(BLUR, [], [side, side]),
        byHand: [overRows(blurShader, side, g)],
        expected: (i) => blur(Math.floor(i / side), i % side),
      };
    },
  },
  matmul: {
    bound: "arithmetic",
    sizes: [2 ** 18, 2 ** 20, 2 ** 24],
    tolerance: 1e-5,
    make(size) {
      const side = Math.sqrt(size);
      const [a, b] = [positiveNoise(size, 1), positiveNoise(size, 2)];
      return {
        inputs: [a, b].map((data) => [data, [side, side]]),
        onDevice: () => (left, right) => matmul(left, right),
        byHand: [overRows(productShader, side, a, b)],
        expected(i) {
          const column = i % side;
          return a.subarray(i - column, i - column + side).reduce((sum, s, k) => sum + s * b[k * side + column], 0);
        },
      };
    },
  },
};
