import { expect, test } from "vitest";
import "./suite/numerics.ts";
import "./suite/numerics-expressions.ts";
import { evaluate } from "./support/check.ts";
import { cases } from "./support/harness.ts";
import { sloppyGpu } from "./support/sloppy-gpu.ts";

const PROBED =
  "lt le eq ne min max isnan isinf div sqrt rsqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh";

for (const optimiser of ["fastMath", "fuse"]) {
  const open = () => sloppyGpu([optimiser, "hardware"]);
  const { gpu, corrector } = open();
  for (const [name, { run }] of cases) test(`${optimiser}, ${name}`, () => run(gpu, () => open().gpu));

  test(`${optimiser}: the probes found every fault, so that every correction ran`, () => {
    const found = [...corrector.faults].filter(([, isFaulty]) => isFaulty).map(([name]) => name);
    const faults = [...PROBED.split(" ").map((op) => `${op}_float`), "quotient", "float_from_int", "float_from_uint"];
    expect(found).toEqual(expect.arrayContaining(faults));
    expect(found.includes("regroups")).toBe(optimiser === "fastMath");
  });
}

test("a sound driver keeps its own operations, and is asked only about those in use", () => {
  const { gpu, corrector } = sloppyGpu([]);
  evaluate(gpu, "float", "2 * a + b", "float float", [1], [2]);
  expect([...corrector.faults]).toEqual([]);
  evaluate(gpu, "float", "sin(a) / b", "float float", [1], [2]);
  expect(Object.fromEntries(corrector.faults)).toEqual({ sin_float: false, div_float: false });
});
