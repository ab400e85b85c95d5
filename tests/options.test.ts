import { expect, test } from "vitest";
import { blackScholes } from "../demos/options/pricer.ts";
import { runTypeScript } from "./support/process.ts";

test("the formula is the discounted mean of the payoff", () => {
  for (const strike of [20, 105, 400]) {
    const [spot, rate, volatility, years] = [100, 0.05, 0.3, 2];
    let mean = 0;
    for (let z = -12; z < 12; z += 2 ** -12) {
      const share = spot * Math.exp((rate - volatility ** 2 / 2) * years + volatility * Math.sqrt(years) * z);
      mean += (Math.max(share - strike, 0) * Math.exp(-(z ** 2) / 2) * 2 ** -12) / Math.sqrt(2 * Math.PI);
    }
    expect(blackScholes({ spot, strike, rate, volatility, years })).toBeCloseTo(mean * Math.exp(-rate * years), 6);
  }
});

test("a million paths of 252 steps land within three standard errors", async () => {
  const { stdout, stderr } = await runTypeScript(["demos/options/main.ts"]);
  expect(stderr).toBe("");
  expect(stdout).toMatch(/^1000000 paths of 252 steps on webgl2/);
  const [price, standardError, exact] = stdout.match(/\d+\.\d{4}/g).map(Number);
  expect(standardError).toBeLessThan(0.015);
  expect(Math.abs(price - exact)).toBeLessThan(3 * standardError);
});
