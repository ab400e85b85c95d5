// A range that is one too narrow seldom changes a result. So this runs random kernels step by step, in doubles, and
// checks every number against the range that the analysis gave it.
// @module-tag slow

import { expect, test } from "vitest";
import { analyse } from "../../src/frontend/javascript/entry.ts";
import { lowerKernel } from "../../src/frontend/javascript/kernel.ts";
import { parseFunction } from "../../src/frontend/javascript/parse.ts";
import { evaluate } from "../../src/ir/core/semantics.ts";
import { exampleFor, plain } from "../fuzz/javascript.ts";
import { HEIGHT, WIDTH } from "../fuzz/javascript-generator.ts";
import { range } from "../support/check.ts";

const literal = (value) =>
  Array.isArray(value) ? { kind: "list", items: value.map(literal) } : { kind: "literal", value };

function compile({ text, args, constants }) {
  const given = args.map((arg, input) => {
    if (typeof arg === "number") return { kind: "number", input };
    const dtype = arg.constructor.name.replace("Array", "").toLowerCase() || "float32";
    return { kind: "array", input, rank: Array.isArray(arg[0]) ? 2 : 1, width: 1, dtype };
  });
  const output = [WIDTH, HEIGHT].map(literal);
  const kernel = lowerKernel(
    { kernel: parseFunction(plain(text), "kernel"), functions: new Map(), native: "", recorded: [] },
    { output, args: given, constants: new Map(Object.entries(constants).map(([name, x]) => [name, literal(x)])) },
  );
  const rangeOf = (input) => (Number.isInteger(args[input]) ? [args[input], args[input] + 1] : undefined);
  return { ...kernel, numbers: analyse(kernel, { output, maxIterations: 2 ** 24, rangeOf }) };
}

/** Runs one element. Gives how many of its numbers had a range, or throws if one is outside it. */
function check({ body, inputs, numbers }, args, position) {
  const values = new Map();
  let checked = 0;
  const get = (value) => (value.op === "const" ? value.data : values.get(value));
  function hold(x, known, { op }) {
    if (!known || (known.isUnsure && !Number.isFinite(x))) return;
    checked++;
    if (!(Number.isInteger(x) && x >= known.range[0] && x <= known.range[1]))
      throw new Error(`${op} at [${position}] has ${x}, outside [${known.range}]`);
  }
  function setAll(targets, results) {
    for (const [i, target] of targets.entries()) {
      hold(results[i], numbers.of(target), target);
      values.set(target, results[i]);
    }
  }
  function compute(value) {
    const { op, type, slot, data } = value;
    const operands = value.args.map(get);
    for (const [i, known] of numbers.argumentsOf(value).entries())
      if (op !== "select" || i === 2 - operands[0]) hold(operands[i], known, value);
    if (op === "position") return position[data];
    if (op === "lookup") return operands[1 + operands[0]];
    if (op !== "constant" && op !== "gather") return evaluate(op, type, value.args[0].type, operands);
    return operands.reduceRight((row, i) => row[Math.min(Math.max(i, 0), row.length - 1)], args[inputs[slot].input]);
  }
  /** Gives the values of the exit that was taken, if one was. */
  function run({ steps }) {
    for (const step of steps) {
      if (step.kind === "value") setAll([step], [compute(step)]);
      else if (step.kind === "branch") {
        const arm = step.arms[1 - get(step.condition)];
        run(arm);
        setAll(step.results, arm.yields.map(get));
      } else if (step.kind === "loop") {
        let results;
        for (let tops = step.initial; !results; tops = step.body.yields) {
          setAll(step.carried, tops.map(get));
          results = run(step.body);
        }
        setAll(step.results, results);
      } else if (get(step.condition)) return step.values.map(get);
    }
  }
  run(body);
  return checked;
}

test("every whole number of a random kernel stays within its range", () => {
  let checked = 0;
  for (const seed of range(400, (i) => 9000 + i)) {
    const example = exampleFor(seed);
    const kernel = compile(example);
    try {
      for (const x of range(WIDTH)) checked += check(kernel, example.args, [x, x % HEIGHT]);
    } catch (error) {
      expect.fail(`seed ${seed}: ${error.message}\n${plain(example.text)}`);
    }
  }
  expect(checked).toBeGreaterThan(500_000);
});
