// @module-tag slow
import { expect, test } from "vitest";
import { range } from "../support/check.ts";
import { opener } from "../support/harness.ts";
import { tryMutants } from "./mutate.ts";

test("damaged source gives kernels or a CompileError", async () => {
  using gpu = await opener("cpu")({ maxIterations: 20_000 });
  const outcomes = range(40, (seed) => tryMutants(gpu, seed, 20));
  expect(outcomes.flatMap(({ report }) => report ?? [])).toEqual([]);
  // Both ends must be reached, or the mutations test little.
  const compiled = outcomes.reduce((sum, outcome) => sum + outcome.compiled, 0);
  expect(compiled).toBeGreaterThan(20);
  expect(compiled).toBeLessThan(400);
});
