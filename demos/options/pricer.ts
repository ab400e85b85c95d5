// Two prices for a European call option: by simulation, and by the Black–Scholes formula.
import type { Device } from "brooklet";

/** The struct `Option` of options.br. */
export type CallOption = { spot: number; strike: number; rate: number; volatility: number; years: number };
export type Run = { paths: number; steps: number; seed: number };

/** The mean payoff over `paths` paths, and its standard error. `source` is the text of options.br. */
export async function monteCarlo(gpu: Device, source: string, option: CallOption, { paths, steps, seed }: Run) {
  const { simulate, total } = gpu.compile(source, { file: "options.br" });
  const [sum, squares] = await gpu.scope(() => total(simulate.over([paths])(option, steps, seed)).read());
  const price = sum / paths;
  return { price, standardError: Math.sqrt((squares / paths - price ** 2) / (paths - 1)) };
}

/** The chance that a standard normal number is below `x`, by a series whose terms all have one sign. */
function normalBelow(x: number): number {
  if (Math.abs(x) > 9) return x > 0 ? 1 : 0;
  let sum = 0;
  for (let term = x, n = 3; sum + term !== sum; term *= (x * x) / n, n += 2) sum += term;
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

/** The exact price, which the simulation estimates. */
export function blackScholes({ spot, strike, rate, volatility, years }: CallOption): number {
  const spread = volatility * Math.sqrt(years);
  const d = (Math.log(spot / strike) + rate * years) / spread + spread / 2;
  return spot * normalBelow(d) - strike * Math.exp(-rate * years) * normalBelow(d - spread);
}
