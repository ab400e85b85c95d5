// Kernels of one pass. The hand-written shaders use the card's own division and functions.

import { positiveNoise } from "../noise.js";
import { brookKernel, type Input, type Pair, singlePass, type Work } from "./pair.js";
import type { RawGl, Uniforms } from "./raw-gl.js";

const LIGHT = [2 ** 22, 2 ** 24, 2 ** 26] as const;
const HEAVY = [2 ** 16, 2 ** 22, 2 ** 24] as const;

/** A narrow and a wide texture for this many texels. Neither has a side over 4,096, unless it must. */
function layouts(texels: number): number[][] {
  const widths = new Set([Math.max(256, texels / 4096), 4096].map((width) => Math.min(width, texels)));
  return [...widths].map((width) => [width, texels / width]);
}

/** A shader whose inputs have a texel for each of its fragments. */
function elementwise(
  body: string,
  uniforms: Uniforms,
  inputs: Float32Array[],
  unpack?: (texels: Float32Array) => Float32Array,
): Work["byHand"] {
  return layouts(inputs[0].length / 4).map(([width, height]) => (raw) => {
    const textures = inputs.map((data) => raw.texture(width, height, data));
    return singlePass(raw, raw.shader(body, "", uniforms), [width, height], textures, unpack);
  });
}

/** Gives each element of `width` numbers a texel of its own. */
function toTexels(data: Float32Array, width: number): Float32Array {
  const texels = new Float32Array((data.length / width) * 4);
  for (let i = 0; i < data.length / width; i++) for (let k = 0; k < width; k++) texels[4 * i + k] = data[width * i + k];
  return texels;
}

const firstChannel = (texels: Float32Array): Float32Array =>
  new Float32Array(texels.length / 4).map((_, i) => texels[4 * i]);

const A = 2.5;

/** Statements that set `r` from the elements `x` and `y` and the uniform `a`. By hand, a fragment does four elements. */
function formula(
  brook: string,
  exact: (x: number, y: number) => number,
  changes: Partial<Pair> = {},
  glsl = brook,
): Pair {
  const names = /\by\b/.test(brook) ? ["x", "y"] : ["x"];
  const source = `kernel void k(float a, ${names.map((name) => `float ${name}<>, `).join("")}out float r<>) { ${brook} }`;
  const fetches = names.map((name, i) => `${name} = texelFetch(t${i}, p, 0)`).join(", ");
  return {
    bound: "memory",
    sizes: LIGHT,
    tolerance: 1e-6,
    ...changes,
    make(size) {
      const data = names.map((_, i) => positiveNoise(size, i + 1));
      return {
        inputs: data.map((numbers) => [numbers, [size]]),
        onDevice: brookKernel(source, [A]),
        byHand: elementwise(`vec4 ${fetches}, r = vec4(0); ${glsl} result = r;`, { a: A }, data),
        expected: (i) => exact(data[0][i], data[1]?.[i]),
      };
    },
  };
}

/**
 * Each vector is in a `float4` or a `float3`. By hand it always has a texel of its own, but a stream of `float3` is packed
 * with no gaps, so it has a quarter less to read and more to unpack.
 */
const normalize = (width: 3 | 4): Pair => ({
  bound: "memory",
  sizes: [2 ** 20, 2 ** 22, 2 ** 24],
  tolerance: 1e-6,
  make(size) {
    const v = positiveNoise(width * size, 1);
    const source = `kernel void k(float${width} v<>, out float4 r<>) { r = float4(normalize(v.xyz), length(v.xyz)); }`;
    const body = "vec3 v = texelFetch(t0, p, 0).xyz; result = vec4(normalize(v), length(v));";
    return {
      inputs: [[v, [size, width]]],
      onDevice: brookKernel(source),
      byHand: elementwise(body, {}, [toTexels(v, width)]),
      expected(i) {
        const own = v.subarray(width * (i >> 2), width * (i >> 2) + 3);
        return i % 4 === 3 ? Math.hypot(...own) : own[i % 4] / Math.hypot(...own);
      },
    };
  },
});

/** The pull of `bodies`, each a place and a mass, on the place that `own` starts with. */
export function pullOn(bodies: Float32Array, own: Float32Array): number[] {
  const pull = [0, 0, 0, 0];
  for (let j = 0; j < bodies.length; j += 4) {
    const r2 = (bodies[j] - own[0]) ** 2 + (bodies[j + 1] - own[1]) ** 2 + (bodies[j + 2] - own[2]) ** 2 + 0.01;
    for (let k = 0, size = bodies[j + 3] / (r2 * Math.sqrt(r2)); k < 3; k++) pull[k] += size * (bodies[j + k] - own[k]);
  }
  return pull;
}

