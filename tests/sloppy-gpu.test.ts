// @module-tag slow
import { expect, test } from "vitest";
import { Program } from "../src/compat/program.ts";
import "./suite/numerics.ts";
import "./suite/numerics-expressions.ts";
import "./suite/precision.ts";
import "./suite/sample.ts";
import { evaluate, range } from "./support/check.ts";
import { cases } from "./support/harness.ts";
import { sloppyGpu } from "./support/sloppy-gpu.ts";

const PROBED =
  "lt le eq ne min max isnan isinf div sqrt rsqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh";
const ROUTINES = { full: {}, short: { isApproximate: true, skipsBranches: true, hasIntegers: true } };

const faultsOf = ({ faults }) => [...faults.known].filter(([, error]) => error).map(([name]) => name);

for (const optimiser of ["fastMath", "fuse"]) {
  for (const [routines, options] of Object.entries(ROUTINES)) {
    const open = () => sloppyGpu([optimiser, "hardware"], options);
    const { gpu, corrector } = open();
    const label = `${optimiser}, ${routines} routines`;
    // The cases left out open devices with options of their own.
    for (const [name, { run }] of cases)
      if (!/can each ask|is refused/.test(name)) test(`${label}, ${name}`, () => run(gpu, () => open().gpu));

    test(`${label}: the probes found every fault, so that every correction ran`, () => {
      const faults = [...PROBED.split(" ").map((op) => `${op}_float`), "quotient", "float_from_int", "float_from_uint"];
      expect(faultsOf(corrector)).toEqual(expect.arrayContaining(faults));
      expect(faultsOf(corrector).includes("regroups")).toBe(optimiser === "fastMath");
      // Its division is within the fast bound, and its exp is not.
      expect(faultsOf(corrector)).toContain("exp_fast fails");
      expect(corrector.faults.known.get("div_fast fails")).toBe("");
    });
  }
}

/** Counts the probes that `work` draws. */
function probesOf({ corrector: { faults } }, work) {
  const { trial } = faults;
  let count = 0;
  faults.trial = (...args) => ++count && trial(...args);
  work();
  faults.trial = trial;
  return count;
}

test("a sound driver keeps its own operations, and a kernel's are all tried in one draw", () => {
  const device = sloppyGpu([]);
  const probes = (code) =>
    probesOf(device, () => evaluate(device.gpu, "float", code, "float float", [1], [2]).readSync());
  expect(probes("2 * a + b")).toBe(0);
  expect(probes("sin(a) / sqrt(b) + exp(a)")).toBe(1);
  expect(probes("a < b ? min(a, b) : sin(b)")).toBe(0);
  expect(faultsOf(device.corrector)).toEqual([]);
  expect(device.corrector.faults.known.has("cos_float")).toBe(false);
});

test("a driver that gets every probe wrong is an error, after a few of them", () => {
  const device = sloppyGpu([]);
  device.corrector.faults.trial = (_, input) => input.map(() => 7);
  const refused = () => expect(() => evaluate(device.gpu, "float", "sin(a) / a", "float", [1])).toThrow(/even with/);
  expect(probesOf(device, refused)).toBeLessThan(4);
});

test("in a fast JavaScript kernel, a quotient of whole numbers is exact, and any other is the GPU's", () => {
  const { gpu } = sloppyGpu(["fuse", "hardware"]);
  const kernel = "function (a, n) { const i = 7 * this.thread.x; return [i / 7, i / n, a[this.thread.x] / n]; }";
  const settings = { functions: [], native: "", recorded: [], isGraphical: false, hasFixedOutput: true };
  const sevens = { stream: gpu.stream(range(100, (i) => 7 * i)), width: 1 };
  const [{ stream }] = new Program(gpu, { ...settings, kernel, precision: "fast" }).run([100], [sevens, 7], {}, 0);
  const column = (k) => [...stream.readSync()].filter((_, i) => i % 3 === k);
  expect([column(0), column(1)]).toEqual([range(100), range(100)]);
  expect(column(2)).not.toEqual(range(100));
});
