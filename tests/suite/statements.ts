import { range, same } from "../support/check.ts";
import { group } from "../support/harness.ts";

const test = group("statements");

/** Each body is both Brook and, with `let` for `int`, JavaScript, which is the reference. */
const BODIES = {
  "if and else": "if (x < 3) r = 1; else if (x < 9) { r = 2; if (x == 5) r = 7; } else r = n;",
  "for with a constant bound": "for (int i = 0, k = 10; i < 5; i++, k--) r += i * k + x;",
  "for with a shared bound": "for (int i = 0; i < n; i++) r = r * 2 + (x & i);",
  "for with a bound from the data": "for (int i = 0; i < x; i++) for (int k = i; k < x; k += 3) r += k;",
  "a short loop that each element leaves in its own time":
    "for (int i = 0; i < 9; i++) { if (i * i > x) break; r += i; }",
  "while and continue": "while (x > 0) { x--; if (x % 3 == 0) continue; r += x; }",
  "do runs once, and tests after a continue": "do { x -= 4; if (x == 3) continue; r++; } while (x > 3);",
  "break leaves only the inner loop": "for (int i = 0; i < n; i++) { for (;;) { r++; if (r > x + i) break; } r += 2; }",
  "return from nested loops":
    "for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) { r++; if (i * k == x) return; } r = -1;",
  "a shared loop that only some elements reach":
    "if (x % 4 == 1) { for (int i = 0; i < n; i++) r += x * i; } else if (n > 2) r = 5;",
  "values that swap in a loop":
    "int a = x, b = 1; for (int i = 0; i < n; i++) { int t = a; a = b; b = t; r += a * i; }",
  "switch falls through":
    "switch (x) { case 1: r += 1; case 2: r += 2; break; default: r += 8; case 4: r += 4; if (n) break; r = 0; } r *= 3;",
  "switch in a loop":
    "for (int i = 0; i < n; i++) { switch ((x + i) % 4) { case 0: continue; case 1: break; case 2: if (i > 3) return; } r += i; }",
  "an inner declaration hides an outer": "int a = 1; { int a = x; r = a; } for (int a = 5; a < 6; a++) r += a; r += a;",
  "a large branch": `if (x & 1) { ${"r = (r * 3 + x) % 1001; ".repeat(20)} } else { ${"r = (r * 5 + n + x) % 997; ".repeat(20)} }`,
};

const CORE = ["while and continue", "return from nested loops", "switch falls through", "switch in a loop"];

for (const [name, body] of Object.entries(BODIES)) {
  test(name, CORE.includes(name) ? ["core"] : [], (gpu) => {
    const { k } = gpu.compile(`kernel void k(int x<>, int n, out int r<>) { ${body} }`);
    const reference = new Function("x", "n", `let r = 0; (() => { ${body.replaceAll("int ", "let ")} })(); return r;`);
    for (const n of [0, 7])
      same(
        k(range(23), n),
        range(23, (x) => reference(x, n)),
        `n = ${n}`,
      );
  });
}

test("kernels call kernels, with values, outputs, gathers and positions", (gpu) => {
  const { outer, split } = gpu.compile(`
    const float2 SCALE = { 2, 10 };
    kernel float firstOver(float g[], float limit) {
      for (int i = 0; i < shapeof(g).x; i++) if (g[i] > limit) return i;
      return -1;
    }
    kernel void split(float x<>, out float2 parts<>, out float where<>) { parts = x * SCALE; where = indexof(x).x; x = 0; }
    kernel void outer(float x<>, float g[], out float4 r<>) { split(x, r.yx, r.z); r.w = firstOver(g, x) + firstOver(g, 0); }`);
  same(outer([1, 5, 9], [0, 2, 6]), [10, 2, 0, 2, 50, 10, 1, 3, 90, 18, 2, 0]);
  same(split([3])[0], [6, 30]);
});