const nBody: Pair = {
  bound: "arithmetic",
  sizes: [2 ** 14, 2 ** 20, 2 ** 24],
  tolerance: 1e-4,
  make(size, n = 1024) {
    const own = positiveNoise(4 * size, 1);
    const bodies = positiveNoise(4 * n, 2).map((u, i) => (i % 4 === 3 ? u / n : u));
    const source = `kernel void k(float4 own<>, float4 bodies[], out float4 pull<>) {
      for (int j = 0; j < shapeof(bodies).x; j++) {
        float3 d = bodies[j].xyz - own.xyz;
        float r2 = dot(d, d) + 0.01;
        pull.xyz += d * (bodies[j].w / (r2 * sqrt(r2)));
      }
    }`;
    const body = `vec3 own = texelFetch(t0, p, 0).xyz, pull = vec3(0);
      for (int j = 0; j < n; j++) {
        vec4 other = texelFetch(t1, ivec2(j & 255, j >> 8), 0);
        vec3 d = other.xyz - own;
        float r2 = dot(d, d) + 0.01;
        pull += d * (other.w / (r2 * sqrt(r2)));
      }
      result = vec4(pull, 0);`;
    const side = Math.sqrt(size);
    const textures = (raw: RawGl) => [raw.texture(side, side, own), raw.texture(256, Math.ceil(n / 256), bodies)];
    return {
      inputs: [own, bodies].map((data): Input => [data, [data.length / 4, 4]]),
      onDevice: brookKernel(source),
      byHand: [(raw) => singlePass(raw, raw.shader(body, "", { n }), [side, side], textures(raw))],
      expected: (i) => pullOn(bodies, own.subarray(i - (i % 4)))[i % 4],
    };
  },
};

const ESCAPE = (vector: string): string => `int i = 0;
  for (; i < n && dot(z, z) < 4.0; i++) z = ${vector}(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;`;

const mandelbrot: Pair = {
  bound: "arithmetic",
  sizes: [2 ** 18, 2 ** 22, 2 ** 24],
  tolerance: 0,
  make(size, n = 1000) {
    const side = Math.sqrt(size);
    const a = 3 / side;
    const source = `kernel void k(float a, int n, out float steps<>) {
      float2 c = a * float2(instance().xy) - float2(2, 1.5), z;
      ${ESCAPE("float2")}
      steps = i;
    }`;
    const body = `vec2 c = a * vec2(p) - vec2(2, 1.5), z = vec2(0); ${ESCAPE("vec2")} result = vec4(i);`;
    return {
      inputs: [],
      onDevice: brookKernel(source, [a, n], [side, side]),
      byHand: [(raw) => singlePass(raw, raw.shader(body, "", { a, n }), [side, side], [], firstChannel)],
      expected(i) {
        const [cx, cy] = [a * (i % side) - 2, a * Math.floor(i / side) - 1.5];
        // The disc lies inside the set, and so checks that the loop runs to its end.
        if (Math.hypot(cx, cy) < 0.25) return n;
        let [x, y, steps] = [0, 0, 0];
        for (; steps < 8 && x * x + y * y < 3.99; steps++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
        // A point that takes long to escape, or barely does, may take another count of steps in float32.
        return x * x + y * y > 4.01 ? steps : undefined;
      },
    };
  },
};

/** Every `v` is a multiple of 2⁻¹⁶, so that float32 is exact and takes the same branches as float64. */
const PUSH_AND_POP = (fraction: string): string => `float s[32];
  int top = 0;
  float sum = 0.0;
  for (int i = 0; i < n; i++) {
    v = ${fraction}(v * 5.0 + 0.3125);
    if (v > 0.4 && top < 32) {
      s[top] = v;
      top++;
    } else if (top > 0) {
      top--;
      sum += s[top];
    }
  }`;

const stack: Pair = {
  bound: "arithmetic",
  sizes: HEAVY,
  tolerance: 0,
  make(size, n = 100) {
    const x = positiveNoise(size, 1).map((u) => Math.floor(u * 2 ** 16) / 2 ** 16);
    const source = `kernel void k(int n, float x<>, out float r<>) { float v = x; ${PUSH_AND_POP("frac")} r = sum; }`;
    const body = `float v = texelFetch(t0, p, 0).x; ${PUSH_AND_POP("fract")} result = vec4(sum);`;
    return {
      inputs: [[x, [size]]],
      onDevice: brookKernel(source, [n]),
      byHand: elementwise(body, { n }, [toTexels(x, 1)], firstChannel),
      expected(index) {
        const s: number[] = [];
        let sum = 0;
        for (let i = 0, v = x[index]; i < n; i++) {
          v = (v * 5 + 0.3125) % 1;
          if (v > 0.4 && s.length < 32) s.push(v);
          else sum += s.pop() ?? 0;
        }
        return sum;
      },
    };
  },
};

export const KERNELS: Readonly<Record<string, Pair>> = {
  "a * x + y": formula("r = a * x + y;", (x, y) => A * x + y),
  "a polynomial of degree 5": formula(
    "r = ((((0.1 * x + 0.2) * x + 0.3) * x + 0.4) * x + 0.6) * x + 0.7;",
    (x) => 0.1 * x ** 5 + 0.2 * x ** 4 + 0.3 * x ** 3 + 0.4 * x ** 2 + 0.6 * x + 0.7,
  ),
  "x / y": formula("r = x / y;", (x, y) => x / y),
  "1 / (1 + exp(-x))": formula("r = 1.0 / (1.0 + exp(-x));", (x) => 1 / (1 + Math.exp(-x))),
  "sin(x + t) * cos(x - t)": formula("r = sin(x + a) * cos(x - a);", (x) => Math.sin(x + A) * Math.cos(x - A)),
  "pow(x, e)": formula("r = pow(x, a);", (x) => x ** A, {}, "r = pow(x, vec4(a));"),
  "normalize and length of a float3": normalize(4),
  "the same from a packed stream": normalize(3),
  "1,000 multiply-adds": formula("for (int i = 0; i < 1000; i++) r = r * (0.5 * x) + y;", (x, y) => y / (1 - x / 2), {
    bound: "arithmetic",
    sizes: [2 ** 18, 2 ** 22, 2 ** 24],
  }),
  "N-body's inner loop": nBody,
  Mandelbrot: mandelbrot,
  "a stack in a local float s[32]": stack,
};
