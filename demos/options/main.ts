// npx tsx demos/options/main.ts [--paths N] [--steps N] [--seed N] [--backend NAME]

import { readFileSync } from "node:fs";
import { type BackendName, createDevice } from "brooklet";
import { InvalidArgumentError, Option, program } from "commander";
import { blackScholes, monteCarlo, type Run } from "./pricer.ts";

const OPTION = { spot: 100, strike: 105, rate: 0.05, volatility: 0.2, years: 1 };

const wholeFrom = (least: number) => (text: string) => {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to 999999999.`);
};

const { backend, ...run } = program
  .description("Prices a European call option by Monte Carlo simulation.")
  .option("--paths <number>", "how many paths to simulate", wholeFrom(2), 1_000_000)
  .option("--steps <number>", "the steps along each", wholeFrom(1), 252)
  .option("--seed <number>", "picks the random numbers", wholeFrom(0), 1)
  .addOption(new Option("--backend <name>", "where to run").choices(["webgl2", "cpu"]))
  .parse()
  .opts<Run & { backend?: BackendName }>();

const gpu = await createDevice({ backend });
const source = readFileSync(new URL("options.br", import.meta.url), "utf8");
const start = performance.now();
const { price, standardError } = await monteCarlo(gpu, source, OPTION, run);
const seconds = (performance.now() - start) / 1000;
const exact = blackScholes(OPTION);

console.log(`${run.paths} paths of ${run.steps} steps on ${gpu.backend}, in ${seconds.toFixed(1)} s`);
console.log(`Monte Carlo    ${price.toFixed(4)} ± ${standardError.toFixed(4)}`);
console.log(
  `Black–Scholes  ${exact.toFixed(4)}, ${(Math.abs(price - exact) / standardError).toFixed(2)} standard errors away`,
);
gpu.dispose();
