import { createDevice, t } from "brooklet";
import { expect, test } from "vitest";
import { BUILT_INS } from "../../src/frontend/brook/built-ins.ts";

const gpu = await createDevice({ backend: "cpu" });
const [floats, ints, grid] = [[1, 2], Int32Array.of(1, 2), gpu.zeros([2, 2])];

/** By name: the Brook kernel, its twin, and the arguments that it is traced for. */
const TWINS = {
  saxpy: [
    "kernel void k(float a, float x<>, float y<>, out float r<>) { r = x * a + y; }",
    gpu.trace((a, x, y) => x.mul(a).add(y)),
    [2, floats, floats],
  ],
  integers: [
    "kernel void k(int x<>, int n, out int r<>, out bool s<>) { r = (x * 3 + n) % 7 ^ x >> 2; s = x >= n - 1; }",
    gpu.trace((x, n) => [x.mul(3).add(n).rem(7).xor(x.rightShift(2)), x.ge(n.sub(1))]),
    [ints, 2],
  ],
  doubles: [
    "kernel void k(double x<>, double a, out double r<>) { r = x * a + 0.1; }",
    gpu.trace((x, a) => x.mul(a).add(0.1)),
    [Float64Array.of(1), 0.3],
  ],
  stencil: [
    `kernel void k(float g[][], out float r<>) {
      int4 p = instance();
      r = (g[p.y][p.x - 1] + g[p.y][p.x + 1] + g[p.y - 1][p.x] + g[p.y + 1][p.x]) * 0.25;
    }`,
    gpu
      .trace((g) => {
        const { x, y } = t.position();
        const sides = g.at(y, x.sub(1)).add(g.at(y, x.add(1)));
        return sides
          .add(g.at(y.sub(1), x))
          .add(g.at(y.add(1), x))
          .mul(0.25);
      })
      .over([2, 2]),
    [grid],
  ],
  choice: [
    "kernel void k(float x<>, out float r<>) { r = x > 0 ? x * 2 : x - 1; }",
    gpu.trace((x) => t.select(x.gt(0), x.mul(2), x.sub(1))),
    [floats],
  ],
  "for, if and gather": [
    `kernel void k(float2 p<>, float2 centres[], out int r<>) {
      float least = 1e30;
      int best = 0;
      int count = shapeof(centres).x;
      for (int i = 0; i < count; i++) {
        float d = distance(p, centres[i]);
        if (d < least) { least = d; best = i; }
      }
      r = best;
    }`,
    gpu.trace([t.float2, t.float2], (p, centres) => {
      const [least, best] = [t.var(1e30), t.var(t.int(0))];
      t.for(t.shape(centres).x, (i) => {
        const d = p.distance(centres.at(i));
        t.if(d.lt(least), () => {
          least.set(d);
          best.set(i);
        });
      });
      return best;
    }),
    [grid, grid],
  ],
  "while and break": [
    `kernel void k(float c<>, out int r<>) {
      float z = 0;
      int n = 0;
      while (z * z < 4) { if (n == 99) break; z = z * z + c; n++; }
      r = n;
    }`,
    gpu.trace((c) => {
      const [z, n] = [t.var(0), t.var(t.int(0))];
      t.while(
        () => z.mul(z).lt(4),
        () => {
          t.if(n.eq(99), t.break);
          z.set(z.mul(z).add(c));
          n.set(n.add(1));
        },
      );
      return n;
    }),
    [floats],
  ],
  reduce: [
    "reduce void k(float2 x<>, reduce float2 r<>) { r = float2(r.x * x.x, r.y * x.x + x.y); }",
    gpu.traceReduce([t.float2], (a, b) => t.float2(a.x.mul(b.x), a.y.mul(b.x).add(b.y))),
    [grid],
  ],
};

test.each(Object.keys(TWINS))("%s is the same shader as its Brook twin", (name) => {
  const [source, traced, args] = TWINS[name];
  traced(...args);
  expect(traced.glsl).toBe(gpu.compile(source).k.glsl);
});

test.each([...BUILT_INS])("%s is the same shader as a function, as a method and in Brook", (name, { arity }) => {
  const names = [..."abc"].slice(0, arity);
  const types = names.map(() => t.float3);
  const asFunction = gpu.trace(types, (...args) => t[name](...args));
  const asMethod = gpu.trace(types, (first, ...rest) => first[name](...rest));
  const { type } = asFunction.parameters.at(-1);
  const parameters = names.map((name) => `float3 ${name}<>`);
  const { k } = gpu.compile(`kernel void k(${parameters}, out ${type} r<>) { r = ${name}(${names}); }`);
  expect([asFunction.glsl, asMethod.glsl]).toEqual([k.glsl, k.glsl]);
});

test("parameters are those that a call passes, before a call and after one", () => {
  const listed = ({ parameters }) => parameters.map(({ role, type }) => `${role} ${type}`);
  const mix = gpu.traceReduce((a, b, salt) => a.xor(b).xor(salt));
  expect(listed(mix)).toEqual(["input int", "constant int", "output int"]);
  const near = gpu.trace((x, n) => x.add(x.at(n)).add(t.stream(floats).at(0)).mul(n));
  near(floats, 1);
  expect(listed(near)).toEqual(["gather float", "constant int", "output float"]);
});
