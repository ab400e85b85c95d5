// Each kernel in Brook, and by hand in GLSL with the card's own operations. `perFragment` is the elements that the
// hand-written shader computes in a fragment. `targets` are the most that Brooklet may cost, by default and when fast.
import { noise } from "../measure.js";

export const ELEMENTS = 2 ** 20;

const floats = (gpu, seed, width) =>
  gpu.stream(noise(ELEMENTS * (width ?? 1), seed), [ELEMENTS, ...(width ? [width] : [])]);

/** `r` from the elements `x` and `y` and the uniform `a`. */
function formula(text, targets, glsl = text) {
  const inputs = ["x", "y"].filter((name) => new RegExp(`\\b${name}\\b`).test(text));
  const uniforms = /\ba\b/.test(text) ? [2.5] : [];
  const parameters = [...uniforms.map(() => "float a"), ...inputs.map((name) => `float ${name}<>`)];
  return {
    targets,
    brook: `kernel void k(${parameters.join(", ")}, out float r<>) { r = ${text}; }`,
    args: (gpu) => [...uniforms, ...inputs.map((_, i) => floats(gpu, i + 1))],
    perFragment: 4,
    declarations: "uniform float a;",
    glsl: `vec4 x = texelFetch(t0, p, 0), y = texelFetch(t1, p, 0); result = ${glsl};`,
  };
}

const STACK = `float s[32];
  int top = 0;
  float sum = 0.0;
  for (int i = 0; i < n; i++) {
    v = FRACT(v * 7.0 + 0.3);
    if (v > 0.4 && top < 32) {
      s[top] = v;
      top++;
    } else if (top > 0) {
      top--;
      sum += s[top];
    }
  }`;

export const KERNELS = {
  "a * x + y": formula("a * x + y", [1.05, 1.05]),
  "a polynomial of degree 5": formula("((((0.1 * x + 0.2) * x + 0.3) * x + 0.4) * x + 0.6) * x + 0.7", [1.2, 1.1]),
  "x / y": formula("x / y", [5, 1.15]),
  "1 / (1 + exp(-x))": formula("1.0 / (1.0 + exp(-x))", [5, 1.15]),
  "sin(x + t) * cos(x - t)": formula("sin(x + a) * cos(x - a)", [5, 1.15]),
  "pow(x, e)": formula("pow(x, a)", [8, 2], "pow(x, vec4(a))"),
  "normalize and length of a float3": {
    targets: [5, 1.15],
    brook: "kernel void k(float4 v<>, out float4 r<>) { r = float4(normalize(v.xyz), length(v.xyz)); }",
    args: (gpu) => [floats(gpu, 1, 4)],
    perFragment: 1,
    glsl: "vec3 v = texelFetch(t0, p, 0).xyz; result = vec4(normalize(v), length(v));",
  },
  // A stream of float3 is packed with no gaps, so it has a quarter less to read than the shader's, and more to unpack.
  "the same from a packed stream": {
    targets: [5, 1.15],
    brook: "kernel void k(float3 v<>, out float4 r<>) { r = float4(normalize(v), length(v)); }",
    args: (gpu) => [floats(gpu, 1, 3)],
    perFragment: 1,
    glsl: "vec3 v = texelFetch(t0, p, 0).xyz; result = vec4(normalize(v), length(v));",
  },
  "N-body's inner loop": {
    targets: [3, 1.2],
    brook: `kernel void k(float4 own<>, float4 bodies[], out float4 pull<>) {
      for (int j = 0; j < shapeof(bodies).x; j++) {
        float3 d = bodies[j].xyz - own.xyz;
        float r2 = dot(d, d) + 0.01;
        pull.xyz += d * (bodies[j].w / (r2 * sqrt(r2)));
      }
    }`,
    args: (gpu) => [floats(gpu, 1, 4), gpu.stream(noise(4 * 300, 2), [300, 4])],
    perFragment: 1,
    declarations: "uniform int n;",
    glsl: `vec3 own = texelFetch(t0, p, 0).xyz, pull = vec3(0);
      for (int j = 0; j < n; j++) {
        vec4 other = texelFetch(t1, ivec2(j & 255, j >> 8), 0);
        vec3 d = other.xyz - own;
        float r2 = dot(d, d) + 0.01;
        pull += d * (other.w / (r2 * sqrt(r2)));
      }
      result = vec4(pull, 0);`,
  },
  Mandelbrot: {
    targets: [1.3, 1.2],
    maxDraws: 1,
    brook: `kernel void k(float2 corner, float step, int n, out float steps<>) {
      float2 c = corner + step * float2(instance().xy), z;
      int i = 0;
      for (; i < n && dot(z, z) < 4; i++) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
      steps = i;
    }`,
    shape: [1024, 1024],
    args: () => [[-2, -1.5], 3 / 1024, 100],
    perFragment: 1,
    declarations: "uniform vec2 corner; uniform float step; uniform int n;",
    glsl: `vec2 c = corner + step * vec2(p), z = vec2(0);
      int i = 0;
      for (; i < n && dot(z, z) < 4.0; i++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
      result = vec4(i);`,
  },
  "a stack in a local float s[32]": {
    targets: [1.5, 1.5],
    brook: `kernel void k(int n, float x<>, out float r<>) { float v = x; ${STACK.replace("FRACT", "frac")} r = sum; }`,
    args: (gpu) => [40, floats(gpu, 1)],
    perFragment: 1,
    declarations: "uniform int n;",
    glsl: `float v = texelFetch(t0, p, 0).x; ${STACK.replace("FRACT", "fract")} result = vec4(sum);`,
  },
};
