import { expect, test } from "vitest";
import { gpu } from "./compile.ts";

test.each([
  "kernel void k(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }",
  "kernel void k(fixed4 g[][], out fixed4 r<>) { r = g[instance().xy + int2(1, 0)].bgra; }",
  "kernel void k(float4 x<>, out float4 r<>) { r = x; while (r.x < 100) r += x; }",
])("the shader of %s", (source) => {
  const { glsl } = gpu.compile(source).k;
  expect(glsl).toMatch(/^#version 300 es\n/);
  expect(glsl.slice(glsl.indexOf("void main"))).toMatchSnapshot();
});

test.each([
  ["reduce void k(float a<>, reduce float r<>) { r += a; }", 1],
  ["kernel void k(float a<>, vout[2] float v<>) { v = a; push(v); }", 1],
  ["kernel void k(int a<>, out int s[], out int r<>) { s[a] = 1; r = a; }", 2],
  ["kernel void k(double a<>, half b<>, out double r<>) { r = a + b; }", 1],
])("%s has %i shaders", (source, count) => {
  expect(gpu.compile(source).k.glsl.match(/^void main/gm)).toHaveLength(count);
});

test("no name or string of the source is in a shader", () => {
  const { evil_k } = gpu.compile(
    `typedef struct { float evil_f; } evil_t;
    kernel void evil_k(evil_t evil_a<>, out float evil_r<>) {
      while (evil_r < evil_a.evil_f) { printf("*/ evil(); /*"); evil_r++; }
    }`,
    { file: "\nevil()" },
  );
  expect(evil_k.glsl).toContain("while");
  expect(evil_k.glsl).not.toContain("evil");
});

test("a short loop is unrolled though its condition has &&", () => {
  const { k } = gpu.compile(
    "kernel void k(float x[], out float r<>) { for (int i = 0; i < 9 && i < 3; i++) r += x[i]; }",
  );
  expect(k.glsl).not.toContain("while");
});
